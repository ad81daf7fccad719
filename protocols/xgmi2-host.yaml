name: xgmi2-host
description: AMD Infinity Fabric between Frontier's CPU and an MI250X die. Its packet format is not public and is assumed
role: host
lanes: {assumed: 16}
lane_rate: {published: 18 Gb/s, source: "36 GB/s in the Frontier user guide, github.com/olcf/olcf-user-docs"}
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
    write: {fitted: 0.874, source: "Frontier copies to the host, github.com/cwpearson/frontier-gpu-bandwidth"}
    read: {fitted: 0.981, source: "Frontier copies from the host, github.com/cwpearson/frontier-gpu-bandwidth"}
