name: nvswitch3
description: NVSwitch 3, for NVLink 4
ports: {published: 64, source: "NVIDIA H100 white paper"}
forwarding: {assumed: {latency: 100 ns, mode: cut-through, queueing: voq}}
reduction_rate: {assumed: line-rate, source: the published 400 GFLOPS of FP32 equal all 64 ports at full rate}
