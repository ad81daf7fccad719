name: a100
description: NVIDIA A100 (SXM4, 80 GB)
ports: {published: 12, source: &vendor "NVIDIA, Ampere Architecture In-Depth"}
forwarding: {latency: {assumed: 20 ns}}
library: nccl-ampere
copy:
  engines: {published: 3, source: "as CUDA shows them, github.com/bottlerocket-os/bottlerocket/pull/3873"}
  launch: {assumed: 2.5 us, source: "the latency that CUDA's peer-to-peer sample prints"}
memory:
  bandwidth: {assumed: 2039 GB/s, source: &quoted widely quoted; not checked against a primary source}
  capacity: {published: 80 GiB, source: *vendor}
  latency_cycles: {published: 550, source: &chase "RRZE-HPC/gpu-benches, gpu-latency"}
  read_efficiency: {fitted: 0.87, source: &streams "RRZE-HPC/gpu-benches, gpu-stream"}
  write_efficiency: {fitted: 0.93, source: *streams}
  turnaround: {fitted: 0.04, source: *streams}
compute:
  sms: {published: 108, source: *vendor}
  clock: {published: 1410 MHz, source: *vendor}
  launch: {assumed: 2.5 us}
  sm:
    schedulers: {assumed: 4, source: *quoted}
    warp_size: {published: 32, source: *vendor}
    warps: {assumed: 64, source: *quoted}
    blocks: {assumed: 32, source: *quoted}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {published: 255, source: *vendor}
    registers: {published: 256 KiB, source: *vendor}
  vector:
    operations: {published: {fp64: 64, fp32: 128, fp16: 512}, source: *vendor}
    sustained: {assumed: {default: 0.98}}
  matrix:
    operations:
      published: {fp64: 128, tf32: 1024, fp16: 2048, bf16: 2048, int8: 4096}
      source: *vendor
    sustained:
      default: {fitted: 0.877, source: &gemms "FP16 GEMMs of 1024, 2048 and 16384 cubed in Azure's AI benchmarking guide"}
      fp64: {assumed: 0.98}
  gemm:
    tile_overhead: {fitted: 3.7 us, source: *gemms}
    exposed_overhead: {fitted: 0, source: *gemms}
    exposed_loads: {assumed: 0.1}
    multicast: {assumed: 1}
    most_splits: {assumed: 16}
caches:
  shared:
    size: {published: 164 KiB, source: *vendor}
    latency_cycles: {assumed: 29, source: *quoted}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 192 KiB, source: *vendor}
    latency_cycles: {published: 33, source: *chase}
    bytes_per_clock: {assumed: 128}
  l2:
    size: {published: 40 MiB, source: *vendor}
    partitions: {published: 2, source: *vendor}
    latency_cycles: {published: 206, source: *chase}
    far_latency_cycles: {published: 400, source: *chase}
    bytes_per_clock: {assumed: 36}
    ways: {assumed: 16}
