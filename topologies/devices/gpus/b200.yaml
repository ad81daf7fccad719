name: b200
description: NVIDIA B200 (HGX)
ports: {published: 18, source: &vendor "NVIDIA Blackwell architecture brief and tuning guide"}
forwarding: {latency: {assumed: 20 ns}}
library: nccl-blackwell
copy:
  engines: {assumed: 3}
  launch: {assumed: 2.5 us, source: "the latency that CUDA's peer-to-peer sample prints"}
memory:
  bandwidth: {published: 8000 GB/s, source: *vendor}
  capacity: {published: 180 GiB, source: &notes "stas00/ml-engineering, accelerator tables"}
  latency_cycles: {assumed: 840}
  read_efficiency: {assumed: 0.9}
  write_efficiency: {assumed: 0.93}
  turnaround: {assumed: 0.08}
compute:
  sms: {published: 148, source: "Chips and Cheese, Nvidia's B200"}
  clock: {published: 1965 MHz, source: *notes}
  launch: {assumed: 2 us}
  sm:
    schedulers: {assumed: 4}
    warp_size: {published: 32, source: *vendor}
    warps: {published: 64, source: *vendor}
    blocks: {assumed: 32}
    threads_per_block: {assumed: 1024}
    registers_per_thread: {published: 255, source: *vendor}
    registers: {published: 256 KiB, source: *vendor}
  vector:
    operations: {assumed: {fp64: 128, fp32: 256, fp16: 512}}
    sustained: {assumed: {default: 0.9}}
  matrix:
    clock: {default: {fitted: 1856 MHz, source: the published 2250 TFLOPS in FP16}}
    operations:
      fp64: {assumed: 128}
      tf32: {published: 4096, source: *notes}
      fp16: {published: 8192, source: *notes}
      bf16: {published: 8192, source: *notes}
      fp8: {published: 16384, source: *notes}
      int8: {published: 16384, source: *notes}
      mxfp8: {published: 16384, source: *notes}
      mxfp6: {assumed: 16384}
      mxfp4: {published: 32768, source: *notes}
    sustained:
      default: {assumed: 0.67, source: "8 bits and fewer: below the 16-bit types, as on the H100"}
      fp16: &wide {fitted: 0.82, source: the B200's BF16 GEMM in stas00/ml-engineering}
      bf16: *wide
      tf32: &like {assumed: 0.82, source: as BF16}
      fp64: *like
  gemm:
    assumed: {tile_overhead: 1.5 us, exposed_overhead: 0, exposed_loads: 0.1, multicast: 4, most_splits: 16}
caches:
  shared:
    size: {published: 228 KiB, source: *vendor}
    latency_cycles: {assumed: 29}
    bytes_per_clock: {assumed: 128}
  l1:
    size: {published: 256 KiB, source: *vendor}
    latency_cycles: {assumed: 39}
    bytes_per_clock: {assumed: 128}
  l2:
    size: {published: 126 MiB, source: *vendor}
    partitions: {assumed: 2}
    latency_cycles: {assumed: 300}
    far_latency_cycles: {assumed: 600}
    bytes_per_clock: {assumed: 56}
    ways: {assumed: 16}
