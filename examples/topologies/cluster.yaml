# 16,384 GPUs: 2,048 DGX H100 on a non-blocking, rail-optimised InfiniBand Clos network.
generate: cluster
node: dgx-h100
nodes: 2048
network: rail
