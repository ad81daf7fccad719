group: deepbench
origin: https://github.com/baidu-research/DeepBench
series:
  - {gpu: p100, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: fp32},
     figures: {512x16x512: 0.599, 1024x700x512: 5.206, 1024x8x500000: 0.753, 1024x48000x1530: 8.961,
       7680x48000x2560: 9.123}}
