name: mi350x
description: AMD Instinct MI350X
ports: {published: 7, source: &vendor "AMD CDNA 4 architecture white paper"}
forwarding: {latency: {assumed: 20 ns}}
library: rccl-cdna4
copy:
  engines: {assumed: 16}
  launch: {assumed: 12.5 us, source: "as on the MI250X"}
  kernel_payload: {assumed: 256 B, source: 4 B from each of 64 lanes}
memory:
  bandwidth: {published: 8000 GB/s, source: *vendor}
  capacity: {published: 288 GiB, source: *vendor}
  latency_cycles: {assumed: 790, source: &earlier as on the MI300X}
  tlb: {assumed: {reach: 64 MiB, miss_cycles: 105}, source: *earlier}
  read_efficiency: {assumed: 0.79, source: *earlier}
  write_efficiency: {assumed: 0.91, source: *earlier}
  turnaround: {assumed: 0.43, source: *earlier}
compute:
  sms: {published: 256, source: *vendor}
  clock: {published: 2200 MHz, source: *vendor}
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
    operations:
      fp64: {assumed: 128}
      fp32: {published: 256, source: *vendor}
    sustained: {assumed: {default: 0.7}}
  matrix:
    operations:
      fp64: {assumed: 128}
      fp32: {assumed: 256}
      fp16: {published: 4096, source: *vendor}
      bf16: {published: 4096, source: *vendor}
      fp8: {published: 8192, source: *vendor}
      int8: {published: 8192, source: *vendor}
      mxfp8: {published: 8192, source: *vendor}
      mxfp6: {published: 16384, source: *vendor}
      mxfp4: {published: 16384, source: *vendor}
    sustained:
      default: {assumed: 0.6, source: "a little below the MI355X, for its lower power limit"}
      fp64: {assumed: 0.9}
      fp32: {assumed: 0.9}
  gemm: {assumed: {tile_overhead: 2 us, exposed_loads: 0.1, exposed_overhead: 1, multicast: 1, most_splits: 16}}
caches:
  shared:
    size: {published: 160 KiB, source: *vendor}
    latency_cycles: {assumed: 64}
    bytes_per_clock: {published: 256, source: *vendor}
  l1:
    size: {published: 32 KiB, source: *vendor}
    latency_cycles: {assumed: 118, source: *earlier}
    bytes_per_clock: {assumed: 64}
  l2:
    size: {published: 32 MiB, source: *vendor}
    partitions: {published: 8, source: *vendor}
    latency_cycles: {assumed: 213, source: *earlier}
    bytes_per_clock: {assumed: 48}
    ways: {assumed: 16}
    keep_noncoherent: {published: true, source: *vendor}
    keep_written_back: {published: true, source: *vendor}
  last_level:
    size: {published: 256 MiB, source: *vendor}
    latency_cycles: {assumed: 456, source: *earlier}
    bytes_per_clock: {assumed: 5600}
