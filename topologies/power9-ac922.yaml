name: power9-ac922
description: IBM AC922, with two NVLink triangles of a POWER9 and 2 V100
nodes:
  - {name: "gpu[0-3]", gpu: v100}
  - {name: "cpu[0-1]", cpu: power9}
links:
  source: the published 6-GPU model, with each GPU's six links shared between two neighbours
  assumed:
    - {among: [cpu0, gpu0, gpu1], protocol: nvlink2, count: 3}
    - {among: [cpu1, gpu2, gpu3], protocol: nvlink2, count: 3}
    - {between: ["gpu[0-3]", "cpu[0-1]"], protocol: pcie3, lanes: 2}
    - {between: [cpu0, cpu1], protocol: xbus-p9}
