name: frontier-mi250x
description: A node of OLCF Frontier, with 4 MI250X of two dies each
nodes:
  - {name: "gpu[0-7]", gpu: mi250x}
  - {name: cpu0, cpu: epyc-rome}
links:
  source: OLCF Frontier user guide
  published:
    - {between: ["gpu[0,2,4,6]", "gpu[1,3,5,7]"], protocol: xgmi2, count: 4}
    - {assumed: {between: ["gpu[0,2]", "gpu[6,4]"], protocol: xgmi2, count: 2}}
    - {assumed: {between: ["gpu[0,1,1,3,4,5]", "gpu[2,3,5,7,6,7]"], protocol: xgmi2}}
    - {between: ["gpu[0-7]", cpu0], protocol: xgmi2-host}
