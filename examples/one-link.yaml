# Writes over one link, to compare its goodput with the go-back-N closed form:
#   flitwise stress examples/one-link.yaml --from 1e-9 --to 1e-5
topology: pair.yaml
workload:
  - {op: write, from: gpu0, to: gpu1, size: 32 MiB}
