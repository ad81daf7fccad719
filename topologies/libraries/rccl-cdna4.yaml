extend: rccl-cdna3
name: rccl-cdna4
description: RCCL on the MI350X and MI355X
link_rate: {published: 537.6 GB/s, source: 7 links of 76.8 GB/s}
injection_limit: {fitted: 415 GB/s scaled, source: &fit "the MI350X all-reduce that `flitwise validate` lists as fitted"}
launch:
  per_gpu: {fitted: 6.36 us, source: *fit}
protocols:
  fitted:
    ll: {channel_rate: 3.45 GB/s scaled up}
    simple: {start: 49.1 us}
  source: *fit
