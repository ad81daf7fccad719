# Two P100s on one NVLink: the smallest topology.
name: pair
nodes:
  - {name: gpu0, gpu: p100}
  - {name: gpu1, gpu: p100}
links:
  - {between: [gpu0, gpu1], protocol: nvlink1}
