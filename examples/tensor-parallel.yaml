# The forward pass of one transformer layer, sharded over eight H100s: 8192 tokens, hidden size 8192.
# Each GPU stores an eighth of the weights, and both all-reduces lie on the critical path.
# Try --set topology=dgx-b200 or --set topology=mi300x-8.
topology: dgx-h100
fidelity: flow
workload:
  - &gemm {name: qkv, op: gemm, gpu: "gpu[0-7]", shape: [8192, 3072, 8192], dtype: bf16}
  - {<<: *gemm, name: projection, shape: [8192, 8192, 1024], after: [qkv]}
  - {name: sum-attention, op: all_reduce, size: 128 MiB, after: [projection]}
  - {<<: *gemm, name: mlp-up, shape: [8192, 4096, 8192], after: [sum-attention]}
  - {<<: *gemm, name: mlp-down, shape: [8192, 8192, 4096], after: [mlp-up]}
  - {name: sum-mlp, op: all_reduce, size: 128 MiB, after: [mlp-down]}
