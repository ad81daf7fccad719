group: amd-acceptance
origin: https://github.com/ROCm/system-acceptance-docs
series:
  - {gpu: mi300x, use: check, unit: GB/s, variant: triad,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 3948.06}}
  - {gpu: mi300x, use: fit, unit: TFLOP/s,
     run: {op: gemm, gpu: gpu0, dtype: fp32},
     figures: {4000x4000x4000: 97.1906}}
  - {machine: mi300x-8, gpus: 8, use: fit, unit: us,
     run: {op: all_reduce, launch: single-thread},
     figures: {8B: 34.13, 16B: 38.73, 32B: 39.48, 64B: 39.18, 128B: 39.36, 256B: 41.24, 512B: 44.23,
       1KiB: 45.84, 2KiB: 44.6, 4KiB: 45.01, 8KiB: 43.72, 32KiB: 44.39, 64KiB: 44.35, 128KiB: 47.47,
       512KiB: 57.96, 1MiB: 58.47, 2MiB: 59.86, 4MiB: 90.74, 8MiB: 110.8, 16MiB: 169.7,
       32MiB: 257.6, 64MiB: 428.1, 128MiB: 801.8, 256MiB: 1546.5, 512MiB: 3038.1, 1GiB: 6003.9,
       2GiB: 11938, 4GiB: 23849, 8GiB: 47488}}
  - {machine: mi300x-8, use: fit, unit: GB/s, variant: gpu0 to gpu1 by a kernel,
     run: {op: copy, from: gpu0, to: gpu1, engine: kernel},
     figures: {64MiB: 48.46}}
  - {machine: mi300x-8, use: fit, unit: GB/s, variant: gpu0 to gpu2 by a kernel,
     run: {op: copy, from: gpu0, to: gpu2, engine: kernel},
     figures: {64MiB: 48.73}}
  - {machine: mi300x-8, use: fit, unit: GB/s, variant: gpu0 to gpu7 by a kernel,
     run: {op: copy, from: gpu0, to: gpu7, engine: kernel},
     figures: {64MiB: 47.8}}
  - {machine: mi300x-8, use: check, unit: GB/s, variant: gpu0 and gpu1 by a kernel,
     run: [{op: copy, from: gpu0, to: gpu1, engine: kernel}, {op: copy, from: gpu1, to: gpu0, engine: kernel}],
     figures: {64MiB: 92.2}}
  - {machine: mi300x-8, use: check, unit: GB/s, variant: gpu0 and gpu2 by a kernel,
     run: [{op: copy, from: gpu0, to: gpu2, engine: kernel}, {op: copy, from: gpu2, to: gpu0, engine: kernel}],
     figures: {64MiB: 92.65}}
  - {machine: mi300x-8, use: check, unit: GB/s, variant: gpu0 to cpu0 by a kernel,
     run: {op: copy, from: gpu0, to: cpu0, engine: kernel},
     figures: {64MiB: 55.23}}
  - {machine: mi350x-8, gpus: 8, use: fit, unit: us,
     run: {op: all_reduce, launch: single-thread},
     figures: {8B: 58.63, 16B: 51.42, 32B: 50.95, 64B: 50.2, 128B: 51.04, 256B: 43.78, 512B: 43.37,
       1KiB: 42.68, 2KiB: 49.2, 4KiB: 50.88, 8KiB: 42.11, 16KiB: 49.84, 32KiB: 50.08, 64KiB: 50.03,
       128KiB: 53.33, 256KiB: 59.53, 512KiB: 61.08, 1MiB: 53.29, 2MiB: 60.75, 4MiB: 57.41,
       8MiB: 83.38, 16MiB: 140.4, 32MiB: 255.1, 128MiB: 694.2, 512MiB: 2591.9, 1GiB: 5185.9,
       4GiB: 20503, 8GiB: 41644}}
