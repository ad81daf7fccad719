name: nvlink4
description: NVLink 4, as on the H100 and H200. Its packet format is not public; NVLink 1's is assumed
role: fabric
lanes: {published: 2, source: NVIDIA H100 white paper}
lane_rate: {published: 106.25 Gb/s, source: "nvidia-smi nvlink, in github.com/stas00/ml-engineering"}
coding: {published: 16/17, source: the nominal 25 GB/s over the wire rate}
flit: {assumed: 16 B, source: &first "as NVLink 1"}
latency: {assumed: 30 ns}
ber: {assumed: 1e-6, source: usual for PAM4 before FEC}
fec:
  assumed:
    {symbol_bits: 10, symbols: 544, data_symbols: 514, correctable: 15, interleave: 1, latency: 40 ns}
  source: "RS(544,514) with 256b/257b coding gives exactly 16/17"
packet:
  request_header: {assumed: 16 B, source: *first}
  write_header: {assumed: 16 B, source: *first}
  response_header: {assumed: 16 B, source: *first}
  address_extension: {assumed: 16 B, source: *first}
  byte_enables: {assumed: 16 B, source: *first}
  byte_enable_max_payload: {assumed: 128 B, source: *first}
  max_payload: {assumed: 256 B, source: *first}
  posted_writes: {published: false, source: NVIDIA A100 white paper}
buffers: {assumed: {receive: 16 KiB, replay: 16 KiB}}
crc: {assumed: {span: next-header, polynomial: 0x372313B}, source: *first}
replay: {assumed: {naks: false, timeout_margin: 50 ns, retry_limit: 32}, source: *first}
software:
  copy:
    write: {fitted: 0.914, source: "H100 and H200 peer copies, github.com/stas00/ml-engineering"}
