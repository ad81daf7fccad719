generate: fat-tree
arity: 2
levels: 2
gpu: {extend: p100, ports: 6}
protocol: {extend: nvlink1, lanes: 4}
switch: {queueing: fifo}
