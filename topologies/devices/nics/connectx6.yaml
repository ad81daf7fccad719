name: connectx6
description: NVIDIA ConnectX-6, 200 Gb/s
network: ib-hdr
forwarding: {latency: {assumed: 250 ns}}
