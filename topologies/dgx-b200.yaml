name: dgx-b200
description: NVIDIA DGX B200, with 8 B200 and 2 NVSwitches
nodes:
  - {name: "gpu[0-7]", gpu: b200}
  - {name: "cpu[0-1]", cpu: xeon-sapphire-rapids}
  - {name: "nvswitch[0-1]", switch: nvswitch4}
  - {name: "pcie[0-7]", switch: pcie}
  - {name: "nic[0-7]", nic: connectx7}
links:
  assumed:
    - published: {between: ["gpu[0-7]", "nvswitch[0-1]"], pairing: all, protocol: nvlink5, count: 9}
      source: NVIDIA Fabric Manager user guide
    - {between: ["gpu[0-7]", "pcie[0-7]"], protocol: pcie5}
    - {between: ["nic[0-7]", "pcie[0-7]"], protocol: pcie5}
    - {between: ["pcie[0-7]", "cpu[0-1]"], protocol: pcie5}
    - {between: [cpu0, cpu1], protocol: {extend: upi, lane_rate: 16 Gb/s}, count: 4}
