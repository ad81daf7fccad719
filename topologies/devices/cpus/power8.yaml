name: power8
description: IBM POWER8 with NVLink
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 115 GB/s, source: "4 buffered memory channels"}
copy:
  fitted:
    read_rate: 31.95 GB/s scaled up
    write_rate: 33.85 GB/s scaled up
    link_rate: {published: 40 GB/s, source: two links of NVLink 1}
  source: Minsky host copies, github.com/cwpearson/ms-thesis
