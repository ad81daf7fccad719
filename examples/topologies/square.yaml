# Four GPUs in a ring under one CPU, with explicit routing table entries for the two diagonals.
nodes:
  - {name: "gpu[0-3]", gpu: v100}
  - {name: cpu0, cpu: xeon-skylake}
links:
  - {between: ["gpu[0-3]", "gpu[1-3,0]"], protocol: nvlink2, count: 3}
  - {between: ["gpu[0-3]", cpu0], protocol: pcie3}
routing:
  table:
    - {at: gpu0, to: gpu2, via: gpu1}
    - {at: gpu2, to: gpu0, via: gpu3}
    - {at: gpu1, to: gpu3, via: gpu0}
    - {at: gpu3, to: gpu1, via: gpu2}
