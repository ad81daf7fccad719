extend: nccl
name: rccl-cdna3
description: RCCL on the MI300X
link_rate: {published: 448 GB/s, source: 7 links of 64 GB/s}
channels: {assumed: 56, source: eight for each ring of a full mesh}
duty: {fitted: 0.891, source: &fit "the MI300X all-reduce that `flitwise validate` lists as fitted"}
launch:
  per_gpu: {fitted: 5.19 us, source: *fit}
protocols:
  fitted:
    ll: {channel_rate: 1.84 GB/s scaled up}
    simple: {start: 61.4 us, hop: 1.68 us}
  source: *fit
tuning:
  protocols: {assumed: [ll, simple]}
  ll_limit: {assumed: 160 GB/s scaled up, source: half of the rings' bandwidth}
