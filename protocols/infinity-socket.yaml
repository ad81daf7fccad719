name: infinity-socket
description: AMD Infinity Fabric between EPYC sockets. Its packet format is not public and is assumed
role: socket
lanes: {assumed: 16}
lane_rate: {assumed: 18 Gb/s, source: as on EPYC 7002}
coding: {assumed: 1}
flit: {assumed: 16 B}
latency: {assumed: 60 ns}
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
