"""That the benchmark's rows run and report. Nothing here depends on a speed."""

import collections
import fnmatch
import json
import re
import shlex
import subprocess
import unittest

from pages import ROOT, blocks
from programs import BUILD, SHARING, InFolder, needs_cuda_double, needs_sharing, of_category, read_trace, run

BENCH = "bench/interop-bench"
PAGE = (ROOT / "docs/benchmark.md").read_text()
QUICK_ROUNDS = 3  # of each side: one to warm up, and a sample of two


def rows_of(text):
    return {row["name"]: row for row in json.loads(text[text.index("{") :])["rows"]}


class Bench(InFolder):
    @needs_sharing
    def test_every_row_runs_that_needs_no_real_gpu(self):
        output = run(BENCH, "--quick", INTEROP_DEVICE="cuda:1", **SHARING).stdout
        rows = rows_of(output)
        listed = [line.split()[0] for line in run(BENCH, "--help").stdout.partition("Rows:\n")[2].splitlines()]
        self.assertEqual(list(rows), listed)
        for name, row in rows.items():
            self.assertIn(row["verdict"], ("ran", "skipped") if name.startswith("opencl_gpu_") else ("ran",), row)
            self.assertIn(f"\n{name} ", output)

        sentence = PAGE.partition("These use [the default device]")[2].partition("\n\n")[0]
        patterns = [name + "*" * name.endswith("_") for name in re.findall(r"`(\w+)`", sentence)] + ["*0x"]
        on_default = {name for name, row in rows.items() if row.get("devices", "").startswith("cuda:1")}
        self.assertEqual(on_default, {name for pattern in patterns for name in fnmatch.filter(rows, pattern)})
        for command in "".join(blocks(PAGE, "sh")).splitlines():
            arguments = shlex.split(re.sub(r"--(json|processes|seconds) \S+|--help", "", command), comments=True)
            for pattern in arguments[arguments.index("scripts/bench") + 1 :]:
                self.assertTrue(fnmatch.filter(rows, pattern), command)

    def test_growth_rows_compare_two_sizes_on_opencl_too(self):
        rows = rows_of(run(BENCH, "--quick", "*_100x", INTEROP_DEVICE="opencl:cpu").stdout)
        kinds = ["releases", "spread_releases", "waiters", "copies", "migrations", "views"]
        kinds += ["regions", "windows", "streamed"]
        self.assertEqual(list(rows), [f"{kind}_100x" for kind in kinds])
        for row in rows.values():
            self.assertEqual((row["verdict"], row["target"]), ("ran", 2), row)
            self.assertTrue(row["devices"].startswith("opencl:"), row)
            self.assertAlmostEqual(row["median"], row["library_ns"] / row["baseline_ns"], delta=0.01 * row["median"])

    def test_region_rows_that_need_no_gpu_run_on_opencl(self):
        rows = rows_of(run(BENCH, "--quick", "live_regions", "host_task_memory", INTEROP_DEVICE="opencl:cpu").stdout)
        self.assertEqual([(row["verdict"], row["devices"][:7]) for row in rows.values()], [("ran", "opencl:")] * 2)

    @needs_cuda_double
    def test_the_rows_of_builds_leave_the_users_cache_alone(self):
        cache = self.folder / "cache"
        rows = rows_of(run(BENCH, "--quick", "build_*", INTEROP_CACHE=cache).stdout)
        self.assertEqual([(row["verdict"], row["unit"]) for row in rows.values()], [("ran", "ms")] * 2)
        self.assertFalse(cache.exists())

    def bytes_moved(self, row):
        """By the library's side of a quick row, for each pair of backends."""
        run(BENCH, "--quick", row, INTEROP_TRACE=self.folder / f"{row}.json", **SHARING)
        (path,) = self.folder.glob(f"{row}.pid*.json")  # rows run in a child process
        moved = collections.Counter()
        for move in (event["args"] for event in of_category(read_trace(path), "migration")):
            moved[move["from"].partition(":")[0], move["to"].partition(":")[0]] += move["bytes"]
        return moved

    @needs_sharing
    def test_a_trip_brings_back_all_that_it_took(self):
        for row in ("trip_ordinary", "trip_adopted", "trip_staged", "trip_cpu"):
            with self.subTest(row):
                moved = self.bytes_moved(row)
                self.assertGreater(moved["cuda", "opencl"], 0)
                self.assertEqual(moved["opencl", "cuda"], moved["cuda", "opencl"])

    @needs_cuda_double
    def test_streaming_moves_the_array_once_each_way_in_a_round(self):
        size = QUICK_ROUNDS * 2**20
        self.assertEqual(self.bytes_moved("stream_pinned"), {("host", "cuda"): size, ("cuda", "host"): size})

    def test_a_full_row_has_its_spread_and_a_verdict_that_follows_its_figure(self):
        path = self.folder / "results.json"
        run(BENCH, "--seconds", "0.1", "--json", path, "OpenCL_cpu_l*")
        (row,) = rows_of(path.read_text()).values()
        self.assertEqual(row["processes"], 5)
        self.assertGreaterEqual(row["samples"], 5)
        for low, high in ((row["lowest"], row["highest"]), row["quartiles"]):
            self.assertTrue(0 < low <= row["median"] <= high, row)
        if row["median"] != row["target"]:  # the figure is rounded
            self.assertEqual(row["verdict"], "met" if row["median"] < row["target"] else "missed")

    def test_a_figure_is_the_median_of_its_processes(self):
        names = ["host_task_memory", "backlog", "opencl_cpu_launch"]  # the first has a process to itself
        settings = {"INTEROP_DEVICE": "opencl:cpu", "INTEROP_TRACE": self.folder / "run.json"}
        output = run(BENCH, "--quick", "--processes", "2", *names, **settings).stdout
        self.assertEqual(len(list(self.folder.glob("run.pid*.json"))), 4)
        table = [line.split() for line in output.partition("\n\n")[0].splitlines()[1:] if not line.startswith("--")]
        self.assertEqual([cells[0] for cells in table], names)
        for cells, row in zip(table, rows_of(output).values(), strict=True):
            self.assertEqual((row["processes"], row["samples"]), (2, 2))
            self.assertAlmostEqual(row["median"], (row["lowest"] + row["highest"]) / 2, delta=2e-4)
            (shown,) = (cell.split("-") for cell in cells if "-" in cell)
            for text, value in zip(shown, (row["lowest"], row["highest"]), strict=True):
                self.assertAlmostEqual(float(text), value, delta=1e-3)

    def test_a_row_with_a_slow_set_up_takes_three_processes(self):
        (row,) = rows_of(run(BENCH, "--seconds", "0.01", "copies_100x", INTEROP_DEVICE="opencl:cpu").stdout).values()
        self.assertEqual(row["processes"], 3)

    def test_the_size_takes_one_process_and_is_that_of_the_stripped_library(self):
        (row,) = rows_of(run(BENCH, "size").stdout).values()
        subprocess.run(["strip", "-o", self.folder / "stripped", BUILD / "libinterop.so"], check=True)
        self.assertEqual((row["processes"], row["unit"]), (1, "KiB"))
        self.assertAlmostEqual(row["median"], (self.folder / "stripped").stat().st_size / 1024, delta=1e-3)

    def test_rows_without_a_device_are_skipped_with_the_reason(self):
        rows = rows_of(run(BENCH, "--quick", "opencl_cpu_launch", "size", INTEROP_DISABLE="opencl").stdout)
        self.assertEqual([row["verdict"] for row in rows.values()], ["ran", "skipped"])
        self.assertIn("INTEROP_DISABLE", rows["opencl_cpu_launch"]["reason"])

    def test_the_rest_go_on_after_a_row_fails(self):
        arguments = ["--quick", "--processes", "2", "backlog", "size"]
        rows = rows_of(run(BENCH, *arguments, status=1, INTEROP_DEVICE='"bad"').stdout)
        self.assertEqual(rows["size"]["processes"], 2)
        self.assertEqual([row["verdict"] for row in rows.values()], ["failed", "ran"])
        self.assertIn('"bad"', rows["backlog"]["reason"])

    def test_bad_arguments_are_named(self):
        values = [["--seconds", "soon"], ["--seconds", "-1"], *(["--processes", n] for n in ("-2", "100", "1.5"))]
        for arguments in (["lunch"], ["--fast"], *values):
            self.assertIn(arguments[-1], run(BENCH, *arguments, status=2).stderr)


if __name__ == "__main__":
    unittest.main()
