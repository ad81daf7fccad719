extend: nccl
name: ideal
description: No software cost at all, to show what the links alone allow
duty: {assumed: 1}
network_duty: {assumed: 1}
multicast_share: {assumed: 1}
launch: {assumed: {per_gpu: 0 us, per_peer: 0 us, stagger: 0 us}}
protocols:
  assumed:
    ll: &free
      {start: 0 us, hop: 0 us, network_hop: 0 us, channel_rate: unlimited, payload_share: 1,
       channels: 64, channel_bytes: 1 B, slot: 32 KiB}
    ll128: *free
    simple: *free
    nvls: *free
    send-receive: *free
tuning:
  protocols: {assumed: [simple, nvls]}
