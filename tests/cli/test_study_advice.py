"""The text and HTML with which stress and search explain their results."""

from harness import CliTestCase

CORRUPTING_SCENARIO = """\
topology:
  nodes: [{name: "gpu[0-2]", gpu: p100}]
  links:
    - {between: [gpu0, gpu1], protocol: nvlink1}
    - {between: [gpu1, gpu2], protocol: nvlink1}
fidelity: packet
errors:
  flips: [{at: 1 us, from: gpu0, to: gpu1, bits: [0, 44, 63, 74, 89, 90]}]
workload: [{op: write, from: gpu0, to: gpu2, size: 64 KiB}]
"""
STRESS_ARGS = ("stress", "corrupt.yaml", "--seeds", "3", "--from", "1e-12", "--to", "1e-12")


class StressCorruptionTest(CliTestCase):
    def setUp(self) -> None:
        super().setUp()
        self.write_file("corrupt.yaml", CORRUPTING_SCENARIO)

    def test_text_and_html_show_undetected_errors(self) -> None:
        args = (*STRESS_ARGS, "--link", "gpu0,gpu1", "--report", "page.html")
        text = self.run_flitwise(*args).stdout
        self.assertRegex(text, r"closed form +undetected")
        self.assertRegex(text, r"1e-12( +[\d.]+){3} +3 ")
        self.assertRegex(text, r"decided by +silent corruption")
        self.assertIn("disable the link at any error rate", text)
        self.assertRegex(self.read_file("page.html"), r"<th[^>]*>undetected")
        self.assertIn("Undetected errors against error rate", self.read_file("page.html"))

    def test_advice_names_corrupting_link(self) -> None:
        for selection in [("--all-links",), ("--link", "gpu1,gpu2")]:
            result = self.get_json_result(*STRESS_ARGS, *selection)
            self.assertIn("disable gpu0-gpu1", result["advice"])
            self.assertEqual(result["rows"][0]["undetected_errors"], 1)

    def test_mean_time_to_corruption_covers_both_directions(self) -> None:
        result = self.get_json_result(*STRESS_ARGS, "--link", "gpu1,gpu2")
        # CRC-25K/6 has 12,316,708,399 undetected 6-bit patterns in a span of 2,304 bits.
        expected_per_s = 2 * 160e9 / 2304 * 12_316_708_399 * 1e-12**6
        self.assertAlmostEqual(result["mean_time_to_corruption_s"] * expected_per_s, 1, delta=0.01)


class SearchNoteTest(CliTestCase):
    def test_note_explains_short_finalist_list(self) -> None:
        result = self.get_json_result("search", "--gpus", "3", "--ports", "2")
        self.assertEqual(len(result["finalists"]), 1)
        self.assertIn("1 of the 3 requested finalists", result["notes"][0])
