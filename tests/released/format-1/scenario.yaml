topology: imported.yaml
workload:
  - {name: fetch, op: read, from: gpu0, to: gpu1, size: 512 KiB, payload: 128 B}
  - {op: all_gather, size: 128 KiB, after: fetch}
