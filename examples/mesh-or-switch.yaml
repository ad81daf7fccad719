# Mesh or switch for the next board? Eight H100s, each with 18 NVLink ports.
name: Mesh or switch
topologies:
  - {name: ring, generate: ring, size: 8, gpu: h100, protocol: nvlink4, count: 9}
  - {name: cube mesh, generate: hybrid-cube-mesh, size: 8, gpu: h100, protocol: nvlink4, count: 4}
  - {name: full mesh, generate: full-mesh, size: 8, gpu: h100, protocol: nvlink4, count: 2}
  - {name: 2 switches, generate: multi-plane, planes: 2, count: 8, size: 8, gpu: h100,
     protocol: nvlink4, switch: nvswitch3}
  - {name: 3 switches, generate: multi-plane, planes: 3, count: 6, size: 8, gpu: h100,
     protocol: nvlink4, switch: nvswitch3}
workloads:
  all-reduce:
    - {op: all_reduce, size: 64 MiB}
  all-to-all:
    - {op: all_to_all, size: 64 MiB}
  pipeline:
    - {op: copy, from: gpu0, to: gpu1, size: 64 MiB}
prices: {link: 40, switch: 1500}      # placeholders, in any currency: substitute your own
