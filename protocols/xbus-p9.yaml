name: xbus-p9
description: IBM X-Bus between POWER9 sockets. Its packet format is not public and is assumed
role: socket
# The quoted 64 GB/s is assumed per direction, since copies across it reach 41 GB/s one way.
lanes: {assumed: 32}
lane_rate: {assumed: 16 Gb/s}
coding: {assumed: 1}
flit: {assumed: 16 B}
latency: {assumed: 60 ns}
ber: {assumed: 1e-12}
packet:
  assumed:
    request_header: 16 B
    write_header: 16 B
    response_header: 16 B
    header_every: 128 B
    max_payload: 256 B
    posted_writes: true
  source: one header for each 128 B cache line
buffers: {assumed: {receive: 48 KiB, replay: 48 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
software:
  copy:
    write: {fitted: 0.595, source: "AC922 copies to the far socket and its GPUs, github.com/cwpearson/ms-thesis"}
    read: {fitted: 0.705, source: "AC922 copies from the far socket, github.com/cwpearson/ms-thesis"}
