name: ib-edr
description: InfiniBand EDR, four lanes. Its link-level replay is not public and is assumed
role: network
lanes: {published: 4, source: &ucx "github.com/openucx/ucx, ib_device.h and ib_iface.c"}
lane_rate: {published: 25.78125 Gb/s, source: *ucx}
coding: {published: 64/66, source: *ucx}
flit: {assumed: 4 B}
latency: {assumed: 100 ns}
ber: {assumed: 1e-12}
packet:
  request_header: {published: 44 B, source: *ucx}
  write_header: {published: 28 B, source: *ucx}
  response_header: {published: 32 B, source: *ucx}
  max_payload: {published: 4096 B, source: "github.com/linux-rdma/rdma-core, verbs.h"}
  posted_writes: {assumed: true, source: one transport ack covers many packets}
  merges: {assumed: true, source: a NIC packs what it reads over PCIe into its MTU}
buffers: {assumed: {receive: 96 KiB, replay: 96 KiB}}
crc: {assumed: {span: packet, polynomial: 0x104C11DB7}}
control: {assumed: {size: 4 B, every: 8}}
replay: {assumed: {naks: true, timeout_margin: 500 ns, retry_limit: 32}}
