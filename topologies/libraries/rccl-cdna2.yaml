extend: rccl-cdna3
name: rccl-cdna2
description: RCCL on the MI250X. Nothing is fitted to it; its costs are the MI300X's
link_rate: {assumed: 350 GB/s, source: 7 links of a die in a Frontier node}
channels: {assumed: 32}
