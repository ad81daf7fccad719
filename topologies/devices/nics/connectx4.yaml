name: connectx4
description: NVIDIA ConnectX-4, 100 Gb/s
network: ib-edr
forwarding: {latency: {assumed: 250 ns}}
