extend: b200
name: gb200
description: The GPU of an NVIDIA GB200, a faster bin of the B200
memory:
  capacity: {published: 186 GiB, source: &notes "stas00/ml-engineering, accelerator tables"}
compute:
  clock: {published: 2062 MHz, source: *notes}
  matrix:
    clock: {default: {published: 2062 MHz, source: *notes}}
