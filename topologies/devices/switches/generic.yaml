name: generic
description: A crossbar with as many ports as it needs
forwarding: {assumed: {latency: 100 ns, mode: cut-through, queueing: voq}}
