"""Seeded random topologies: built-in, generated, irregular and clustered."""

import copy
import itertools
import math

BUILT_IN_MACHINES = [
    "dgx1-p100",
    "dgx1-v100",
    "dgx2",
    "dgx-a100",
    "dgx-h100",
    "dgx-b200",
    "frontier-mi250x",
    "mi300x-8",
    "power9-ac922",
]
CLUSTER_NODES = ["dgx1-v100", "dgx-a100", "dgx-h100", "dgx-b200", "mi300x-8"]
HARDWARE = [("p100", "nvlink1"), ("v100", "nvlink2"), ("a100", "nvlink3"), ("h100", "nvlink4")]


def make_generated_topology(random):
    """Returns a call of one of the product's generators."""
    gpu, protocol = random.choice(HARDWARE)
    dims = random.choice([[2, 3], [3, 3], [4, 3], [4, 4], [3, 5], [2, 2, 3], [6, 4], [3, 3, 3]])
    shape = random.choice(
        [
            {"generate": "ring", "size": random.randint(3, 16)},
            {"generate": "ring", "size": random.randint(4, 16), "switch": "generic"},
            {"generate": "full-mesh", "size": random.randint(2, 12)},
            {"generate": "mesh", "dims": dims},
            {"generate": "torus", "dims": dims},
            {"generate": "torus", "dims": dims, "switch": "generic"},
            {"generate": "hypercube", "size": random.choice([4, 8, 16, 32])},
            {"generate": "hybrid-cube-mesh"},
            {"generate": "star", "size": random.randint(3, 40)},
            {
                "generate": "multi-plane",
                "size": random.randint(4, 24),
                "planes": random.randint(2, 4),
            },
            {
                "generate": "fat-tree",
                "arity": 4,
                "levels": 2,
                "oversubscription": random.choice([1, 2, 4]),
            },
            {
                "generate": "dragonfly",
                "gpus_per_switch": 2,
                "switches_per_group": 2,
                "global_links": random.randint(1, 2),
            },
        ]
    )
    topology = shape | {"gpu": gpu, "protocol": protocol, "count": random.choice([1, 1, 2])}
    if random.random() < 0.2:
        topology["latency"] = f"{random.choice([50, 200, 800])} ns"
    return topology


def make_grid_edges(dims, has_wraparound):
    points = list(itertools.product(*map(range, dims)))
    edges = []
    for point, (axis, length) in itertools.product(points, enumerate(dims)):
        if point[axis] + 1 < length or (has_wraparound and length > 2):
            neighbour = (*point[:axis], (point[axis] + 1) % length, *point[axis + 1 :])
            edges.append((points.index(point), points.index(neighbour)))
    return edges


def make_connected_edges(random, vertex_count, extra_edge_count):
    """Returns a random spanning tree and up to `extra_edge_count` further edges."""
    edges = {(random.randrange(vertex), vertex) for vertex in range(1, vertex_count)}
    for _ in range(extra_edge_count):
        edges.add(tuple(sorted(random.sample(range(vertex_count), 2))))
    return sorted(edges)


def make_listed_topology(random):
    """Returns a topology that lists each node and link, so that it can be relabelled."""
    gpu, protocol = random.choice(HARDWARE)
    shape = random.choice(["grid", "grid", "direct", "direct", "switched", "switched"])
    switch_count = random.randint(2, 6) if shape == "switched" else 0
    if shape == "grid":
        dims = random.choice([[3, 3], [4, 3], [4, 4], [5, 4], [2, 2, 2], [2, 2, 2, 2], [3, 3, 2]])
        gpu_count = math.prod(dims)
        edges = make_grid_edges(dims, has_wraparound=random.random() < 0.7)
        pairs = [(f"gpu{first}", f"gpu{second}") for first, second in edges]
    elif shape == "direct":
        gpu_count = random.randint(4, 20)
        edges = make_connected_edges(random, gpu_count, random.randint(1, 3 * gpu_count))
        pairs = [(f"gpu{first}", f"gpu{second}") for first, second in edges]
    else:
        gpu_count = random.randint(switch_count + 2, 20)
        edges = make_connected_edges(random, switch_count, random.randint(0, switch_count))
        pairs = [(f"switch{first}", f"switch{second}") for first, second in edges]
        pairs += [(f"gpu{i}", f"switch{random.randrange(switch_count)}") for i in range(gpu_count)]
    is_heterogeneous = shape != "grid" and random.random() < 0.5
    links = [{"between": list(pair), "protocol": protocol} for pair in pairs]
    for link in links if is_heterogeneous else []:
        link["count"] = random.choice([1, 1, 2, 3])
        if random.random() < 0.2:
            link["latency"] = f"{random.choice([30, 150, 500])} ns"
    switch = {"queueing": random.choice(["voq", "voq", "fifo"])}
    nodes = [{"name": f"gpu{i}", "gpu": {"extend": gpu, "ports": 0}} for i in range(gpu_count)]
    nodes += [{"name": f"switch{i}", "switch": switch} for i in range(switch_count)]
    return {"nodes": nodes, "links": links}


def make_cluster_topology(random):
    node_count = random.choice([2, 2, 3, 4, 4, 5])
    return {
        "generate": "cluster",
        "node": random.choice(CLUSTER_NODES),
        "nodes": node_count,
        "network": random.choice(["rail", "rail", "fat-tree"]),
        "arity": random.choice([32, 32, 4]),
        "oversubscription": random.choice([1, 2]) if node_count % 2 == 0 else 1,
    }


def pick_built_in(random):
    return {"extend": random.choice(BUILT_IN_MACHINES)}


def make_topology(random):
    makers = [pick_built_in, make_generated_topology, make_listed_topology, make_cluster_topology]
    return random.choices(makers, weights=[2, 3, 3, 2])[0](random)


def shuffle_topology(random, topology):
    """Returns `topology`, a listed one, with its nodes, links and link ends in random order.

    GPUs are ranked in the order listed, so this renumbers them, and each keeps its name.
    """
    shuffled = copy.deepcopy(topology)
    random.shuffle(shuffled["nodes"])
    random.shuffle(shuffled["links"])
    for link in shuffled["links"]:
        random.shuffle(link["between"])
    return shuffled
