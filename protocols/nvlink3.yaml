name: nvlink3
description: NVLink 3, as on the A100. Its packet format is not public; NVLink 1's is assumed
role: fabric
lanes: {published: 4, source: &paper "NVIDIA A100 white paper"}
lane_rate: {published: 50 Gb/s, source: *paper}
coding: {assumed: 1, source: leaves the published 25 GB/s}
flit: {assumed: 16 B, source: &first "as NVLink 1"}
latency: {assumed: 30 ns}
ber: {assumed: 1e-12, source: *first}
packet:
  request_header: {assumed: 16 B, source: *first}
  write_header: {assumed: 16 B, source: *first}
  response_header: {assumed: 16 B, source: *first}
  address_extension: {assumed: 16 B, source: *first}
  byte_enables: {assumed: 16 B, source: *first}
  byte_enable_max_payload: {assumed: 128 B, source: *first}
  max_payload: {assumed: 256 B, source: *first}
  posted_writes: {published: false, source: *paper}
buffers: {assumed: {receive: 16 KiB, replay: 16 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x372313B}, source: *first}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}, source: *first}
software:
  copy:
    write: {fitted: 0.975, source: "A100 peer copies, github.com/stas00/ml-engineering"}
