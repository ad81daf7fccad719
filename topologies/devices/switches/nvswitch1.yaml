name: nvswitch1
description: NVSwitch 1, for NVLink 2
ports: {published: 18, source: "Li et al., Evaluating Modern GPU Interconnect, arXiv:1903.04611"}
forwarding: {assumed: {latency: 100 ns, mode: cut-through, queueing: voq}}
