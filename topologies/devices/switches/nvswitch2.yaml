name: nvswitch2
description: NVSwitch 2, for NVLink 3
ports: {published: 36, source: "NVIDIA A100 white paper"}
forwarding: {assumed: {latency: 100 ns, mode: cut-through, queueing: voq}}
