group: azure
origin: https://github.com/Azure/AI-benchmarking-guide
series:
  - {gpu: a100, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: fp16},
     figures: {1024x1024x1024: 119.4, 2048x2048x2048: 221.8, 16384x16384x16384: 256.5}}
  - {gpu: a100, use: check, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: fp16},
     figures: {4096x4096x4096: 228, 8192x8192x8192: 253.7}}
  - {gpu: h100, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: fp8},
     figures: {8192x8192x8192: 1290.1}}
