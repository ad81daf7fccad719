# The backward pass of data-parallel training on eight H100s, with overlap. Each bucket's gradients
# are reduced while the next layer computes, so only the last all-reduce is exposed. The all-reduces
# compete with the GEMMs for SMs: compare layer-2 with layer-3, which ran alone.
topology: dgx-h100
fidelity: flow
workload:
  - &layer {name: layer-3, op: gemm, gpu: "gpu[0-7]", shape: [16384, 8192, 8192], dtype: bf16}
  - {<<: *layer, name: layer-2, after: [layer-3]}
  - {<<: *layer, name: layer-1, after: [layer-2]}

  # 8192 x 8192 two-byte gradients.
  - &bucket {name: bucket-3, op: all_reduce, size: 128 MiB, after: [layer-3]}
  - {<<: *bucket, name: bucket-2, after: [layer-2, bucket-3]}
  - {<<: *bucket, name: bucket-1, after: [layer-1, bucket-2]}
