name: xeon-broadwell
description: Intel Xeon E5 v4
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 68.3 GB/s, source: "4 channels of DDR4-2133"}
