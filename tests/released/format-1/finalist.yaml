name: finalist-1
nodes:
  - {name: "gpu[0-5]", gpu: p100}
links:
  - {between: [gpu0, gpu1], protocol: nvlink1}
  - {between: [gpu0, gpu2], protocol: nvlink1}
  - {between: [gpu3, gpu4], protocol: nvlink1}
  - {between: [gpu3, gpu5], protocol: nvlink1}
  - {between: [gpu1, gpu2], protocol: nvlink1}
  - {between: [gpu4, gpu5], protocol: nvlink1}
  - {between: [gpu0, gpu3], protocol: nvlink1}
  - {between: [gpu1, gpu4], protocol: nvlink1}
  - {between: [gpu2, gpu5], protocol: nvlink1}
routing: {algorithm: dimension-order}
