name: mi250x
description: AMD Instinct MI250X, one of its two dies
ports: {published: 8, source: &vendor "AMD ROCm documentation, MI250 microarchitecture"}
forwarding: {latency: {assumed: 20 ns}}
library: rccl-cdna2
copy:
  engines: {assumed: 5}
  launch: {fitted: 12.5 us, source: "small copies on Frontier, github.com/cwpearson/frontier-gpu-bandwidth"}
  engine_rate: {fitted: 50.9 GB/s, source: "Frontier peer copies over two and four links, github.com/cwpearson/frontier-gpu-bandwidth"}
  kernel_payload: {assumed: 256 B, source: 4 B from each of 64 lanes}
memory:
  bandwidth: {published: 1640 GB/s, source: *vendor}
  capacity: {published: 64 GiB, source: *vendor}
  latency_cycles: {published: 585, source: &chase "RRZE-HPC/gpu-benches, gpu-latency, on an MI210"}
  tlb: {fitted: {reach: 64 MiB, miss_cycles: 117}, source: *chase}
  read_efficiency: {fitted: 0.84, source: &streams "RRZE-HPC/gpu-benches, gpu-stream, on an MI210"}
  write_efficiency: {fitted: 0.92, source: *streams}
  turnaround: {fitted: 0.5, source: *streams}
compute:
  sms: {published: 110, source: *vendor}
  clock: {published: 1700 MHz, source: *vendor}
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
    operations: {published: {fp64: 128, fp32: 128}, source: *vendor}
  matrix:
    operations:
      published: {fp64: 256, fp32: 256, fp16: 1024, bf16: 1024, int8: 1024}
      source: *vendor
    sustained: {assumed: {default: 0.76}}
  gemm: {assumed: {tile_overhead: 2 us, exposed_loads: 0.1, exposed_overhead: 1, multicast: 1, most_splits: 16}}
caches:
  shared:
    size: {published: 64 KiB, source: *vendor}
    latency_cycles: {assumed: 64}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 16 KiB, source: *vendor}
    latency_cycles: {published: 128, source: *chase}
    bytes_per_clock: {assumed: 64}
  l2:
    size: {published: 8 MiB, source: *vendor}
    latency_cycles: {published: 250, source: *chase}
    bytes_per_clock: {assumed: 28}
    ways: {assumed: 16}
    keep_noncoherent: {assumed: false, source: &later it came with CDNA 4}
    keep_written_back: {assumed: false, source: *later}
