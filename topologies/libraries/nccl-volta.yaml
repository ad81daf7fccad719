extend: nccl-pascal
name: nccl-volta
description: NCCL on the V100. Nothing is fitted to it; its costs are Pascal's
link_rate: {published: 150 GB/s, source: 6 links of NVLink 2}
channels: {assumed: 12, source: two for each of the DGX-1's rings}
injection_limit: {assumed: unlimited, source: as the later generations}
switch_acks: {assumed: true, source: "leaves the 20 GB/s for each link that NCCL counts on, as on the A100"}
protocols:
  ll128:
    start: {assumed: 30 us, source: "between Pascal's LL and Simple"}
tuning:
  protocols: {published: [ll, ll128, simple], source: &nccl "github.com/NVIDIA/nccl, version 2.30"}
  ll_limit: {published: 39 GB/s scaled up, source: *nccl}
