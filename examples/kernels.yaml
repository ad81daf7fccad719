# One of each kind of kernel, each on its own H100.
topology: dgx-h100
workload:
  - {name: gemm, op: gemm, gpu: gpu0, shape: [8192, 8192, 8192], dtype: bf16}
  - {name: triad, op: stream, gpu: gpu1, kind: triad, size: 1 GiB}
  - {name: chase, op: pointer_chase, gpu: gpu2, size: 16 MiB}
  - {name: gather, op: kernel, gpu: gpu3, registers: 96, operations: 1e10,
     read: 256 MiB, pattern: random, footprint: 100 MiB}
  # Each warp computes for 1 cycle and stalls for 3. One warp per scheduler, then four.
  - {name: one-warp, op: kernel, gpu: gpu4, blocks: 1, threads: 128,
     loop: {iterations: 10000, compute: 1, wait: 3}}
  - {name: four-warps, op: kernel, gpu: gpu5, blocks: 1, threads: 512,
     loop: {iterations: 10000, compute: 1, wait: 3}}
  # Every warp diverges and executes both paths of a branch: 40 cycles per iteration.
  - {name: divergent, op: kernel, gpu: gpu6, blocks: 1, threads: 32, divergence: 1,
     loop: {iterations: 10000, compute: [10, 30]}}
