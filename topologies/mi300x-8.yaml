name: mi300x-8
description: AMD Instinct platform with 8 MI300X in a full mesh
nodes:
  - {name: "gpu[0-7]", gpu: mi300x}
  - {name: "cpu[0-1]", cpu: epyc-genoa}
  - {name: "pcie[0-7]", switch: pcie}
  - {name: "nic[0-7]", nic: connectx7}
links:
  assumed:
    - {published: {among: "gpu[0-7]", protocol: xgmi3}, source: AMD CDNA 3 and 4 white papers}
    - {between: ["gpu[0-7]", "pcie[0-7]"], protocol: pcie5}
    - {between: ["nic[0-7]", "pcie[0-7]"], protocol: pcie5}
    - {between: ["pcie[0-7]", "cpu[0-1]"], protocol: pcie5}
    - {between: [cpu0, cpu1], protocol: infinity-socket, count: 4}
