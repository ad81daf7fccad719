"""Machines that differ only in their numbering give the same result."""

import json

from harness import CliTestCase


def format_pcie_matrix(sockets):
    """Returns `nvidia-smi topo -m` for GPUs that share one PCIe switch in each of `sockets`."""
    names = [f"GPU{index}" for index in range(len(sockets))]
    lines = ["\t".join(["", *names, "CPU Affinity", "NUMA Affinity"])]
    for row, socket in enumerate(sockets):
        cells = ["PIX" if other == socket else "SYS" for other in sockets]
        cells[row] = " X "
        cores = f"{32 * socket}-{32 * socket + 31}"
        lines.append("\t".join([names[row], *cells, cores, str(socket)]))
    return "\n".join(lines) + "\n"


def make_torus(dims):
    return {"generate": "torus", "dims": dims, "gpu": "v100", "protocol": "nvlink2"}


class NumberingTest(CliTestCase):
    def test_interleaved_sockets_equal_contiguous_sockets(self):
        times = []
        for sockets in [0, 0, 0, 0, 1, 1, 1, 1], [0, 1, 0, 1, 0, 1, 0, 1]:
            self.write_file("topo.txt", format_pcie_matrix(sockets))
            topology = self.run_flitwise("import", "topo.txt", "--gpu", "a100").stdout
            self.write_file("machine.yaml", topology)
            result = self.get_json_result("collective", "machine.yaml", "-b", "1G", "-e", "1G")
            times.append(result["rows"][0]["time_us"])
        self.assertAlmostEqual(times[1] / times[0], 1, delta=0.001)

    def test_torus_equals_its_transpose(self):
        comparison = {
            "topologies": [make_torus([4, 6]), make_torus([6, 4])],
            "workload": [{"op": "all_reduce", "size": "64 MiB"}],
        }
        self.write_file("compare.yaml", json.dumps(comparison))
        first, second = self.get_json_result("compare", "compare.yaml")["runs"]
        self.assertAlmostEqual(second["time_ns"] / first["time_ns"], 1, delta=0.001)

    def test_even_torus_has_one_ring_per_link_direction(self):
        self.write_file("torus.yaml", json.dumps(make_torus([8, 8])))
        result = self.get_json_result("collective", "torus.yaml", "-b", "1G", "-e", "1G")
        self.assertEqual(result["rings"], 4)
        # Three rings could carry at most three links of 25 GB/s.
        self.assertGreater(result["rows"][0]["busbw_GBps"], 3 * 25)
