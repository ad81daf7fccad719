# About 1 ms of mixed traffic on a DGX-1: eight P100s in a hybrid cube mesh of NVLinks.
topology: dgx1-p100
seed: 1
errors:
  ber: 1e-12                                # the published BER, on every link
  links:
    - {link: [gpu2, gpu3], ber: 1e-7}       # one marginal link, to show CRC errors and replays
workload:
  - {name: neighbour, op: read, from: gpu0, to: gpu1, size: 8 MiB, payload: 256 B}
  - {name: two-hops, op: read, from: gpu4, to: gpu1, size: 8 MiB, payload: 256 B}
  - {name: small-packets, op: write, from: gpu6, to: gpu7, size: 4 MiB, payload: 32 B}
  - {name: marginal, op: write, from: gpu2, to: gpu3, size: 8 MiB}
  - name: all-gpus
    op: traffic
    pattern: uniform
    rate: 30 GB/s
    payload: 256 B
    duration: 500 us
    after: [neighbour, two-hops, small-packets, marginal]
