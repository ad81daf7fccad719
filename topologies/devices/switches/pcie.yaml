name: pcie
description: A PCI Express switch of any generation
forwarding: {assumed: {latency: 125 ns, mode: cut-through, queueing: voq}}
