# A mixture-of-experts layer on four nodes, one expert per GPU. Each GPU routes 8192 tokens of
# hidden size 4096. Three quarters of them cross the network, which is the bottleneck.
topology: {generate: cluster, node: dgx-h100, nodes: 4}
fidelity: flow
workload:
  - {name: dispatch, op: all_to_all, size: 64 MiB}
  - &gemm {name: expert-up, op: gemm, gpu: "gpu[0-31]", shape: [8192, 14336, 4096], dtype: bf16,
           after: [dispatch]}
  - {<<: *gemm, name: expert-down, shape: [8192, 4096, 14336], after: [expert-up]}
  - {name: combine, op: all_to_all, size: 64 MiB, after: [expert-down]}
