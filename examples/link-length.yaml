# At what length does a link's bandwidth-delay product exceed its buffers? Propagation is 5 ns/m.
# For another link type, add: --set topology.links.0.protocol=nvlink4
name: Payload, credits and replay buffer against link length
scenario:
  topology: pair.yaml
  workload:
    - {op: write, from: gpu0, to: gpu1, warmup: 50 us, duration: 1 ms}
vary:
  workload.0.payload: [64 B, 256 B]
  topology.links.0.protocol.buffers.receive: [8 KiB, 32 KiB]
  topology.links.0.protocol.buffers.replay: [8 KiB, 32 KiB]
  topology.links.0.latency: {from: 25 ns, to: 3200 ns, points: 15, scale: log}
