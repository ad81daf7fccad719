name: generic
description: A network adapter
network: ib-ndr
forwarding: {latency: {assumed: 250 ns}}
