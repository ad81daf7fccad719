name: ualink200
description: UALink 200G 1.0, one station of four lanes. The sizes of its packet headers are assumed
role: fabric
lanes: {published: 4, source: &spec "UALink 200G 1.0 specification, chapters 1 and 6"}
lane_rate: {published: 212.5 Gb/s, source: *spec}
# The specification's data-link flit is modelled as a frame. It fills a 680 B codeword and carries
# 628 B of transactions, in sectors of 4 B.
coding: {published: 628/680, source: *spec}
flit: {published: 4 B, source: *spec}
latency: {assumed: 30 ns}
ber: {assumed: 1e-6, source: usual for PAM4 before FEC}
fec:
  assumed:
    {symbol_bits: 10, symbols: 544, data_symbols: 514, correctable: 15, interleave: 4, latency: 40 ns}
  source: "RS(544,514) matches the published codeword size"
packet:
  assumed:
    request_header: 8 B
    write_header: 8 B
    response_header: 4 B
    byte_enables: 32 B
    max_payload: 256 B
    posted_writes: false
  source: compressed headers
buffers: {assumed: {receive: 64 KiB, replay: 64 KiB}}
crc: {published: {span: frame, frame: 628 B, polynomial: 0x104C11DB7}, source: *spec}
replay:
  naks: {published: true, source: *spec}
  timeout_margin: {published: 320 ns, source: *spec}
  retry_limit: {assumed: 32}
