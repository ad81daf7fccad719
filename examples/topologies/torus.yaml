# 64 H100 in a three-dimensional torus, which uses all 18 links of each.
generate: torus
dims: [4, 4, 4]
gpu: h100
protocol: nvlink4
count: 3
