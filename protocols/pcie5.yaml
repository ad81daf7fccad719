name: pcie5
description: PCI Express 5, 16 lanes
role: host
lanes: {published: 16, source: &model "github.com/pcie-bench/pcie-model"}
lane_rate: {published: 32 Gb/s, source: *model}
coding: {published: 128/130, source: *model}
flit: {published: 4 B, source: *model}
latency: {assumed: 40 ns}
ber: {assumed: 1e-12}
packet:
  # Each includes the start token and the LCRC.
  request_header: {published: 24 B, source: *model}
  write_header: {published: 24 B, source: *model}
  response_header: {published: 20 B, source: *model}
  max_payload: {assumed: 256 B, source: the usual setting}
  posted_writes: {published: true, source: *model}
buffers:
  receive: {assumed: 64 KiB}
  replay: {assumed: 64 KiB}
crc:
  span: {published: packet, source: *model}
  polynomial: {assumed: 0x104C11DB7, source: "the LCRC, taken to be Ethernet's CRC-32"}
control:
  # An ack DLLP and a credit-update DLLP.
  size: {published: 16 B, source: *model}
  every: {published: 4, source: "github.com/openucx/ucx, topo.c"}
replay:
  naks: {published: true, source: github.com/alexforencich/cocotbext-pcie}
  timeout_margin: {assumed: 500 ns}
  retry_limit: {assumed: 32}
software:
  copy:
    write: {fitted: 0.971, source: "H200 copies to the host, github.com/stas00/ml-engineering"}
    read: {fitted: 0.964, source: "H200 copies from the host, github.com/stas00/ml-engineering"}
