name: grace
description: NVIDIA Grace
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 512 GB/s, source: "LPDDR5X"}
copy:
  peers_across_sockets: {assumed: true}
