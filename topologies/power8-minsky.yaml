name: power8-minsky
description: IBM S822LC for HPC, with two NVLink triangles of a POWER8 and 2 P100
nodes:
  - {name: "gpu[0-3]", gpu: p100}
  - {name: "cpu[0-1]", cpu: power8}
links:
  source: "github.com/open-mpi/hwloc, power8gpudistances.xml"
  published:
    - {among: [cpu0, gpu0, gpu1], protocol: nvlink1, count: 2}
    - {among: [cpu1, gpu2, gpu3], protocol: nvlink1, count: 2}
    - {between: ["gpu[0-3]", "cpu[0-1]"], protocol: pcie3, lanes: 8}
    - {between: [cpu0, cpu1], protocol: xbus-p8}
