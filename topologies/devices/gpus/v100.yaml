name: v100
description: NVIDIA Tesla V100 (SXM2)
ports: {published: 6, source: &vendor "NVIDIA, Ampere Architecture In-Depth"}
forwarding: {latency: {assumed: 20 ns}}
library: nccl-volta
copy:
  engines: {assumed: 6}
  launch: {fitted: 16 us, source: "small copies on an AC922, github.com/cwpearson/ms-thesis"}
  queued_launch: {assumed: 2.5 us, source: "the latency that CUDA's peer-to-peer sample prints"}
memory:
  bandwidth: {published: 900 GB/s, source: *vendor}
  capacity: {published: 32 GiB, source: *vendor}
  latency_cycles: {published: 430, source: &chase "RRZE-HPC/gpu-benches, gpu-latency"}
  read_efficiency: {fitted: 0.96, source: &streams "RRZE-HPC/gpu-benches, gpu-stream"}
  write_efficiency: {fitted: 0.99, source: *streams}
  turnaround: {fitted: 0.33, source: *streams}
compute:
  sms: {published: 80, source: *vendor}
  clock: {published: 1530 MHz, source: *vendor}
  launch: {assumed: 3 us}
  sm:
    schedulers: {assumed: 4}
    warp_size: {published: 32, source: *vendor}
    warps: {assumed: 64}
    blocks: {assumed: 32}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {published: 255, source: *vendor}
    registers: {published: 256 KiB, source: *vendor}
  vector:
    operations: {published: {fp64: 64, fp32: 128, fp16: 256}, source: *vendor}
    sustained: {assumed: {default: 0.96}}
  matrix:
    operations: {published: {fp16: 1024}, source: *vendor}
    sustained: {assumed: {default: 0.9}}
  gemm: {assumed: {tile_overhead: 1.5 us, exposed_loads: 0.3, exposed_overhead: 1, multicast: 1, most_splits: 16}}
caches:
  shared:
    size: {published: 96 KiB, source: *vendor}
    latency_cycles: {assumed: 19}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 128 KiB, source: *vendor}
    latency_cycles: {published: 28, source: *chase}
    bytes_per_clock: {assumed: 128}
  l2:
    size: {published: 6 MiB, source: *vendor}
    latency_cycles: {published: 212, source: *chase}
    bytes_per_clock: {assumed: 25}
    ways: {assumed: 16}
