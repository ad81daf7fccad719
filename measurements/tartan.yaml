group: tartan
origin: https://github.com/uuudown/Tartan
series:
  - {machine: dgx1-p100, use: fit, unit: GB/s, variant: gpu0 to gpu5,
     run: {op: copy, from: gpu0, to: gpu5},
     figures: {32MiB: 10.45, 64MiB: 10.6, 128MiB: 10.66, 256MiB: 10.73}}
  - {machine: dgx1-p100, set: {routing.relay: store}, use: check, unit: GB/s, variant: relayed gpu0 to gpu5,
     run: {op: copy, from: gpu0, to: gpu5},
     figures: {40000000B: 9.19}}
  - {machine: dgx1-p100, set: {routing.relay: store}, use: check, unit: GB/s, variant: relayed gpu0 to gpu6,
     run: {op: copy, from: gpu0, to: gpu6},
     figures: {40000000B: 9.19}}
  - {machine: dgx1-p100, set: {routing.relay: store}, use: check, unit: GB/s, variant: relayed gpu0 to gpu7,
     run: {op: copy, from: gpu0, to: gpu7},
     figures: {40000000B: 9.19}}
  - {machine: dgx1-p100, gpus: 8, use: fit, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {4KiB: 0.14, 8KiB: 0.29, 16KiB: 0.53, 32KiB: 0.8, 64KiB: 1.7, 128KiB: 3.09,
       256KiB: 5.48, 512KiB: 10.47, 1MiB: 17.65, 2MiB: 27.29, 4MiB: 37.66, 8MiB: 45.75,
       16MiB: 53.29, 32MiB: 57.93, 64MiB: 61.39, 128MiB: 64.11, 256MiB: 62.51, 512MiB: 62.67,
       1GiB: 62.44}}
  - {machine: dgx1-p100, gpus: 2, use: fit, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 17.28}}
  - {machine: dgx1-p100, gpus: 3, use: check, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 34.56}}
  - {machine: dgx1-p100, gpus: 4, use: check, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 52.09}}
  - {machine: dgx1-p100, gpus: 6, use: check, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 34.7}}
  - {machine: dgx1-p100, gpus: 7, use: check, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 34.72}}
  - {machine: dgx1-p100, gpus: 8, use: fit, unit: busbw, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring},
     figures: {1GiB: 62.24}}
  - {machine: dgx1-p100, gpus: 2, use: fit, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 20}}
  - {machine: dgx1-p100, gpus: 3, use: check, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 22}}
  - {machine: dgx1-p100, gpus: 4, use: check, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 26}}
  - {machine: dgx1-p100, gpus: 5, use: check, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 33}}
  - {machine: dgx1-p100, gpus: 6, use: check, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 36}}
  - {machine: dgx1-p100, gpus: 7, use: check, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 43}}
  - {machine: dgx1-p100, gpus: 8, use: fit, unit: us, variant: NCCL 2.x (2018),
     run: {op: all_reduce, algorithm: ring, launch: single-thread},
     figures: {8B: 47}}
  - {gpu: p100, use: fit, unit: GB/s, variant: copy,
     run: {op: stream, gpu: gpu0, kind: copy},
     figures: {40000000B: 502.65}}
