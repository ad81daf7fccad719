group: superbench
origin: https://github.com/microsoft/superbenchmark
series:
  - {machine: dgx-a100, gpus: 8, use: fit, unit: us,
     run: {op: all_reduce, launch: single-thread},
     figures: {4B: 34.73, 8B: 34.66, 16B: 35, 32B: 35.6, 64B: 34.83, 128B: 34.53, 256B: 34.56,
       512B: 34.94, 1KiB: 36.07, 2KiB: 35.42, 4KiB: 35.92, 8KiB: 35.91, 16KiB: 36.18, 32KiB: 36.65,
       64KiB: 37.82, 128KiB: 41.19, 256KiB: 47.53, 512KiB: 60.32, 1MiB: 74.78, 2MiB: 93.48,
       4MiB: 112, 8MiB: 162, 16MiB: 226, 32MiB: 374.3, 64MiB: 584.5, 128MiB: 1162.2, 256MiB: 2112.2,
       512MiB: 4200.3, 1GiB: 8159.5, 2GiB: 16215, 4GiB: 32070, 8GiB: 63896}}
  - {machine: dgx-a100, gpus: 8, use: check, unit: us,
     run: {op: all_gather, launch: single-thread},
     figures: {32B: 35.03, 64B: 34.36, 128B: 33.94, 256B: 34.44, 512B: 34.84, 1KiB: 35.38,
       2KiB: 34.67, 4KiB: 34.62, 8KiB: 34.76, 16KiB: 34.8, 32KiB: 34.54, 64KiB: 36.34,
       128KiB: 40.18, 256KiB: 46.45, 512KiB: 58.48, 1MiB: 72.95, 2MiB: 77.28, 4MiB: 100.7,
       8MiB: 123.5, 16MiB: 167.7, 32MiB: 265.8, 64MiB: 379.7, 128MiB: 698.6, 256MiB: 1192.2,
       512MiB: 2304.1, 1GiB: 4413.4, 2GiB: 8658.8, 4GiB: 17016, 8GiB: 33646}}
  - {machine: dgx-a100, gpus: 8, use: check, unit: us,
     run: {op: reduce_scatter, launch: single-thread},
     figures: {32B: 35.06, 64B: 34.82, 128B: 34.38, 256B: 34.75, 512B: 34.71, 1KiB: 35.16,
       2KiB: 35.43, 4KiB: 35.49, 8KiB: 35.18, 16KiB: 35.27, 32KiB: 35, 64KiB: 36.78, 128KiB: 40.71,
       256KiB: 48.12, 512KiB: 59.81, 1MiB: 72.37, 2MiB: 80.64, 4MiB: 108.9, 8MiB: 147.3,
       16MiB: 152.4, 32MiB: 240.5, 64MiB: 356.1, 128MiB: 618.1, 256MiB: 1108.7, 512MiB: 2169,
       1GiB: 4203, 2GiB: 8356.9, 4GiB: 16400, 8GiB: 32464}}
  - {machine: dgx-a100, gpus: 8, use: fit, unit: us,
     run: {op: all_to_all, launch: single-thread},
     figures: {32B: 89, 64B: 86.83, 128B: 86.02, 256B: 87.2, 512B: 87.33, 1KiB: 88.17, 2KiB: 86.44,
       4KiB: 86.75, 8KiB: 88.78, 16KiB: 87.71, 32KiB: 86.26, 64KiB: 87.67, 128KiB: 87.35,
       256KiB: 87.02, 512KiB: 86.58, 1MiB: 87.42, 2MiB: 89.61, 4MiB: 96.44, 8MiB: 121.1,
       16MiB: 160.4, 32MiB: 237.5, 64MiB: 396.8, 128MiB: 633.6, 256MiB: 1189.1, 512MiB: 2236.6,
       1GiB: 4335.5, 2GiB: 8510.4, 4GiB: 16860, 8GiB: 33508}}
  - {machine: dgx-a100, gpus: 8, use: check, unit: us,
     run: {op: broadcast, launch: single-thread},
     figures: {4B: 33.96, 8B: 34.16, 16B: 34.47, 32B: 35.24, 64B: 35.12, 128B: 34.67, 256B: 34.23,
       512B: 34.26, 1KiB: 34.87, 2KiB: 34.9, 4KiB: 35.37, 8KiB: 34.95, 16KiB: 34.94, 32KiB: 35.03,
       64KiB: 36.04, 128KiB: 40.09, 256KiB: 46.58, 512KiB: 58.37, 1MiB: 76.02, 2MiB: 78.12,
       4MiB: 81.06, 8MiB: 97.2, 16MiB: 143.1, 32MiB: 223.4, 64MiB: 374.8, 128MiB: 672.2,
       256MiB: 1271.5, 512MiB: 2436.3, 1GiB: 4769.2, 2GiB: 9314.2, 4GiB: 18487, 8GiB: 36896}}
