group: coreweave
origin: https://github.com/coreweave/nccl-tests
series:
  - {machine: gb200-nvl72, gpus: 72, use: check, unit: us, variant: NCCL 2.26.2,
     run: {op: all_reduce},
     figures: {512MiB: 1806.7, 1GiB: 3108.8, 2GiB: 5589.1, 4GiB: 10094, 8GiB: 20299}}
  - {machine: gb200-nvl72, nodes: 2, gpus: 72, use: check, unit: us, variant: NCCL 2.26.2,
     run: {op: all_reduce},
     figures: {512MiB: 2156.8, 1GiB: 3574.4, 2GiB: 6264, 4GiB: 11469, 8GiB: 21493, 16GiB: 42067}}
  - {machine: gb200-nvl72, nodes: 20, gpus: 72, use: check, unit: us, variant: NCCL 2.26.2,
     run: {op: all_reduce},
     figures: {512MiB: 7108.4, 1GiB: 9805.7, 2GiB: 14980, 4GiB: 24782, 8GiB: 45004, 16GiB: 84625}}
