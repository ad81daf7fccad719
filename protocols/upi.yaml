name: upi
description: Intel Ultra Path between sockets, at 10.4 GT/s. Its packet format is not public and is assumed
role: socket
lanes: {assumed: 20}
lane_rate: {assumed: 10.4 Gb/s, source: as on Skylake}
coding: {assumed: 4/5, source: leaves the usually quoted 20.8 GB/s}
flit: {assumed: 8 B}
latency: {assumed: 60 ns}
ber: {assumed: 1e-12}
packet:
  assumed:
    request_header: 8 B
    write_header: 8 B
    response_header: 8 B
    header_every: 64 B
    max_payload: 256 B
    posted_writes: true
  source: nine flits for each 64 B cache line
buffers: {assumed: {receive: 16 KiB, replay: 16 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
