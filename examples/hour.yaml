# One hour of a link that is saturated in both directions, at NVLink 1's published bit error rate.
topology: pair.yaml
errors: {ber: 1e-12}
workload:
  - {op: write, from: gpu0, to: gpu1, duration: 1 h}
  - {op: write, from: gpu1, to: gpu0, duration: 1 h}
