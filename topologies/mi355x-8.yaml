extend: mi350x-8
name: mi355x-8
description: AMD Instinct platform with 8 MI355X in a full mesh
nodes: {0: {gpu: mi355x}}
