name: epyc-rome
description: AMD EPYC with DDR4 (Rome, Milan, Trento)
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 204.8 GB/s, source: "8 channels of DDR4-3200"}
copy:
  peers_across_sockets: {assumed: true}
