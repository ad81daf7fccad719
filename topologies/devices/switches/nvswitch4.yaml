name: nvswitch4
description: NVSwitch 4, for NVLink 5
ports: {published: 72, source: "NVIDIA Blackwell architecture brief"}
forwarding: {assumed: {latency: 100 ns, mode: cut-through, queueing: voq}}
reduction_rate: {assumed: line-rate, source: as NVSwitch 3}
