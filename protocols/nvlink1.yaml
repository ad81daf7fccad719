name: nvlink1
description: NVLink 1, as on the P100
role: fabric
lanes: {published: 8, source: &p100 "NVIDIA Tesla P100 white paper"}
lane_rate: {published: 20 Gb/s, source: *p100}
coding: {published: 1, source: *p100}
flit: {published: 16 B, source: *p100}
latency: {assumed: 30 ns}
ber: {published: 1e-12, source: &micro "Foley and Danskin, IEEE Micro 37(2), 2017"}
packet:
  request_header: {published: 16 B, source: *micro}
  write_header: {published: 16 B, source: *micro}
  response_header: {published: 16 B, source: *micro}
  address_extension: {published: 16 B, source: *micro}
  byte_enables: {published: 16 B, source: *micro}
  byte_enable_max_payload: {published: 128 B, source: *micro}
  max_payload: {published: 256 B, source: *p100}
  posted_writes: {published: true, source: *micro}
buffers:
  receive: {assumed: 8 KiB}
  replay: {assumed: 8 KiB}
crc:
  span: {published: next-header, source: *micro}
  polynomial:
    assumed: 0x372313B
    source: Koopman's CRC-25K/6, a stand-in with the published strength; not NVIDIA's polynomial
replay:
  naks: {published: false, source: *p100}
  timeout_margin: {assumed: 50 ns}
  retry_limit: {assumed: 32}
software:
  copy:
    write: {fitted: 0.982, source: "DGX-1 peer copies, github.com/cwpearson/ms-thesis"}
    read: {assumed: 0.982, source: "as writes"}
