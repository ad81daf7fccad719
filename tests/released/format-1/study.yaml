name: Released sweep
scenario: scenario.yaml
seeds: 2
vary:
  workload.0.payload: [32 B, 256 B]
  errors.ber: [1e-12, 1e-6, 1e-2]
