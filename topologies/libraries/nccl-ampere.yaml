extend: nccl
name: nccl-ampere
description: NCCL on the A100
link_rate: {published: 300 GB/s, source: 12 links of NVLink 3}
duty: {fitted: 1, source: &fit "the A100 collectives that `flitwise validate` lists as fitted"}
network_duty: {fitted: 0.953, source: *fit}
launch:
  fitted: {per_gpu: 4.4 us, per_peer: 0.829 us, stagger: 1.95 us}
  source: *fit
protocols:
  fitted:
    ll: {start: 11 us, hop: 0.426 us, channel_rate: 9.19 GB/s scaled up}
    ll128: {hop: 2.11 us, channel_rate: 6.69 GB/s scaled up}
    simple: {hop: 6.12 us, drift: 40.4 us, channel_rate: 50.4 GB/s scaled up}
    send-receive: {start: 7.36 us, drift: 35 us, channel_rate: 51.7 GB/s scaled up, injection_limit: 238 GB/s scaled}
  source: *fit
