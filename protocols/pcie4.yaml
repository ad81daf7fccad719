name: pcie4
description: PCI Express 4, 16 lanes
role: host
lanes: {published: 16, source: &model "github.com/pcie-bench/pcie-model"}
lane_rate: {published: 16 Gb/s, source: *model}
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
  receive: {assumed: 32 KiB}
  replay: {assumed: 32 KiB}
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
    write: {assumed: 0.92, source: "midway between PCIe 3 and 5"}
    read: {assumed: 0.87, source: "midway between PCIe 3 and 5"}
