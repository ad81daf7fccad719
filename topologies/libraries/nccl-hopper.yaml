extend: nccl
name: nccl-hopper
description: NCCL on the H100 and H200
link_rate: {published: 450 GB/s, source: 18 links of NVLink 4}
payload:
  assumed: 256 B
  source: rings reach 370 GB/s, and 128 B packets in the assumed format would allow only 360
duty: {fitted: 0.934, source: &fit "the H100 and H200 collectives that `flitwise validate` lists as fitted"}
multicast_share: {fitted: 0.81, source: *fit}
protocols:
  fitted:
    ll: {start: 5.25 us, hop: 0.4 us, channel_rate: 69.8 GB/s scaled up}
    ll128: {start: 15.3 us}
    simple: {hop: 2.87 us, drift: 15.3 us, channel_rate: 62.6 GB/s scaled up}
    nvls: {start: 5.5 us, gap: 0.746 us}
    send-receive: {start: 6.99 us, drift: 9.84 us, channel_rate: 153 GB/s scaled up, injection_limit: 358 GB/s scaled}
  source: *fit
tuning:
  protocols: {published: [ll, ll128, simple, nvls], source: &nccl "github.com/NVIDIA/nccl, version 2.30"}
  ll_limit: {published: 141 GB/s scaled up, source: *nccl}
