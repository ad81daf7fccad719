extend: dgx-h100
name: dgx-h200
description: NVIDIA DGX H200, a DGX H100 with 8 H200
nodes: {0: {gpu: h200}}
