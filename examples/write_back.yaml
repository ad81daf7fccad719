# A kernel writes 4 MiB, fences, and reads it back, 256 times over. Does the L2 keep a dirty line as
# a clean one once it has been written back, as CDNA 4's does? An MI250X die has no last-level
# cache, so lines evicted from its L2 are refetched from HBM.
topology:
  name: two policies
  nodes:
    - {name: gpu0, gpu: {extend: mi250x, caches: {l2: {keep_written_back: false}}}}
    - {name: gpu1, gpu: {extend: mi250x, caches: {l2: {keep_written_back: true}}}}
workload:
  - {name: drops, op: kernel, gpu: gpu0, pattern: read-after-write,
     read: 1 GiB, write: 1 GiB, footprint: 4 MiB}
  - {name: keeps, op: kernel, gpu: gpu1, pattern: read-after-write,
     read: 1 GiB, write: 1 GiB, footprint: 4 MiB}
