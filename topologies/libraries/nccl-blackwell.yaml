extend: nccl
name: nccl-blackwell
description: NCCL on the B200 and GB200
link_rate: {published: 900 GB/s, source: 18 links of NVLink 5}
channels: {assumed: 32}
duty: {fitted: 0.982, source: &fit "the B200 collectives that `flitwise validate` lists as fitted"}
protocols:
  fitted:
    ll: {start: 8.43 us, hop: 0.685 us, channel_rate: 10.4 GB/s scaled up}
    simple: {hop: 10.1 us, drift: 3.12 us, channel_rate: 33.4 GB/s scaled up}
    nvls:
      start: 10.8 us
      gap: 1.03 us
      channel_rate: 27.8 GB/s scaled up
      channels: {published: 24, source: &nccl "github.com/NVIDIA/nccl, version 2.30"}
    send-receive: {start: 9.68 us, drift: 12.5 us, channel_rate: 25 GB/s scaled up}
  source: *fit
tuning:
  protocols: {published: [ll, ll128, simple, nvls], source: *nccl}
  ll_limit: {published: 282 GB/s scaled up, source: *nccl}
  ring:
    ll128:
      share: {assumed: 0.67, source: NCCL's cap of 40 GB/s on rings of 60}
