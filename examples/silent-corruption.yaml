# The undetected 6-bit error from `flitwise crc nvlink1`. The CRC passes, and the data is corrupt.
topology: pair.yaml
fidelity: bit
errors:
  flips:
    - {at: 1 us, from: gpu0, to: gpu1, bits: [0, 44, 63, 74, 89, 90]}
workload:
  - {op: write, from: gpu0, to: gpu1, size: 64 KiB}
