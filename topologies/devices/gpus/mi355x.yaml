extend: mi350x
name: mi355x
description: AMD Instinct MI355X, an MI350X with a higher clock and power limit
library:
  extend: rccl-cdna4
  injection_limit: {assumed: 453 GB/s scaled, source: "the MI350X's, in proportion to the clock"}
compute:
  clock: {published: 2400 MHz, source: AMD CDNA 4 architecture white paper}
  matrix:
    sustained:
      default: {fitted: 0.67, source: the BF16 GEMM in stas00/ml-engineering}
