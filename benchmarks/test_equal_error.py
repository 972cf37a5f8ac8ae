"""The equal-error arithmetic, against the peers' published table and cases worked by hand."""

import math
import unittest

from equal_error import Run, Target, read_targets, recorded_times, time_at_target
from tables import GPU_PEERS, auto_table, equal_error_tables

# Nanoseconds a system, as published with peers_h100.csv, in the order of targets.csv.
PUBLISHED = {
    "cvode": [4750, 49800, 20200, 28900, 27600, 64700, 26600],
    "liblsoda": [1610, 20100, 8860, 17100, 24700, 36300, 46200],
    "diffrax": [166, 227000, 17100, 32100, 28000, 5060, 180000],
    "culsoda": [117, 6520, 1760, 5510, 14100, 29600, 27000],
    "cubie": [1.9, 3720, 348, 14500, 21500, 1550, None],
    "accelerint": [None, 466, 67, 2510, 5570, None, 86400],
    "mpgos": [2.53, 1770, None, None, None, 549, None],
    "gradsolve": [1.31, 391, 460, 3470, 36800, 795, None],
    "yardstick-lsoda": [6.6, 89, 27, 100, 178, 3480, 2850],
    ("yardstick-dopri5", "yardstick-rodas4"): [0.86, 8.7, 1.42, 9.8, 43, 393, 660],
    GPU_PEERS: [1.31, 26.5, 3.57, 18.2, 62, 549, 710],
}
TARGET = Target(median=1e-6, p99=1e-4)


def run(time, median, p99=1e-9, failed=0):
    return Run("hires", "auto", 1, time, failed, median, p99)


class EqualError(unittest.TestCase):
    def test_reproduces_the_published_table(self):
        for peer, row in PUBLISHED.items():
            times = recorded_times(peer)
            for workload, published in zip(read_targets(), row, strict=True):
                with self.subTest(peer=peer, workload=workload):
                    if published is None:
                        self.assertNotIn(workload, times)
                    elif float(f"{times[workload]:.2g}") != published:  # some have two digits
                        self.assertAlmostEqual(times[workload] / published, 1, delta=0.01)

    def test_interpolates_in_logarithms(self):
        self.assertAlmostEqual(time_at_target([run(10, 1e-5), run(40, 1e-7)], TARGET), 20)

    def test_the_99th_percentile_can_bind(self):
        runs = [run(10, 1e-5, p99=1e-1), run(160, 1e-7, p99=1e-5)]
        self.assertAlmostEqual(time_at_target(runs, TARGET), 80)

    def test_takes_a_tighter_run_that_is_faster(self):
        runs = [run(10, 1e-5), run(40, 1e-7), run(15, 1e-8)]
        self.assertEqual(time_at_target(runs, TARGET), 15)

    def test_gives_no_credit_for_a_run_with_failures(self):
        self.assertEqual(time_at_target([run(10, 1e-5, failed=1), run(40, 1e-7)], TARGET), 40)
        self.assertIsNone(time_at_target([run(10, 1e-5), run(40, 1e-7, failed=1)], TARGET))

    def test_never_extrapolates_our_own_runs(self):
        self.assertEqual(time_at_target([run(10, 1e-7), run(40, 1e-9)], TARGET), 10)
        self.assertIsNone(time_at_target([run(10, 1e-3), run(40, 1e-5)], TARGET))


class Tables(unittest.TestCase):
    def test_a_gpu_run_is_set_beside_the_recorded_peers(self):
        text = equal_error_tables([Run("hires", "auto", 1, 9.1, 0, 1e-6, 1e-6, device="H100")])
        self.assertIn("| cuLsoda (H100, recorded) | 5,510 | 5,510 |", text)
        self.assertIn("| `auto` | 2.00 | 2.00 |", text)

    def test_runs_from_two_devices_are_refused(self):
        runs = [Run("hires", "auto", 1, 9, 0, 1e-6, 1e-6, device=name) for name in ("A", "B")]
        with self.assertRaisesRegex(ValueError, "one device"):
            equal_error_tables(runs)

    def test_auto_is_held_to_the_better_family_that_succeeds(self):
        def verdict(auto, lsoda, onestep):
            times = {"auto": auto, "lsoda": lsoda, "onestep": onestep}
            return auto_table(
                [
                    Run("hires", name, 1, time or 1, time is None, math.nan, math.nan, 1e-6)
                    for name, time in times.items()
                ]
            )[1]

        self.assertTrue(verdict(14, 10, 30))
        self.assertFalse(verdict(16, 30, 10))
        self.assertTrue(verdict(30, 30, None))
        self.assertFalse(verdict(None, 30, 10))
        self.assertFalse(verdict(None, None, None))


if __name__ == "__main__":
    unittest.main()
