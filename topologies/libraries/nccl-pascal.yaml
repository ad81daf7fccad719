extend: nccl
name: nccl-pascal
description: NCCL on the P100
link_rate: {published: 80 GB/s, source: 4 links of NVLink 1}
channels: {assumed: 8, source: two for each of the DGX-1's rings}
duty: {fitted: 0.973, source: &fit "the P100 collectives that `flitwise validate` lists as fitted"}
# Runs on fewer links are not limited in proportion, so the limit does not scale down.
injection_limit: {fitted: 64.8 GB/s scaled up, source: *fit}
launch:
  stagger: {fitted: 2.18 us, source: *fit}
protocols:
  ll:
    fitted: {start: 14.7 us, hop: 1.47 us, channel_rate: 2.4 GB/s scaled up}
    source: *fit
  simple:
    start: {fitted: 57.4 us, source: *fit}
    hop: {fitted: 2.25 us, source: *fit}
    channel_rate: {assumed: unlimited, source: one process writes straight into its peers' buffers}
tuning:
  protocols: {published: [ll, simple], source: "github.com/NVIDIA/nccl, version 2.30"}
  ll_limit: {assumed: 39 GB/s scaled up, source: as Volta}
