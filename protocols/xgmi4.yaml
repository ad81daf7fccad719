name: xgmi4
description: AMD Infinity Fabric, as on the MI350X and MI355X. Its packet format is not public and is assumed
role: fabric
lanes: {published: 16, source: &amd "AMD CDNA 4 white paper"}
lane_rate: {published: 38.4 Gb/s, source: *amd}
coding: {assumed: 1}
flit: {assumed: 16 B}
latency: {assumed: 50 ns}
ber: {assumed: 1e-12}
packet:
  assumed:
    request_header: 16 B
    write_header: 16 B
    response_header: 16 B
    header_every: 64 B
    max_payload: 256 B
    posted_writes: true
  source: one header for each 64 B cache line
buffers: {assumed: {receive: 48 KiB, replay: 48 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
software:
  copy:
    write: {assumed: 0.95, source: "as on the MI300X"}
