name: nccl
description: What NCCL's generations share, and the library of a GPU that names none
link_rate: {assumed: 300 GB/s, source: "the A100's"}
channels: {assumed: 24}
payload: {published: 128 B, source: "github.com/NVIDIA/nccl-tests, issue 149"}
duty: {assumed: 0.98, source: &ampere "near Ampere's"}
network_duty: {assumed: 0.97}
multicast_share: {assumed: 0.8, source: &hopper "near Hopper's"}
switch_acks: {assumed: false}
injection_limit: {assumed: unlimited}
launch:
  per_gpu: {assumed: 4.3 us, source: *ampere}
  per_peer: {assumed: 0.8 us, source: *ampere}
  stagger: {assumed: 0.5 us}
protocols:
  ll:
    start: {assumed: 7 us, source: *ampere}
    hop: {assumed: 0.6 us, source: &guess "NCCL's own estimate"}
    network_hop: {assumed: 2.7 us, source: *guess}
    channel_rate: {assumed: 6 GB/s scaled up, source: *ampere}
    channel_bytes: {published: 4 KiB, source: &nccl "github.com/NVIDIA/nccl, version 2.30"}
    payload_share: {published: 0.5, source: *nccl}
    slot: {published: 32 KiB, source: *nccl}
  ll128:
    start: {assumed: 14 us, source: *guess}
    hop: {assumed: 1.9 us, source: *guess}
    network_hop: {assumed: 4 us, source: *guess}
    channel_rate: {assumed: 20 GB/s scaled up, source: *guess}
    channel_bytes: {published: 5 KiB, source: *nccl}
    payload_share: {published: 0.9375, source: *nccl}
    slot: {published: 576000 B, source: *nccl}
  simple:
    start: {assumed: 8.4 us, source: *guess}
    hop: {assumed: 6 us, source: *hopper}
    network_hop: {assumed: 14 us, source: *guess}
    channel_rate: {assumed: 40 GB/s scaled up, source: *hopper}
    lockstep:
      assumed: 32 MiB
      source: "four GB300 reach the rate of eight at 8 GiB, github.com/oracle-quickstart/oci-gpu-quickstarts"
    channel_bytes: {published: 32 KiB, source: *nccl}
    payload_share: {published: 1, source: *nccl}
    slot: {published: 512 KiB, source: *nccl}
  nvls:
    start: {assumed: 17 us, source: &split "NCCL's estimate of 25 us in all"}
    hop: {assumed: 4 us, source: *split}
    network_hop: {assumed: 18 us, source: *guess}
    channels: {published: 16, source: *nccl}
    channel_rate: {assumed: 30 GB/s scaled up, source: *hopper}
    channel_bytes: {assumed: 1 KiB}
    payload_share: {published: 1, source: *nccl}
    slot: {published: 128 KiB, source: *nccl}
  send-receive:
    start: {assumed: 10 us, source: *hopper}
    hop: {assumed: 3.4 us, source: *guess}
    network_hop: {assumed: 14 us, source: *guess}
    channel_rate: {assumed: 40 GB/s scaled up}
    channel_bytes: {assumed: 16 KiB}
    payload_share: {published: 1, source: *nccl}
    slot: {published: 512 KiB, source: *nccl}
# The library's cost model. It selects the algorithm and protocol, and adds no simulated time.
tuning:
  protocols: {published: [ll, ll128, simple], source: *nccl}
  link_share: {assumed: 0.9, source: gives about the link rates that NCCL counts on}
  ll_limit: {published: 87.7 GB/s scaled up, source: *nccl}
  send_ll_up_to: {assumed: 16 KiB}
  nvls_from: {assumed: 5}
  ring:
    published:
      ll: {base: 6.6 us, hop: 0.6 us, network_hop: 2.7 us, share: 0.5, network_share: 0.1}
      ll128: {base: 14 us, hop: 1.9 us, network_hop: 4 us, share: 0.92, network_share: 0.8}
      simple: {base: 8.4 us, hop: 3.4 us, network_hop: 14 us, share: 1, network_share: 1}
    source: &caps "github.com/NVIDIA/nccl, version 2.30; network_share rounds its caps for 8 NICs"
  tree:
    published:
      ll: {base: 6.8 us, hop: 0.6 us, network_hop: 5 us, share: 0.242, network_share: 0.07}
      ll128: {base: 14 us, hop: 1.25 us, network_hop: 8.5 us, share: 0.72, network_share: 0.6}
      simple: {base: 8.4 us, hop: 4 us, network_hop: 14 us, share: 0.78, network_share: 0.65}
    source: *caps
  nvls:
    published:
      nvls: {base: 0 us, hop: 25 us, network_hop: 20.9 us, share: 0.75, network_share: 0.94}
    source: *caps
