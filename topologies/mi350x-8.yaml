extend: mi300x-8
name: mi350x-8
description: AMD Instinct platform with 8 MI350X in a full mesh
nodes: {0: {gpu: mi350x}}
links: {0: {protocol: {published: xgmi4, source: AMD CDNA 4 white paper}}}
