# Imported from nvidia-smi topo -m, with these assumptions:
# - An NV cell hides the PCIe path, so two GPUs share a PCIe switch only where another device's row
#   shows it. NVLinks to a CPU do not appear in the matrix.
# - The GPU model is from --gpu, and has the links of v100.
# - The NVLinks are taken to be direct: a row adds up to 5 links, and the GPU has 6 ports.
# - The CPU and NIC models are stand-ins. Each NUMA node that the file sets apart is a CPU, and PCIe
#   that it does not rate is generation 3, x16.
nodes:
  - {name: "gpu[0-3]", gpu: v100}
  - {name: "cpu[0-1]", cpu: xeon-skylake}
  - {name: pcie0, switch: pcie}
  - {name: nic0, nic: connectx4}
links:
  - {between: [gpu0, gpu1], protocol: nvlink2}
  - {between: [gpu2, gpu3], protocol: nvlink2}
  - {between: [gpu0, "gpu[2-3]"], protocol: nvlink2, count: 2}
  - {between: [gpu1, "gpu[2-3]"], protocol: nvlink2, count: 2}
  - {between: ["gpu[2-3]", cpu1], protocol: pcie3}
  - {between: ["gpu[0-1]", pcie0], protocol: pcie3}
  - {between: [pcie0, cpu0], protocol: pcie3}
  - {between: [nic0, pcie0], protocol: pcie3}
  - {among: "cpu[0-1]", protocol: upi}
