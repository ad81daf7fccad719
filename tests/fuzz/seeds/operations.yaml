topology: dgx1-p100
errors: {ber: 1e-9}
faults: [{at: 1 ms, link: [gpu0, gpu1], action: fail}]
workload:
  - &a {name: a, op: read, from: gpu0, to: gpu1, size: 64 MiB, payload: 256 B}
  - {<<: *a, name: b, op: write}
  - {op: copy, from: cpu0, to: gpu0, size: 1 GiB, after: [a]}
  - {op: traffic, pattern: hotspot, rate: 8 GB/s, duration: 1 ms}
  - {op: gemm, gpu: gpu0, shape: [64, 64, 64], dtype: fp16}
  - {op: all_reduce, size: 1 MiB, algorithm: ring}
#workload.a.size=1
