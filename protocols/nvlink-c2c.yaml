name: nvlink-c2c
description: NVLink-C2C, between Grace and a GPU. Its packet format is not public and is assumed
role: host
lanes: {published: 9, source: &notes "glennklockwood.com/garden/NVLink"}
lane_rate: {published: 40 Gb/s, source: *notes}
coding: {published: 1, source: *notes}
flit: {assumed: 16 B}
latency: {assumed: 20 ns}
ber: {assumed: 1e-12}
packet:
  assumed:
    request_header: 16 B
    write_header: 16 B
    response_header: 16 B
    header_every: 128 B
    max_payload: 256 B
    posted_writes: true
  source: one header for each 128 B GPU cache line
buffers: {assumed: {receive: 32 KiB, replay: 32 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x104C11DB7}}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}}
software:
  copy:
    write: {assumed: 0.95, source: "as the other recent links"}
    read: {assumed: 0.95, source: "as writes"}
