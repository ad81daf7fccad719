name: dgx1-p100
description: NVIDIA DGX-1 with 8 P100 in a hybrid cube mesh
nodes:
  - {name: "gpu[0-7]", gpu: p100}
  - {name: "cpu[0-1]", cpu: xeon-broadwell}
  - {name: "pcie[0-3]", switch: pcie}
  - {name: "nic[0-3]", nic: connectx4}
links:
  source: NVIDIA DGX-1 system architecture white paper
  published:
    - {among: "gpu[0-3]", protocol: nvlink1}
    - {among: "gpu[4-7]", protocol: nvlink1}
    - {between: ["gpu[0-3]", "gpu[4-7]"], protocol: nvlink1}
    - {between: ["gpu[0-7]", "pcie[0-3]"], protocol: pcie3}
    - {between: ["nic[0-3]", "pcie[0-3]"], protocol: pcie3}
    - {between: ["pcie[0-3]", "cpu[0-1]"], protocol: pcie3}
    - {between: [cpu0, cpu1], protocol: qpi}
