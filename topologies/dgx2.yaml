name: dgx2
description: NVIDIA DGX-2, with two boards of 8 V100 and 6 NVSwitches
nodes:
  - {name: "gpu[0-15]", gpu: v100}
  - {name: "cpu[0-1]", cpu: xeon-skylake}
  - {name: "nvswitch[0-11]", switch: nvswitch1}
  - {name: "pcie[0-11]", switch: pcie}
links:
  source: "Li et al., Evaluating Modern GPU Interconnect, arXiv:1903.04611"
  published:
    - {between: ["gpu[0-7]", "nvswitch[0-5]"], pairing: all, protocol: nvlink2}
    - {between: ["gpu[8-15]", "nvswitch[6-11]"], pairing: all, protocol: nvlink2}
    - {between: ["nvswitch[0-5]", "nvswitch[6-11]"], protocol: nvlink2, count: 8}
    - {between: ["gpu[0-15]", "pcie[0-7]"], protocol: pcie3}
    - {between: ["pcie[0-7]", "pcie[8-11]"], protocol: pcie3}
    - {between: ["pcie[8-11]", "cpu[0-1]"], protocol: pcie3}
    - {between: [cpu0, cpu1], protocol: upi}
