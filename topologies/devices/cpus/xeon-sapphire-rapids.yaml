name: xeon-sapphire-rapids
description: Intel Xeon Platinum 8400 and 8500
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 307.2 GB/s, source: "8 channels of DDR5-4800"}
