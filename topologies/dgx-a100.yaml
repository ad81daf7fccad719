name: dgx-a100
description: NVIDIA DGX A100, with 8 A100 and 6 NVSwitches
nodes:
  - {name: "gpu[0-7]", gpu: a100}
  - {name: "cpu[0-1]", cpu: epyc-rome}
  - {name: "nvswitch[0-5]", switch: nvswitch2}
  - {name: "pcie[0-3]", switch: pcie}
  - {name: "nic[0-7]", nic: connectx6}
links:
  source: NVIDIA Fabric Manager user guide; DGX A100 system architecture white paper
  published:
    - {between: ["gpu[0-7]", "nvswitch[0-5]"], pairing: all, protocol: nvlink3, count: 2}
    - {between: ["gpu[0-7]", "pcie[0-3]"], protocol: pcie4}
    - {between: ["nic[0-7]", "pcie[0-3]"], protocol: pcie4}
    - {assumed: {between: ["pcie[0-3]", "cpu[0-1]"], protocol: pcie4}}
    - {assumed: {between: [cpu0, cpu1], protocol: infinity-socket, count: 4}}
