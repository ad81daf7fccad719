# The best topology of eight GPUs for a mixed workload: flitwise search examples/search.yaml
gpus: 8
gpu: p100
ports: 4
protocol: nvlink1
switches: {count: 1, ports: 16}      # optional: count is a maximum
routing: {relay: forward}
workload:
  - {op: all_to_all, size: 4 MiB}
  - {op: all_reduce, size: 4 MiB}
  - {op: write, from: gpu0, to: gpu7, size: 2 MiB}
