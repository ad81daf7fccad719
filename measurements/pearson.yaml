group: pearson
origin: https://github.com/cwpearson/frontier-gpu-bandwidth and https://github.com/cwpearson/ms-thesis
series:
  - {machine: dgx1-p100, use: fit, unit: us, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {256B: 9.883, 1KiB: 9.843, 4KiB: 9.835, 16KiB: 10.237, 64KiB: 17.388, 256KiB: 23.661,
       1MiB: 66.167, 4MiB: 244.232, 16MiB: 922.191, 64MiB: 3648.03, 128MiB: 7275.66,
       256MiB: 14533.8, 512MiB: 29052.2, 1GiB: 58087.6, 2GiB: 116157}}
  - {machine: dgx1-p100, use: check, unit: us, variant: gpu0 to gpu4,
     run: {op: copy, from: gpu0, to: gpu4},
     figures: {256B: 10.272, 1KiB: 10.229, 4KiB: 10.727, 16KiB: 10.609, 64KiB: 17.572,
       256KiB: 24.462, 1MiB: 66.353, 4MiB: 245.717, 16MiB: 922.922, 64MiB: 3648.08, 256MiB: 14535.5,
       1GiB: 58095.8}}
  - {machine: dgx1-p100, use: fit, unit: us, variant: cpu0 to gpu0,
     run: {op: copy, from: cpu0, to: gpu0},
     figures: {256B: 10.913, 1KiB: 10.983, 4KiB: 11.323, 16KiB: 12.257, 64KiB: 16.587,
       256KiB: 34.381, 1MiB: 105.819, 4MiB: 393.428, 16MiB: 1529.84, 64MiB: 6076.36,
       128MiB: 12136.2, 256MiB: 24292.3, 512MiB: 48571.8, 1GiB: 97175, 2GiB: 194144, 4GiB: 388856,
       8GiB: 777035}}
  - {machine: dgx1-p100, use: check, unit: us, variant: cpu1 to gpu0,
     run: {op: copy, from: cpu1, to: gpu0},
     figures: {256B: 11.731, 1KiB: 11.72, 4KiB: 12.021, 16KiB: 13.138, 64KiB: 17.343,
       256KiB: 35.073, 1MiB: 106.672, 4MiB: 402.259, 16MiB: 1530.48, 64MiB: 6072.86, 256MiB: 24249,
       1GiB: 96935.9, 4GiB: 387830}}
  - {machine: dgx1-p100, use: fit, unit: us, variant: gpu0 to cpu0,
     run: {op: copy, from: gpu0, to: cpu0},
     figures: {256B: 10.296, 1KiB: 10.3, 4KiB: 10.337, 16KiB: 11.329, 64KiB: 15.189, 256KiB: 30.995,
       1MiB: 94.634, 4MiB: 351.458, 16MiB: 1364.22, 64MiB: 5413.79, 128MiB: 10813.4,
       256MiB: 21612.2, 512MiB: 43208.5, 1GiB: 86402.8, 2GiB: 172783, 4GiB: 345556, 8GiB: 691175}}
  - {machine: dgx1-p100, use: check, unit: us, variant: gpu0 to cpu1,
     run: {op: copy, from: gpu0, to: cpu1},
     figures: {256B: 10.602, 1KiB: 10.627, 4KiB: 10.706, 16KiB: 11.748, 64KiB: 15.55,
       256KiB: 31.493, 1MiB: 94.715, 4MiB: 351.775, 16MiB: 1364.49, 64MiB: 5413.7, 256MiB: 21610.9,
       1GiB: 86388.7, 4GiB: 345528}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {256B: 12.079, 1KiB: 12.169, 4KiB: 12.403, 16KiB: 12.829, 64KiB: 13.693,
       256KiB: 19.263, 1MiB: 32.058, 4MiB: 93.936, 16MiB: 341.286, 64MiB: 1330.14, 256MiB: 5284.46,
       1GiB: 21104.7}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu1 by a kernel,
     run: {op: copy, from: gpu0, to: gpu1, engine: kernel},
     figures: {4KiB: 12.278, 16KiB: 12.269, 64KiB: 12.302, 256KiB: 12.535, 1MiB: 19.285,
       4MiB: 36.779, 16MiB: 120.492, 64MiB: 448.579, 256MiB: 1768.6, 1GiB: 7059.81}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu2,
     run: {op: copy, from: gpu0, to: gpu2},
     figures: {256B: 12.692, 1KiB: 12.772, 4KiB: 13.097, 16KiB: 13.576, 64KiB: 14.88, 256KiB: 21.64,
       1MiB: 41.317, 4MiB: 126.279, 16MiB: 466.987, 64MiB: 1828.7, 256MiB: 7274.22, 1GiB: 29057.3}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu2 by a kernel,
     run: {op: copy, from: gpu0, to: gpu2, engine: kernel},
     figures: {4KiB: 12.293, 16KiB: 12.29, 64KiB: 12.304, 256KiB: 18.93, 1MiB: 38.671,
       4MiB: 113.721, 16MiB: 434.357, 64MiB: 1725.41, 256MiB: 6903.69, 1GiB: 27647.5}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu6,
     run: {op: copy, from: gpu0, to: gpu6},
     figures: {256B: 12.606, 1KiB: 12.717, 4KiB: 13.014, 16KiB: 13.442, 64KiB: 14.236,
       256KiB: 21.603, 1MiB: 33.689, 4MiB: 95.576, 16MiB: 342.69, 64MiB: 1330.08, 256MiB: 5280.31,
       1GiB: 21077.8}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to gpu6 by a kernel,
     run: {op: copy, from: gpu0, to: gpu6, engine: kernel},
     figures: {4KiB: 12.258, 16KiB: 12.261, 64KiB: 12.271, 256KiB: 15.658, 1MiB: 25.61,
       4MiB: 61.802, 16MiB: 222.505, 64MiB: 872.429, 256MiB: 3477.2, 1GiB: 13912.8}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: cpu0 to gpu0,
     run: {op: copy, from: cpu0, to: gpu0},
     figures: {256B: 12.807, 1KiB: 12.821, 4KiB: 12.938, 16KiB: 13.444, 64KiB: 16.456,
       256KiB: 23.068, 1MiB: 54.874, 4MiB: 181.33, 16MiB: 681.808, 64MiB: 2401.57, 256MiB: 9527.89,
       1GiB: 37990.6}}
  - {machine: frontier-mi250x, use: fit, unit: us, variant: gpu0 to cpu0,
     run: {op: copy, from: gpu0, to: cpu0},
     figures: {256B: 13.044, 1KiB: 13.093, 4KiB: 13.469, 16KiB: 13.933, 64KiB: 16.245,
       256KiB: 23.716, 1MiB: 55.151, 4MiB: 183.853, 16MiB: 684.243, 64MiB: 2682.43, 256MiB: 10677.4,
       1GiB: 42656.1}}
  - {machine: power8-minsky, use: fit, unit: us, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {256B: 12.658, 1KiB: 12.674, 4KiB: 12.651, 16KiB: 12.646, 64KiB: 12.671,
       256KiB: 22.675, 1MiB: 41.102, 4MiB: 133.288, 16MiB: 483.793, 64MiB: 1902.79, 128MiB: 3792.41,
       256MiB: 7579.94, 512MiB: 15137.6, 1GiB: 30263.4, 2GiB: 60516.8}}
  - {machine: power8-minsky, use: check, unit: us, variant: cpu0 to gpu0,
     run: {op: copy, from: cpu0, to: gpu0},
     figures: {256B: 11.797, 1KiB: 11.845, 4KiB: 11.957, 16KiB: 13.258, 64KiB: 13.163,
       256KiB: 18.787, 1MiB: 43.738, 4MiB: 139.033, 16MiB: 535.957, 64MiB: 2120.01, 128MiB: 4202.85,
       256MiB: 8409.15, 512MiB: 16809.8, 1GiB: 33617.1, 2GiB: 67196.1, 4GiB: 134404, 8GiB: 269850}}
  - {machine: power8-minsky, use: fit, unit: us, variant: cpu1 to gpu0,
     run: {op: copy, from: cpu1, to: gpu0},
     figures: {256B: 11.688, 1KiB: 11.625, 4KiB: 11.859, 16KiB: 12.705, 64KiB: 13.312,
       256KiB: 20.057, 1MiB: 46.854, 4MiB: 154.129, 16MiB: 570.908, 64MiB: 2238.66, 256MiB: 9071.45,
       1GiB: 36401.7, 4GiB: 145651}}
  - {machine: power8-minsky, use: check, unit: us, variant: gpu0 to cpu0,
     run: {op: copy, from: gpu0, to: cpu0},
     figures: {256B: 10.948, 1KiB: 10.994, 4KiB: 10.965, 16KiB: 10.988, 64KiB: 12.35,
       256KiB: 18.129, 1MiB: 41.405, 4MiB: 135.746, 16MiB: 507.324, 64MiB: 1994.91, 128MiB: 3975.27,
       256MiB: 7953.63, 512MiB: 15902.4, 1GiB: 31727, 2GiB: 63396.2, 4GiB: 126987, 8GiB: 255743}}
  - {machine: power8-minsky, use: fit, unit: us, variant: gpu0 to cpu1,
     run: {op: copy, from: gpu0, to: cpu1},
     figures: {256B: 10.944, 1KiB: 10.959, 4KiB: 10.881, 16KiB: 11.101, 64KiB: 13.307,
       256KiB: 22.464, 1MiB: 58.728, 4MiB: 204.574, 16MiB: 779.947, 64MiB: 3080.65, 256MiB: 12283.6,
       1GiB: 49093, 4GiB: 196328}}
  - {machine: power9-ac922, use: check, unit: us, variant: gpu0 to gpu1,
     run: {op: copy, from: gpu0, to: gpu1},
     figures: {256B: 19.627, 1KiB: 17.92, 4KiB: 16.73, 16KiB: 16.736, 64KiB: 16.839, 256KiB: 17.151,
       1MiB: 27.483, 4MiB: 78.353, 16MiB: 252.847, 64MiB: 969.751, 128MiB: 1922.24, 256MiB: 3819.61,
       512MiB: 7626.43, 1GiB: 15228.7, 2GiB: 30441.6}}
  - {machine: power9-ac922, use: fit, unit: us, variant: gpu0 to gpu2,
     run: {op: copy, from: gpu0, to: gpu2},
     figures: {256B: 18.254, 1KiB: 18.181, 4KiB: 18.142, 16KiB: 18.282, 64KiB: 18.265,
       256KiB: 28.892, 1MiB: 49.446, 4MiB: 144.66, 16MiB: 532.644, 64MiB: 2044.77, 256MiB: 8096.95,
       1GiB: 32150.4}}
  - {machine: power9-ac922, use: check, unit: us, variant: cpu0 to gpu0,
     run: {op: copy, from: cpu0, to: gpu0},
     figures: {256B: 16.34, 1KiB: 16.357, 4KiB: 16.466, 16KiB: 16.576, 64KiB: 17.948,
       256KiB: 21.966, 1MiB: 34.634, 4MiB: 82.403, 16MiB: 263.031, 64MiB: 978.095, 128MiB: 1925.84,
       256MiB: 3824.4, 512MiB: 7628.97, 1GiB: 15238.8, 2GiB: 30460, 4GiB: 60901.4, 8GiB: 122184}}
  - {machine: power9-ac922, use: fit, unit: us, variant: cpu1 to gpu0,
     run: {op: copy, from: cpu1, to: gpu0},
     figures: {256B: 17.798, 1KiB: 17.893, 4KiB: 18.2, 16KiB: 18.854, 64KiB: 20.594, 256KiB: 26.771,
       1MiB: 47.866, 4MiB: 132.566, 16MiB: 466.143, 64MiB: 1796.3, 256MiB: 6707.69, 1GiB: 26001,
       4GiB: 103139}}
  - {machine: power9-ac922, use: check, unit: us, variant: gpu0 to cpu0,
     run: {op: copy, from: gpu0, to: cpu0},
     figures: {256B: 15.257, 1KiB: 15.483, 4KiB: 16.042, 16KiB: 16.294, 64KiB: 17.191,
       256KiB: 22.042, 1MiB: 39.661, 4MiB: 106.386, 16MiB: 290.914, 64MiB: 1014.97, 128MiB: 1949.39,
       256MiB: 3833.41, 512MiB: 7625.03, 1GiB: 15232.6, 2GiB: 30446.4, 4GiB: 60874.9, 8GiB: 122325}}
  - {machine: power9-ac922, use: fit, unit: us, variant: gpu0 to cpu1,
     run: {op: copy, from: gpu0, to: cpu1},
     figures: {256B: 17.812, 1KiB: 17.816, 4KiB: 17.853, 16KiB: 18.575, 64KiB: 22.766,
       256KiB: 34.695, 1MiB: 84.076, 4MiB: 249.627, 16MiB: 654.248, 64MiB: 2134.07, 256MiB: 7523.53,
       1GiB: 30068.9, 4GiB: 120544}}
