name: xgmi3
description: AMD Infinity Fabric, as on the MI300X. Its packet format is not public and is assumed
role: fabric
lanes: {published: 16, source: &amd "AMD CDNA 3 white paper"}
lane_rate: {published: 32 Gb/s, source: *amd}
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
buffers: {assumed: {receive: 32 KiB, replay: 32 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
software:
  copy:
    write: {fitted: 0.95, source: "MI300X peer copies, github.com/ROCm/system-acceptance-docs"}
