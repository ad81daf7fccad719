name: dgx1-v100
description: NVIDIA DGX-1 with 8 V100 in a hybrid cube mesh, one of whose two rings is doubled
nodes:
  - {name: "gpu[0-7]", gpu: v100}
  - {name: "cpu[0-1]", cpu: xeon-broadwell}
  - {name: "pcie[0-3]", switch: pcie}
  - {name: "nic[0-3]", nic: connectx4}
links:
  source: NVIDIA DGX-1 with Tesla V100 system architecture white paper
  published:
    - {between: ["gpu[0,1,2,4,5,6]", "gpu[3,2,3,7,6,7]"], protocol: nvlink2, count: 2}
    - {between: ["gpu[0,0,1,4,4,5]", "gpu[1,2,3,5,6,7]"], protocol: nvlink2}
    - {between: ["gpu[0-1]", "gpu[4-5]"], protocol: nvlink2, count: 2}
    - {between: ["gpu[2-3]", "gpu[6-7]"], protocol: nvlink2}
    - {between: ["gpu[0-7]", "pcie[0-3]"], protocol: pcie3}
    - {between: ["nic[0-3]", "pcie[0-3]"], protocol: pcie3}
    - {between: ["pcie[0-3]", "cpu[0-1]"], protocol: pcie3}
    - {between: [cpu0, cpu1], protocol: qpi}
