name: power9
description: IBM POWER9
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 170 GB/s, source: "8 channels of DDR4-2666"}
copy:
  peers_across_sockets:
    fitted: true
    source: AC922 copies across sockets take one launch, github.com/cwpearson/ms-thesis
