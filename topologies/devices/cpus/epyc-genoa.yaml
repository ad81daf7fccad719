name: epyc-genoa
description: AMD EPYC with DDR5 (Genoa, Turin)
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 460.8 GB/s, source: "12 channels of DDR5-4800"}
copy:
  peers_across_sockets: {assumed: true}
