# Compares remote loads from a peer's memory with a copy followed by local loads.
topology: dgx-h100
workload:
  # Remote loads from every SM: link-bound, at 128 B per packet.
  - {name: in-place, op: stream, gpu: gpu0, kind: read, size: 64 MiB, from: gpu1}
  # Remote loads from 64 warps: too few outstanding requests to saturate the links.
  - {name: few-warps, op: stream, gpu: gpu2, kind: read, size: 64 MiB, from: gpu3, blocks: 8}
  - name: copy-first
    group:
      - {name: copy, op: copy, from: gpu5, to: gpu4, size: 64 MiB}
      - {name: read, op: stream, gpu: gpu4, kind: read, size: 64 MiB, after: [copy]}
