# Compute overlapped with a transfer. Both H100s receive a copy while they run a kernel: the GEMM
# is barely affected, and the stream loses the HBM bandwidth that the copy consumes.
topology: dgx-h100
workload:
  - {name: gemm-alone, op: gemm, gpu: gpu0, shape: [8192, 8192, 8192], dtype: bf16}
  - {name: stream-alone, op: stream, gpu: gpu1, kind: triad, size: 1 GiB}

  - {name: gemm-overlapped, op: gemm, gpu: gpu2, shape: [8192, 8192, 8192], dtype: bf16}
  - {name: to-gemm, op: copy, from: gpu6, to: gpu2, size: 512 MiB}
  - {name: stream-overlapped, op: stream, gpu: gpu3, kind: triad, size: 1 GiB}
  - {name: to-stream, op: copy, from: gpu7, to: gpu3, size: 512 MiB}
