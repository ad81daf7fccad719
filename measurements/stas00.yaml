group: stas00
origin: https://github.com/stas00/ml-engineering
series:
  - {machine: gb200-nvl72, use: fit, unit: GB/s, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {1GiB: 746.74}}
  - {machine: gb200-nvl72, use: check, unit: GB/s, variant: gpu0 to gpu2,
     run: {op: copy, from: gpu0, to: gpu2},
     figures: {1GiB: 746.56}}
  - {machine: gb200-nvl72, use: check, unit: GB/s, variant: gpu0 to gpu3,
     run: {op: copy, from: gpu0, to: gpu3},
     figures: {1GiB: 748.08}}
  - {gpu: a100, use: check, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {1024x10240x5120: 271.2}}
  - {gpu: b200, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {1792x16128x3072: 1745}}
  - {gpu: gb200, use: check, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {4096x9728x2048: 1822}}
  - {gpu: h100, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {2048x2048x13312: 794.5}}
  - {gpu: mi300x, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {10240x15360x8192: 668.4}}
  - {gpu: mi355x, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: bf16},
     figures: {12288x8192x8192: 1565}}
  - {machine: dgx-a100, gpus: 8, use: check, unit: busbw,
     run: {op: all_reduce},
     figures: {16GiB: 234.89}}
  - {machine: dgx-a100, use: fit, unit: GB/s, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {1GiB: 274.55}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu2,
     run: {op: copy, from: gpu0, to: gpu2},
     figures: {1GiB: 275.92}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu3,
     run: {op: copy, from: gpu0, to: gpu3},
     figures: {1GiB: 272.02}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu4,
     run: {op: copy, from: gpu0, to: gpu4},
     figures: {1GiB: 275.35}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu5,
     run: {op: copy, from: gpu0, to: gpu5},
     figures: {1GiB: 275.28}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu6,
     run: {op: copy, from: gpu0, to: gpu6},
     figures: {1GiB: 273.62}}
  - {machine: dgx-a100, use: check, unit: GB/s, variant: gpu0 to gpu7,
     run: {op: copy, from: gpu0, to: gpu7},
     figures: {1GiB: 273.2}}
  - {machine: dgx-b200, gpus: 8, use: check, unit: busbw, variant: NCCL 2.27.7,
     run: {op: all_reduce},
     figures: {32KiB: 1.2, 64KiB: 2.17, 128KiB: 4.86, 256KiB: 9.54, 512KiB: 18.71, 1MiB: 36.06,
       2MiB: 63.09, 4MiB: 76.48, 8MiB: 126.49, 16MiB: 254.96, 32MiB: 325.97, 64MiB: 400.6,
       128MiB: 568.38, 256MiB: 646.11, 512MiB: 688.99, 1GiB: 723.34, 2GiB: 734.97, 4GiB: 740.64,
       8GiB: 839.07, 16GiB: 845.67}}
  - {machine: dgx-h100, use: fit, unit: GB/s, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {1GiB: 364.13}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu2,
     run: {op: copy, from: gpu0, to: gpu2},
     figures: {1GiB: 375.99}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu3,
     run: {op: copy, from: gpu0, to: gpu3},
     figures: {1GiB: 378.03}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu4,
     run: {op: copy, from: gpu0, to: gpu4},
     figures: {1GiB: 376.77}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu5,
     run: {op: copy, from: gpu0, to: gpu5},
     figures: {1GiB: 376.71}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu6,
     run: {op: copy, from: gpu0, to: gpu6},
     figures: {1GiB: 374.85}}
  - {machine: dgx-h100, use: check, unit: GB/s, variant: gpu0 to gpu7,
     run: {op: copy, from: gpu0, to: gpu7},
     figures: {1GiB: 375.66}}
  - {machine: dgx-h200, gpus: 8, use: check, unit: busbw,
     run: {op: all_reduce},
     figures: {32KiB: 1.44, 64KiB: 2.93, 128KiB: 5.73, 256KiB: 11.74, 512KiB: 23.94, 1MiB: 39.93,
       2MiB: 64.53, 4MiB: 107.16, 8MiB: 155.53, 16MiB: 219.89, 32MiB: 275.84, 64MiB: 346.51,
       128MiB: 401.93, 256MiB: 436.15, 512MiB: 450.29, 1GiB: 463.58, 2GiB: 469.17, 4GiB: 473.1,
       8GiB: 477.45, 16GiB: 482.26}}
  # At 8 GiB the source gives 363 to 366.
  - {machine: dgx-h200, gpus: 8, use: fit, unit: busbw, variant: ring,
     run: {op: all_reduce, algorithm: ring},
     figures: {8GiB: 364.5, 16GiB: 367.61}}
  - {machine: dgx-h200, gpus: 5, use: check, unit: busbw, variant: nvls,
     run: {op: all_reduce, algorithm: nvls},
     figures: {8GiB: 414}}
  - {machine: dgx-h200, gpus: 6, use: check, unit: busbw, variant: nvls,
     run: {op: all_reduce, algorithm: nvls},
     figures: {8GiB: 436}}
  - {machine: dgx-h200, gpus: 7, use: check, unit: busbw, variant: nvls,
     run: {op: all_reduce, algorithm: nvls},
     figures: {8GiB: 460}}
  - {machine: dgx-h200, gpus: 8, use: fit, unit: busbw, variant: nvls,
     run: {op: all_reduce, algorithm: nvls},
     figures: {8GiB: 473}}
  - {machine: dgx-b200, gpus: 8, use: fit, unit: busbw, variant: ring,
     run: {op: all_reduce, algorithm: ring},
     figures: {8GiB: 682}}
  - {machine: dgx-b200, gpus: 8, use: fit, unit: busbw, variant: nvls,
     run: {op: all_reduce, algorithm: nvls},
     figures: {8GiB: 838}}
  - {machine: dgx-h200, use: fit, unit: GB/s, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {1GiB: 396.4}}
  - {machine: dgx-h200, use: check, unit: GB/s, variant: gpu0 and gpu1,
     run: [{op: copy, from: gpu0, to: gpu1}, {op: copy, from: gpu1, to: gpu0}],
     figures: {1GiB: 783.73}}
  - {machine: dgx-h200, use: fit, unit: GB/s, variant: cpu0 to gpu0,
     run: {op: copy, from: cpu0, to: gpu0},
     figures: {1GiB: 55.43}}
  - {machine: dgx-h200, use: fit, unit: GB/s, variant: gpu0 to cpu0,
     run: {op: copy, from: gpu0, to: cpu0},
     figures: {1GiB: 55.06}}
