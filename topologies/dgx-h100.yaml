name: dgx-h100
description: NVIDIA DGX H100, with 8 H100 and 4 NVSwitches
nodes:
  - {name: "gpu[0-7]", gpu: h100}
  - {name: "cpu[0-1]", cpu: xeon-sapphire-rapids}
  - {name: "nvswitch[0-3]", switch: nvswitch3}
  - {name: "pcie[0-7]", switch: pcie}
  - {name: "nic[0-7]", nic: connectx7}
links:
  source: NVIDIA Fabric Manager user guide; which switches have the 5 links is assumed
  published:
    - {between: ["gpu[0-7]", "nvswitch[0,3]"], pairing: all, protocol: nvlink4, count: 4}
    - {between: ["gpu[0-7]", "nvswitch[1,2]"], pairing: all, protocol: nvlink4, count: 5}
    - {assumed: {between: ["gpu[0-7]", "pcie[0-7]"], protocol: pcie5}}
    - {assumed: {between: ["nic[0-7]", "pcie[0-7]"], protocol: pcie5}}
    - {assumed: {between: ["pcie[0-7]", "cpu[0-1]"], protocol: pcie5}}
    - {assumed: {between: [cpu0, cpu1], protocol: {extend: upi, lane_rate: 16 Gb/s}, count: 4}}
