name: xeon-skylake
description: Intel Xeon Platinum 8100
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 128 GB/s, source: "6 channels of DDR4-2666"}
