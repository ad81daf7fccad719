name: connectx7
description: NVIDIA ConnectX-7, 400 Gb/s
network: ib-ndr
forwarding: {latency: {assumed: 250 ns}}
