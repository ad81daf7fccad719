group: alcf
origin: https://github.com/argonne-lcf/alcf-nccl-tests
series:
  - {machine: dgx-a100, nodes: 2, gpus: 8, use: fit, unit: us, variant: NCCL 2.22.3,
     run: {op: all_reduce},
     figures: {4B: 37.03, 16B: 35.47, 64B: 35.26, 256B: 35.9, 1KiB: 37.88, 4KiB: 42.66,
       16KiB: 44.26, 64KiB: 45.31, 256KiB: 69.86, 1MiB: 86.01, 4MiB: 124.2, 16MiB: 297.7,
       64MiB: 862.6, 128MiB: 1422.5, 256MiB: 2749, 512MiB: 5696.4, 1GiB: 11295}}
  - {machine: dgx-a100, nodes: 2, gpus: 8, use: check, unit: us, variant: NCCL 2.22.3,
     run: {op: all_gather},
     figures: {256B: 37.42, 1KiB: 34.96, 4KiB: 35.58, 16KiB: 38.58, 64KiB: 50.65, 256KiB: 77.85,
       1MiB: 77.1, 4MiB: 102.1, 16MiB: 165.2, 64MiB: 499.3, 128MiB: 775, 256MiB: 1463.9,
       512MiB: 2944.4, 1GiB: 5711.9}}
  - {machine: dgx-a100, nodes: 2, gpus: 8, use: check, unit: us, variant: NCCL 2.22.3,
     run: {op: all_to_all},
     figures: {64B: 59.53, 256B: 58.7, 1KiB: 58.27, 4KiB: 58.32, 16KiB: 60.89, 64KiB: 62.89,
       256KiB: 74.7, 1MiB: 126.9, 4MiB: 205.7, 16MiB: 516.2, 64MiB: 1695.5, 128MiB: 3230.7,
       256MiB: 6381.7, 512MiB: 12659, 1GiB: 25261}}
