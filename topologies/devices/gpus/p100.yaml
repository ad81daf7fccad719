name: p100
description: NVIDIA Tesla P100 (SXM2)
ports: {published: 4, source: &vendor "NVIDIA Tesla P100 white paper"}
forwarding: {latency: {assumed: 20 ns}}
library: nccl-pascal
copy:
  engines: {assumed: 5}
  launch: {fitted: 10.5 us, source: "small copies on a DGX-1 and a Minsky, github.com/cwpearson/ms-thesis"}
  queued_launch: {assumed: 2.5 us, source: "the latency that CUDA's peer-to-peer sample prints"}
  engine_rate: {fitted: 35.5 GB/s scaled up, source: "Minsky peer copies over two links, github.com/cwpearson/ms-thesis"}
  link_rate: {published: 40 GB/s, source: two links of NVLink 1}
  staging_chunk: {fitted: 1 MiB, source: "DGX-1 copies across sockets, github.com/uuudown/Tartan"}
memory:
  bandwidth: {published: 720 GB/s, source: *vendor}
  capacity: {published: 16 GiB, source: *vendor}
  latency_cycles: {assumed: 500}
  read_efficiency: {assumed: 0.8}
  write_efficiency: {assumed: 0.8}
  turnaround: {fitted: 0.2, source: Tartan's device-to-device copy}
compute:
  sms: {published: 56, source: *vendor}
  clock: {published: 1480 MHz, source: *vendor}
  launch: {assumed: 3 us}
  sm:
    schedulers: {published: 2, source: *vendor}
    warp_size: {published: 32, source: *vendor}
    warps: {assumed: 64}
    blocks: {assumed: 32}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {published: 255, source: *vendor}
    registers: {published: 256 KiB, source: *vendor}
  vector:
    operations: {published: {fp64: 64, fp32: 128, fp16: 256}, source: *vendor}
  gemm:
    tile_overhead: {assumed: 1 us}
    exposed_loads: {fitted: 1, source: &gemms DeepBench's FP32 GEMMs}
    exposed_overhead: {assumed: 1}
    multicast: {assumed: 1}
    most_splits: {fitted: 1, source: *gemms}
caches:
  shared:
    size: {published: 64 KiB, source: *vendor}
    latency_cycles: {assumed: 24}
    bytes_per_clock: {assumed: 128}
  l1: {assumed: {size: 24 KiB, latency_cycles: 82, bytes_per_clock: 64}}
  l2:
    size: {published: 4 MiB, source: *vendor}
    latency_cycles: {assumed: 234}
    bytes_per_clock: {assumed: 19}
    ways: {assumed: 16}
