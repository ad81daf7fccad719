name: gb200-nvl72
description: NVIDIA GB200 NVL72, a rack of 18 trays of 2 Grace and 4 GPUs, and 18 NVSwitches
nodes:
  - {name: "gpu[0-71]", gpu: gb200}
  - {name: "cpu[0-35]", cpu: grace}
  - {name: "nvswitch[0-17]", switch: nvswitch4}
  - {name: "nic[0-71]", nic: connectx7}
links:
  source: NVIDIA DGX GB200 user guide
  published:
    - {between: ["gpu[0-71]", "nvswitch[0-17]"], pairing: all, protocol: nvlink5}
    - {between: ["gpu[0-71]", "cpu[0-35]"], protocol: nvlink-c2c, count: 10}
    - {assumed: {between: ["nic[0-71]", "cpu[0-35]"], protocol: pcie5}}
    - assumed:
        between:
          - "cpu[0,2,4,6,8,10,12,14,16,18,20,22,24,26,28,30,32,34]"
          - "cpu[1,3,5,7,9,11,13,15,17,19,21,23,25,27,29,31,33,35]"
        protocol: nvlink-c2c
        count: 7
      source: a stand-in, of about 300 GB/s each way, for the coherent link between a tray's two CPUs
