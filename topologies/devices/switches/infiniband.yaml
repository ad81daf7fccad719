name: infiniband
description: An InfiniBand switch of any generation, with as many ports as it needs
forwarding: {assumed: {latency: 130 ns, mode: cut-through, queueing: voq}}
