group: aiconfigurator
origin: https://github.com/ai-dynamo/aiconfigurator
series:
  - {machine: gb200-nvl72, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 9.61, 4KiB: 9.75, 16KiB: 10.29, 64KiB: 10.46, 256KiB: 10.5, 1MiB: 12.94,
       4MiB: 23.89, 16MiB: 38.22, 64MiB: 95.16, 128MiB: 170.13, 256MiB: 321.49, 512MiB: 614.54}}
  - {machine: gb200-nvl72, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 9.9, 4KiB: 9.9, 16KiB: 10.98, 64KiB: 14.56, 256KiB: 17.3, 1MiB: 18.17,
       4MiB: 21.58, 16MiB: 49.97, 64MiB: 127.41, 128MiB: 224.98, 256MiB: 422.07, 512MiB: 807.6}}
  - {machine: gb200-nvl72, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 9.38, 4KiB: 9.64, 16KiB: 9.9, 64KiB: 10.36, 256KiB: 10.33, 1MiB: 12.5,
       4MiB: 22.52, 16MiB: 37.73, 64MiB: 99.39, 128MiB: 186.33, 256MiB: 349.15, 512MiB: 656.94}}
  - {machine: gb200-nvl72, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 10.87, 4KiB: 11.05, 16KiB: 11.61, 64KiB: 11.69, 256KiB: 11.8, 1MiB: 14.49,
       4MiB: 38.28, 16MiB: 53.88, 64MiB: 147.22, 128MiB: 269.93, 256MiB: 525.57, 512MiB: 1013.42}}
  - {machine: gb200-nvl72, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 11.75, 4KiB: 12.01, 16KiB: 12.71, 64KiB: 13.26, 256KiB: 13.52, 1MiB: 15.12,
       4MiB: 25.92, 16MiB: 59.15, 64MiB: 108.27, 128MiB: 195.27, 256MiB: 370.22, 512MiB: 714.45}}
  - {machine: gb200-nvl72, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 10.77, 4KiB: 10.82, 16KiB: 11.34, 64KiB: 13.27, 256KiB: 17.4, 1MiB: 17.85,
       4MiB: 23.09, 16MiB: 46.66, 64MiB: 124.92, 128MiB: 227.55, 256MiB: 428.01, 512MiB: 825.37}}
  - {machine: gb200-nvl72, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 11.82, 4KiB: 11.94, 16KiB: 12.54, 64KiB: 13.03, 256KiB: 13.32, 1MiB: 14.62,
       4MiB: 25.03, 16MiB: 55.55, 64MiB: 108.17, 128MiB: 199.92, 256MiB: 383.66, 512MiB: 733.3}}
  - {machine: gb200-nvl72, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 15.96, 4KiB: 16.12, 16KiB: 16.8, 64KiB: 17.2, 256KiB: 17.52, 1MiB: 19.66,
       4MiB: 36.49, 16MiB: 100.18, 64MiB: 182.38, 128MiB: 342.48, 256MiB: 662.85, 512MiB: 1282.15}}
  - {machine: dgx-a100, gpus: 2, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 9.08, 4KiB: 9.37, 16KiB: 11.43, 64KiB: 12.52, 256KiB: 13.57, 1MiB: 19.95,
       4MiB: 43.28, 16MiB: 93.44, 64MiB: 266.3, 128MiB: 496.4, 256MiB: 939, 512MiB: 1789.8}}
  - {machine: dgx-a100, gpus: 2, use: fit, unit: us, variant: NCCL 2.27.3,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 10.59, 4KiB: 11.09, 16KiB: 12.48, 64KiB: 13.91, 256KiB: 14.71, 1MiB: 22.79,
       4MiB: 38.19, 16MiB: 98.31, 64MiB: 243, 128MiB: 445.6, 256MiB: 844.5, 512MiB: 1635.3}}
  - {machine: dgx-a100, gpus: 2, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 9.04, 4KiB: 9.41, 16KiB: 11.23, 64KiB: 11.75, 256KiB: 13.02, 1MiB: 19.4,
       4MiB: 41.25, 16MiB: 82.27, 64MiB: 230.3, 128MiB: 433.7, 256MiB: 826, 512MiB: 1611.8}}
  - {machine: dgx-a100, gpus: 2, use: fit, unit: us, variant: NCCL 2.27.3,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 10.05, 4KiB: 10.22, 16KiB: 12.75, 64KiB: 12.97, 256KiB: 15.26, 1MiB: 40.84,
       4MiB: 55.78, 16MiB: 128.2, 64MiB: 391.5, 128MiB: 747.5, 256MiB: 1430.1, 512MiB: 2781.1}}
  - {machine: dgx-a100, gpus: 4, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 10.77, 4KiB: 11.02, 16KiB: 13.88, 64KiB: 15.38, 256KiB: 15.88, 1MiB: 22.53,
       4MiB: 60.7, 16MiB: 118.5, 64MiB: 325.4, 128MiB: 578.5, 256MiB: 1106.4, 512MiB: 2102}}
  - {machine: dgx-a100, gpus: 4, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 12.39, 4KiB: 12.4, 16KiB: 13.23, 64KiB: 14.51, 256KiB: 15.67, 1MiB: 25.2,
       4MiB: 41.44, 16MiB: 104.4, 64MiB: 312, 128MiB: 573.5, 256MiB: 1070.6, 512MiB: 2065.7}}
  - {machine: dgx-a100, gpus: 4, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 10.82, 4KiB: 11.21, 16KiB: 12.59, 64KiB: 13.87, 256KiB: 14.33, 1MiB: 21.08,
       4MiB: 56.68, 16MiB: 109.3, 64MiB: 303.3, 128MiB: 538.7, 256MiB: 1034.8, 512MiB: 1982.3}}
  - {machine: dgx-a100, gpus: 4, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 13.86, 4KiB: 14.3, 16KiB: 16.28, 64KiB: 17.8, 256KiB: 18.15, 1MiB: 29.78,
       4MiB: 68.76, 16MiB: 183.5, 64MiB: 544.3, 128MiB: 1000.5, 256MiB: 1926.6, 512MiB: 3716.3}}
  - {machine: dgx-a100, gpus: 8, use: fit, unit: us, variant: NCCL 2.27.3,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 14.98, 4KiB: 14.65, 16KiB: 15.83, 64KiB: 21.15, 256KiB: 20.99, 1MiB: 26.79,
       4MiB: 47.95, 16MiB: 135, 64MiB: 351.6, 128MiB: 660.3, 256MiB: 1216.8, 512MiB: 2288}}
  - {machine: dgx-a100, gpus: 8, use: fit, unit: us, variant: NCCL 2.27.3,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 12.83, 4KiB: 15.64, 16KiB: 12.57, 64KiB: 14.22, 256KiB: 18.4, 1MiB: 25.81,
       4MiB: 64.34, 16MiB: 114.3, 64MiB: 347.6, 128MiB: 640.5, 256MiB: 1197.9, 512MiB: 2313.5}}
  - {machine: dgx-a100, gpus: 8, use: check, unit: us, variant: NCCL 2.27.3,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 15.25, 4KiB: 14.65, 16KiB: 15.1, 64KiB: 18.04, 256KiB: 18.2, 1MiB: 23.43,
       4MiB: 52.03, 16MiB: 123.4, 64MiB: 327.2, 128MiB: 624, 256MiB: 1149.5, 512MiB: 2207.1}}
  - {machine: dgx-a100, gpus: 8, use: fit, unit: us, variant: NCCL 2.27.3,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 21.77, 4KiB: 21.43, 16KiB: 22.55, 64KiB: 28.06, 256KiB: 27.5, 1MiB: 38.85,
       4MiB: 77.31, 16MiB: 216.5, 64MiB: 595.3, 128MiB: 1169.1, 256MiB: 2182.5, 512MiB: 4225.9}}
  - {machine: dgx-b200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 8.84, 4KiB: 8.93, 16KiB: 9.8, 64KiB: 10.32, 256KiB: 10.17, 1MiB: 12.7,
       4MiB: 23.21, 16MiB: 37.47, 64MiB: 94.96, 128MiB: 169.57, 256MiB: 319.81, 512MiB: 612.3}}
  - {machine: dgx-b200, gpus: 2, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 9.17, 4KiB: 9.23, 16KiB: 10.3, 64KiB: 13.57, 256KiB: 16.84, 1MiB: 16.72,
       4MiB: 21.82, 16MiB: 49, 64MiB: 126.89, 128MiB: 224.55, 256MiB: 420.83, 512MiB: 810}}
  - {machine: dgx-b200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 8.91, 4KiB: 9.12, 16KiB: 9.89, 64KiB: 9.89, 256KiB: 9.84, 1MiB: 11.96,
       4MiB: 22.02, 16MiB: 37.75, 64MiB: 99.02, 128MiB: 185.13, 256MiB: 347.06, 512MiB: 651.03}}
  - {machine: dgx-b200, gpus: 2, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 10.17, 4KiB: 10.27, 16KiB: 11.04, 64KiB: 11.35, 256KiB: 11.3, 1MiB: 14.22,
       4MiB: 36.83, 16MiB: 53.36, 64MiB: 146.71, 128MiB: 270.61, 256MiB: 521.29, 512MiB: 1005.26}}
  - {machine: dgx-b200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 11.11, 4KiB: 11.33, 16KiB: 13.59, 64KiB: 14.37, 256KiB: 13.47, 1MiB: 14.9,
       4MiB: 25.25, 16MiB: 57.92, 64MiB: 108.05, 128MiB: 195.73, 256MiB: 367.33, 512MiB: 710.64}}
  - {machine: dgx-b200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 10.31, 4KiB: 10.24, 16KiB: 10.76, 64KiB: 12.77, 256KiB: 17.27, 1MiB: 17.74,
       4MiB: 24.18, 16MiB: 46.87, 64MiB: 124.79, 128MiB: 230.68, 256MiB: 427.1, 512MiB: 825.16}}
  - {machine: dgx-b200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 11.56, 4KiB: 13.25, 16KiB: 12, 64KiB: 12.59, 256KiB: 12.92, 1MiB: 14.16,
       4MiB: 24.42, 16MiB: 54.69, 64MiB: 107.51, 128MiB: 199.61, 256MiB: 380.53, 512MiB: 728.81}}
  - {machine: dgx-b200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 15.02, 4KiB: 15.51, 16KiB: 16.03, 64KiB: 16.76, 256KiB: 17.32, 1MiB: 19.03,
       4MiB: 35.83, 16MiB: 95.81, 64MiB: 181.81, 128MiB: 341.57, 256MiB: 659.08, 512MiB: 1270.83}}
  - {machine: dgx-b200, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 16.23, 4KiB: 18.6, 16KiB: 19.51, 64KiB: 19.5, 256KiB: 18.86, 1MiB: 18.66,
       4MiB: 29.23, 16MiB: 103.86, 64MiB: 137.52, 128MiB: 206.75, 256MiB: 393.1, 512MiB: 761.42}}
  - {machine: dgx-b200, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 10.67, 4KiB: 13.28, 16KiB: 12.66, 64KiB: 13.36, 256KiB: 17.46, 1MiB: 18.77,
       4MiB: 26.48, 16MiB: 50.09, 64MiB: 138.85, 128MiB: 236.59, 256MiB: 437.69, 512MiB: 834.17}}
  - {machine: dgx-b200, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 16.29, 4KiB: 16.44, 16KiB: 17.09, 64KiB: 19.94, 256KiB: 18.34, 1MiB: 20.37,
       4MiB: 27.21, 16MiB: 96.99, 64MiB: 136.24, 128MiB: 208.04, 256MiB: 396.03, 512MiB: 766.45}}
  - {machine: dgx-b200, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 25.19, 4KiB: 25.98, 16KiB: 26.55, 64KiB: 29.02, 256KiB: 28.32, 1MiB: 30.14,
       4MiB: 53.37, 16MiB: 99.07, 64MiB: 278.33, 128MiB: 398.37, 256MiB: 715.41, 512MiB: 1334.56}}
  - {machine: dgx-h100, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 5.24, 4KiB: 5.29, 16KiB: 6.24, 64KiB: 6.37, 256KiB: 7.64, 1MiB: 11.29,
       4MiB: 27.03, 16MiB: 56, 64MiB: 159.25, 128MiB: 292.52, 256MiB: 548.55, 512MiB: 1038.56}}
  - {machine: dgx-h100, gpus: 2, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 6.58, 4KiB: 6.55, 16KiB: 7.95, 64KiB: 11.96, 256KiB: 14.15, 1MiB: 14.85,
       4MiB: 21.16, 16MiB: 53.05, 64MiB: 139.8, 128MiB: 259.64, 256MiB: 494.74, 512MiB: 958.87}}
  - {machine: dgx-h100, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 5.14, 4KiB: 5.32, 16KiB: 5.95, 64KiB: 6.28, 256KiB: 7.35, 1MiB: 10.67,
       4MiB: 23.79, 16MiB: 53.18, 64MiB: 169.09, 128MiB: 311.52, 256MiB: 585.11, 512MiB: 1077.9}}
  - {machine: dgx-h100, gpus: 2, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 5.85, 4KiB: 6.46, 16KiB: 7.27, 64KiB: 7.29, 256KiB: 8.81, 1MiB: 14.74,
       4MiB: 33.1, 16MiB: 82.17, 64MiB: 254.57, 128MiB: 466.24, 256MiB: 881.29, 512MiB: 1686.44}}
  - {machine: dgx-h100, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 7.1, 4KiB: 7.37, 16KiB: 8.51, 64KiB: 8.97, 256KiB: 9.22, 1MiB: 13.58,
       4MiB: 36.98, 16MiB: 66.21, 64MiB: 195.13, 128MiB: 350.31, 256MiB: 660.74, 512MiB: 1267.46}}
  - {machine: dgx-h100, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 17.67, 4KiB: 7.61, 16KiB: 7.49, 64KiB: 9.57, 256KiB: 14.35, 1MiB: 15.56,
       4MiB: 24.83, 16MiB: 68.93, 64MiB: 192.34, 128MiB: 364.76, 256MiB: 702.29, 512MiB: 1397.04}}
  - {machine: dgx-h100, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 7.19, 4KiB: 7.27, 16KiB: 7.91, 64KiB: 8.17, 256KiB: 10.12, 1MiB: 11.57,
       4MiB: 32.88, 16MiB: 59.27, 64MiB: 194.62, 128MiB: 355.17, 256MiB: 678.44, 512MiB: 1299.82}}
  - {machine: dgx-h100, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 9.31, 4KiB: 9.77, 16KiB: 12.46, 64KiB: 11.27, 256KiB: 11.76, 1MiB: 18.12,
       4MiB: 42.16, 16MiB: 99.01, 64MiB: 330.44, 128MiB: 613.24, 256MiB: 1181.02, 512MiB: 2299.71}}
  - {machine: dgx-h100, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 10.4, 4KiB: 10.58, 16KiB: 11.16, 64KiB: 13.14, 256KiB: 13.6, 1MiB: 17.13,
       4MiB: 33.41, 16MiB: 68.86, 64MiB: 208.14, 128MiB: 392.82, 256MiB: 728.79, 512MiB: 1401.5}}
  - {machine: dgx-h100, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 8.13, 4KiB: 7.52, 16KiB: 15.85, 64KiB: 8.71, 256KiB: 12.93, 1MiB: 15.61,
       4MiB: 26.2, 16MiB: 75.66, 64MiB: 221.29, 128MiB: 402.42, 256MiB: 763.91, 512MiB: 1490.42}}
  - {machine: dgx-h100, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 10.34, 4KiB: 10.58, 16KiB: 10.93, 64KiB: 11.71, 256KiB: 12.17, 1MiB: 14.64,
       4MiB: 29.88, 16MiB: 69.67, 64MiB: 200.75, 128MiB: 382.18, 256MiB: 721.72, 512MiB: 1399.36}}
  - {machine: dgx-h100, gpus: 8, use: fit, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 15.6, 4KiB: 16.02, 16KiB: 18.98, 64KiB: 18.68, 256KiB: 19.15, 1MiB: 25.4,
       4MiB: 50.49, 16MiB: 121.91, 64MiB: 324.53, 128MiB: 578.74, 256MiB: 1092.1, 512MiB: 2111.06}}
  - {machine: dgx-h200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 5.08, 4KiB: 5.24, 16KiB: 6.11, 64KiB: 6.18, 256KiB: 7.38, 1MiB: 11.28,
       4MiB: 26.4, 16MiB: 54.11, 64MiB: 155.85, 128MiB: 288.49, 256MiB: 544.84, 512MiB: 1041.88}}
  - {machine: dgx-h200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 6.4, 4KiB: 6.85, 16KiB: 7.84, 64KiB: 11.48, 256KiB: 13.65, 1MiB: 13.52,
       4MiB: 19.82, 16MiB: 51.84, 64MiB: 137.21, 128MiB: 251.45, 256MiB: 470.26, 512MiB: 901.69}}
  - {machine: dgx-h200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 5.16, 4KiB: 5.34, 16KiB: 6.01, 64KiB: 6.29, 256KiB: 7.23, 1MiB: 10.42,
       4MiB: 23.38, 16MiB: 50.58, 64MiB: 163.93, 128MiB: 304.99, 256MiB: 581.67, 512MiB: 1083.49}}
  - {machine: dgx-h200, gpus: 2, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 6.01, 4KiB: 6.69, 16KiB: 7.27, 64KiB: 7.43, 256KiB: 8.69, 1MiB: 14.26,
       4MiB: 32.39, 16MiB: 76.2, 64MiB: 248.32, 128MiB: 463.01, 256MiB: 885.82, 512MiB: 1703.9}}
  - {machine: dgx-h200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 7.13, 4KiB: 7.28, 16KiB: 8.57, 64KiB: 8.78, 256KiB: 9.06, 1MiB: 13.52,
       4MiB: 35.94, 16MiB: 63.85, 64MiB: 188.37, 128MiB: 344.48, 256MiB: 660.33, 512MiB: 1271.68}}
  - {machine: dgx-h200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 6.64, 4KiB: 6.8, 16KiB: 7.59, 64KiB: 10.76, 256KiB: 15.03, 1MiB: 14.47,
       4MiB: 22.98, 16MiB: 64.78, 64MiB: 185.24, 128MiB: 341.93, 256MiB: 652.54, 512MiB: 1262.38}}
  - {machine: dgx-h200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 7.11, 4KiB: 7.37, 16KiB: 7.91, 64KiB: 8.15, 256KiB: 8.39, 1MiB: 11.68,
       4MiB: 32.83, 16MiB: 57.99, 64MiB: 188.68, 128MiB: 348.78, 256MiB: 668.69, 512MiB: 1294.13}}
  - {machine: dgx-h200, gpus: 4, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 11.45, 4KiB: 9.44, 16KiB: 10.87, 64KiB: 11.19, 256KiB: 11.74, 1MiB: 18.06,
       4MiB: 39.79, 16MiB: 98.77, 64MiB: 323.27, 128MiB: 612.22, 256MiB: 1180.42, 512MiB: 2311.17}}
  - {machine: dgx-h200, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_gather, launch: per-gpu},
     figures: {1KiB: 10.3, 4KiB: 10.56, 16KiB: 12.29, 64KiB: 13.13, 256KiB: 14.59, 1MiB: 16.96,
       4MiB: 41.31, 16MiB: 66.91, 64MiB: 206.28, 128MiB: 379.88, 256MiB: 725.88, 512MiB: 1394.97}}
  - {machine: dgx-h200, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_to_all, launch: per-gpu},
     figures: {1KiB: 7.39, 4KiB: 10.96, 16KiB: 7.32, 64KiB: 12.07, 256KiB: 14.09, 1MiB: 16.17,
       4MiB: 26.62, 16MiB: 73.44, 64MiB: 219.12, 128MiB: 403.88, 256MiB: 770.82, 512MiB: 1509.91}}
  - {machine: dgx-h200, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: reduce_scatter, launch: per-gpu},
     figures: {1KiB: 10.24, 4KiB: 10.77, 16KiB: 13.29, 64KiB: 13, 256KiB: 13.25, 1MiB: 14.41,
       4MiB: 30.43, 16MiB: 69.45, 64MiB: 198.83, 128MiB: 375.59, 256MiB: 716.34, 512MiB: 1393.35}}
  - {machine: dgx-h200, gpus: 8, use: check, unit: us, variant: NCCL 2.29.2,
     run: {op: all_reduce, launch: per-gpu},
     figures: {1KiB: 16.76, 4KiB: 16.04, 16KiB: 18.3, 64KiB: 19.89, 256KiB: 20.8, 1MiB: 26.14,
       4MiB: 51.37, 16MiB: 121.74, 64MiB: 319.63, 128MiB: 564.52, 256MiB: 1052.63, 512MiB: 2040.31}}
