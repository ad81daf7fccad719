extend: h100
name: h200
description: NVIDIA H200 (SXM5), an H100 with more and faster memory
memory:
  bandwidth: {assumed: 4800 GB/s, source: &quoted widely quoted; not checked against a primary source}
  capacity: {assumed: 141 GiB, source: *quoted}
