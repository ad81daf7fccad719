# 1,000 points: read goodput by payload size, link latency and bit error rate.
name: Read efficiency
scenario:
  topology: pair.yaml
  workload:
    - {op: read, from: gpu0, to: gpu1, size: 1 MiB}
vary:
  workload.0.payload: [16 B, 32 B, 64 B, 128 B, 256 B]
  topology.links.0.latency: {from: 10 ns, to: 100 ns, step: 10 ns}
  errors.ber: {from: 1e-12, to: 1e-5, points: 20, scale: log}
