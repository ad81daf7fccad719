# 72 Blackwell GPUs: one NVLink rack, or nine 8-GPU nodes on InfiniBand?
name: NVL72 or nine nodes
topologies:
  - gb200-nvl72
  - {name: nine nodes, generate: cluster, node: dgx-b200, nodes: 9}
fidelity: flow
workloads:
  gradients:
    - {op: all_reduce, size: 1 GiB}
  parameters:
    - {op: all_gather, size: 1 GiB}
  experts:
    - {op: all_to_all, size: 64 MiB}
