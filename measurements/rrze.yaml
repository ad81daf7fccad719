group: rrze
origin: https://github.com/RRZE-HPC/gpu-benches
series:
  - {gpu: a100, use: fit, unit: GB/s, variant: write,
     run: {op: stream, gpu: gpu0, kind: write},
     figures: {1GiB: 1894}}
  - {gpu: a100, use: fit, unit: GB/s, variant: read,
     run: {op: stream, gpu: gpu0, kind: read},
     figures: {1GiB: 1776}}
  - {gpu: a100, use: fit, unit: GB/s, variant: triad,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 1794}}
  - {gpu: h100, set: {nodes.0.gpu.memory.bandwidth: 4022 GB/s}, use: check, unit: GB/s, variant: write measured on a GH200,
     run: {op: stream, gpu: gpu0, kind: write},
     figures: {1GiB: 3942}}
  - {gpu: h100, set: {nodes.0.gpu.memory.bandwidth: 4022 GB/s}, use: check, unit: GB/s, variant: read measured on a GH200,
     run: {op: stream, gpu: gpu0, kind: read},
     figures: {1GiB: 2775}}
  - {gpu: h100, set: {nodes.0.gpu.memory.bandwidth: 4022 GB/s}, use: check, unit: GB/s, variant: triad measured on a GH200,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 3783}}
  - {gpu: mi250x, use: fit, unit: GB/s, variant: write measured on an MI210,
     run: {op: stream, gpu: gpu0, kind: write},
     figures: {1GiB: 1511}}
  - {gpu: mi250x, use: fit, unit: GB/s, variant: read measured on an MI210,
     run: {op: stream, gpu: gpu0, kind: read},
     figures: {1GiB: 1370}}
  - {gpu: mi250x, use: fit, unit: GB/s, variant: triad measured on an MI210,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 1225}}
  - {gpu: mi300x, use: fit, unit: GB/s, variant: write,
     run: {op: stream, gpu: gpu0, kind: write},
     figures: {1GiB: 4801}}
  - {gpu: mi300x, use: fit, unit: GB/s, variant: read,
     run: {op: stream, gpu: gpu0, kind: read},
     figures: {1GiB: 4199}}
  - {gpu: mi300x, use: fit, unit: GB/s, variant: triad,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 3866}}
  - {gpu: v100, use: fit, unit: GB/s, variant: write,
     run: {op: stream, gpu: gpu0, kind: write},
     figures: {1GiB: 897}}
  - {gpu: v100, use: fit, unit: GB/s, variant: read,
     run: {op: stream, gpu: gpu0, kind: read},
     figures: {1GiB: 867}}
  - {gpu: v100, use: fit, unit: GB/s, variant: triad,
     run: {op: stream, gpu: gpu0, kind: triad},
     figures: {1GiB: 788}}
