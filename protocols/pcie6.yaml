name: pcie6
description: PCI Express 6, 16 lanes, in flit mode
role: host
lanes: {published: 16, source: &spec "PCI Express Base Specification 6, sections 1.3 and 4.2.3"}
lane_rate: {published: 64 Gb/s, source: *spec}
# The specification's 256 B flit is modelled as a frame. It carries 236 B of packets, in units of 4 B.
coding: {published: 236/256, source: *spec}
flit: {published: 4 B, source: *spec}
latency: {assumed: 40 ns}
ber: {assumed: 1e-6}
fec:
  assumed:
    {symbol_bits: 8, symbols: 85, data_symbols: 83, correctable: 1, interleave: 3, latency: 2 ns}
  source: the specification gives three groups of two check bytes
packet:
  assumed:
    request_header: 16 B
    write_header: 16 B
    response_header: 12 B
    max_payload: 256 B
    posted_writes: true
  source: the earlier generations' headers, without start token and LCRC
buffers: {assumed: {receive: 128 KiB, replay: 128 KiB}}
crc:
  span: {published: frame, source: *spec}
  frame: {published: 236 B, source: *spec}
  polynomial: {assumed: 0x104C11DB7, source: "Ethernet's CRC-32, standing in for an 8 B check"}
replay: {assumed: {naks: true, timeout_margin: 500 ns, retry_limit: 32}}
software:
  copy:
    write: {assumed: 0.97, source: "as PCIe 5"}
    read: {assumed: 0.96, source: "as PCIe 5"}
