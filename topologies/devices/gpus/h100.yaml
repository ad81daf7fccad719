name: h100
description: NVIDIA H100 (SXM5)
ports: {published: 18, source: &vendor "NVIDIA, Hopper Architecture In-Depth"}
forwarding: {latency: {assumed: 20 ns}}
library: nccl-hopper
copy:
  engines: {assumed: 3}
  launch: {assumed: 2.5 us, source: "the latency that CUDA's peer-to-peer sample prints"}
memory:
  bandwidth: {published: 3350 GB/s, source: *vendor}
  capacity: {published: 80 GiB, source: *vendor}
  latency_cycles: {published: 680, source: &chase "RRZE-HPC/gpu-benches, gpu-latency, on a GH200"}
  read_efficiency: {assumed: 0.93}
  write_efficiency: {assumed: 0.97}
  turnaround: {assumed: 0.08}
compute:
  sms: {published: 132, source: *vendor}
  clock: {published: 1980 MHz, source: *vendor}
  launch: {assumed: 2 us}
  sm:
    schedulers: {published: 4, source: *vendor}
    warp_size: {published: 32, source: *vendor}
    warps: {published: 64, source: *vendor}
    blocks: {assumed: 32}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {published: 255, source: *vendor}
    registers: {published: 256 KiB, source: *vendor}
  vector:
    operations: {published: {fp64: 128, fp32: 256, fp16: 512}, source: *vendor}
    sustained: {assumed: {default: 0.8}}
  matrix:
    clock: {published: {default: 1830 MHz, fp64: 1980 MHz}, source: *vendor}
    operations:
      published: {fp64: 256, tf32: 2048, fp16: 4096, bf16: 4096, fp8: 8192, int8: 8192}
      source: *vendor
    sustained:
      default: {fitted: 0.86, source: the BF16 GEMM in stas00/ml-engineering}
      fp8: {fitted: 0.7, source: the FP8 GEMM in Azure's AI benchmarking guide}
      int8: {assumed: 0.7, source: as FP8}
  gemm:
    assumed: {tile_overhead: 1.5 us, exposed_overhead: 0.3, exposed_loads: 0.05, multicast: 2, most_splits: 16}
caches:
  shared:
    size: {published: 228 KiB, source: *vendor}
    latency_cycles: {published: 29, source: "Luo et al., arXiv:2501.12084, on an H800"}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 256 KiB, source: *vendor}
    latency_cycles: {published: 32, source: *chase}
    bytes_per_clock: {assumed: 128}
  l2:
    size: {published: 50 MiB, source: *vendor}
    partitions: {published: 2, source: *vendor}
    latency_cycles: {published: 280, source: *chase}
    far_latency_cycles: {published: 515, source: *chase}
    bytes_per_clock: {assumed: 28}
    ways: {assumed: 16}
