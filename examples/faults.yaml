# Fault injection on a DGX-1 link: a higher BER, then half width, then failure. The read is rerouted.
topology: dgx1-p100
faults:
  - {at: 0.5 ms, link: [gpu0, gpu1], action: set_errors, bursts: {rate: 1e-6, bits: 20}, lane: 3}
  - {at: 1 ms, link: [gpu0, gpu1], action: set_lanes, lanes: 4, outage: 50 us}
  - {at: 2 ms, link: [gpu0, gpu1], action: fail}
workload:
  - {op: read, from: gpu0, to: gpu1, size: 64 MiB}
