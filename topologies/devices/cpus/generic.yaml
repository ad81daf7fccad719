name: generic
description: A CPU socket with its memory
forwarding: {latency: {assumed: 100 ns}}
memory:
  bandwidth: {assumed: 100 GB/s, source: "a typical server socket"}
