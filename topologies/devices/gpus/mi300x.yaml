name: mi300x
description: AMD Instinct MI300X
ports: {published: 7, source: &vendor "AMD ROCm documentation, MI300 microarchitecture"}
forwarding: {latency: {assumed: 20 ns}}
library: rccl-cdna3
copy:
  engines: {assumed: 16}
  launch: {assumed: 12.5 us, source: "as on the MI250X"}
  kernel_payload: {assumed: 256 B, source: 4 B from each of 64 lanes}
memory:
  bandwidth: {published: 5300 GB/s, source: *vendor}
  capacity: {published: 192 GiB, source: *vendor}
  latency_cycles: {fitted: 790, source: &chase "RRZE-HPC/gpu-benches, gpu-latency"}
  tlb: {fitted: {reach: 64 MiB, miss_cycles: 105}, source: *chase}
  read_efficiency: {fitted: 0.79, source: &streams "RRZE-HPC/gpu-benches, gpu-stream"}
  write_efficiency: {fitted: 0.91, source: *streams}
  turnaround: {fitted: 0.43, source: *streams}
compute:
  sms: {published: 304, source: *vendor}
  clock: {published: 2100 MHz, source: *vendor}
  launch: {assumed: 3 us}
  sm:
    schedulers: {published: 4, source: &profiler "AMD ROCm Compute Profiler documentation"}
    warp_size: {published: 64, source: *profiler}
    warps: {published: 32, source: *profiler}
    blocks: {assumed: 32}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {assumed: 512}
    registers: {published: 512 KiB, source: *vendor}
  vector:
    operations: {published: {fp64: 128, fp32: 256}, source: *vendor}
    sustained: {assumed: {default: 0.7}}
  matrix:
    operations:
      published: {fp64: 256, fp32: 256, tf32: 1024, fp16: 2048, bf16: 2048, fp8: 4096, int8: 4096}
      source: *vendor
    sustained:
      default: {fitted: 0.53, source: the BF16 GEMM in stas00/ml-engineering}
      fp8: &narrow {assumed: 0.47, source: "below the 16-bit types, as on the H100"}
      int8: *narrow
      fp32: {fitted: 0.66, source: the FP32 GEMM in AMD's system acceptance guide}
  gemm: {assumed: {tile_overhead: 2 us, exposed_loads: 0.1, exposed_overhead: 1, multicast: 1, most_splits: 16}}
caches:
  shared:
    size: {published: 64 KiB, source: *vendor}
    latency_cycles: {assumed: 64}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 32 KiB, source: *vendor}
    latency_cycles: {published: 118, source: *chase}
    bytes_per_clock: {assumed: 64}
  l2:
    size: {published: 32 MiB, source: *vendor}
    partitions: {published: 8, source: *vendor}
    latency_cycles: {published: 213, source: *chase}
    bytes_per_clock: {assumed: 40}
    ways: {assumed: 16}
    keep_noncoherent: {assumed: false, source: &later it came with CDNA 4}
    keep_written_back: {assumed: false, source: *later}
  last_level:
    size: {published: 256 MiB, source: *vendor}
    latency_cycles: {published: 456, source: *chase}
    bytes_per_clock: {assumed: 5600}
