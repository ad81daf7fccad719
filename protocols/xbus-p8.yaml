name: xbus-p8
description: IBM X-Bus between POWER8 sockets. Its packet format is not public and is assumed
role: socket
# The quoted 38.4 GB/s is assumed per direction, since copies across it reach 29 GB/s one way.
lanes: {assumed: 64}
lane_rate: {assumed: 4.8 Gb/s}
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
buffers: {assumed: {receive: 32 KiB, replay: 32 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
software:
  copy:
    write: {fitted: 0.641, source: "Minsky copies to the far socket, github.com/cwpearson/ms-thesis"}
    read: {fitted: 0.87, source: "Minsky copies from the far socket, github.com/cwpearson/ms-thesis"}
