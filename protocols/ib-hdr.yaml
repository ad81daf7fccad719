name: ib-hdr
description: InfiniBand HDR, four lanes. Its link-level replay is not public and is assumed
role: network
lanes: {published: 4, source: &ucx "github.com/openucx/ucx, ib_device.h and ib_iface.c"}
lane_rate: {assumed: 53.125 Gb/s}
coding: {assumed: 16/17, source: leaves the published 25 GB/s}
flit: {assumed: 4 B}
latency: {assumed: 100 ns}
ber: {assumed: 1e-6, source: usual for PAM4 before FEC}
fec:
  assumed:
    {symbol_bits: 10, symbols: 544, data_symbols: 514, correctable: 15, interleave: 1, latency: 60 ns}
  source: as Ethernet at this lane rate
packet:
  request_header: {published: 44 B, source: *ucx}
  write_header: {published: 28 B, source: *ucx}
  response_header: {published: 32 B, source: *ucx}
  max_payload: {published: 4096 B, source: "github.com/linux-rdma/rdma-core, verbs.h"}
  posted_writes: {assumed: true, source: one transport ack covers many packets}
  merges: {assumed: true, source: a NIC packs what it reads over PCIe into its MTU}
buffers: {assumed: {receive: 128 KiB, replay: 128 KiB}}
crc: {assumed: {span: packet, polynomial: 0x104C11DB7}}
control: {assumed: {size: 4 B, every: 8}}
replay: {assumed: {naks: true, timeout_margin: 500 ns, retry_limit: 32}}
