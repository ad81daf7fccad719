# At what bit error rate should a marginal link be disabled?
#   flitwise stress examples/marginal-link.yaml --link gpu0,gpu4
topology: dgx1-p100
routing: {relay: forward}
workload:
  - {op: all_to_all, size: 8 MiB}
