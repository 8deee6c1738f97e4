"""The programs of the tutorial and the recipes work, and their pages show what they contain and do."""

import json
import re
import shlex
import shutil
import subprocess
import unittest

from pages import ROOT, blocks
from programs import HAS_CUDA_DOUBLE, SHARING, InFolder, devices, of_category, pocl_pair, read_trace, run

TUTORIAL = (ROOT / "docs/tutorial.md").read_text()
CONSOLE = "".join(blocks(TUTORIAL, "console")).splitlines()
SUCCESS = "All 1048576 pixels and 256 bins match the host."
PIXELS, SKIPPED = 1 << 20, 77


def selectors(backend=None):
    return [device["selector"] for device in devices() if backend in (None, device["backend"])]


needs_cuda = unittest.skipUnless(HAS_CUDA_DOUBLE or selectors("cuda"), "there is no CUDA device, and no CUDA double")


def without_indentation(code):
    return "".join(f"\n{line.strip()}" for line in code.splitlines()) + "\n"


class Pages(unittest.TestCase):
    def test_every_c_block_is_in_a_program(self):
        for name in ("tutorial", "recipes"):
            sources = [without_indentation(file.read_text()) for file in ROOT.glob(f"examples/{name}/**/*.[ch]")]
            shown = blocks((ROOT / f"docs/{name}.md").read_text(), "c")
            self.assertTrue(shown)
            for block in shown:
                is_found = any(without_indentation(block) in source for source in sources)
                self.assertTrue(is_found, f"docs/{name}.md has this, and examples/{name} doesn't:\n{block}")


class Steps(unittest.TestCase):
    def check_steps(self, backend):
        runs = [(step,) for step in ("0_plain", "1_borrow", "2_native", "3_move")]
        runs += [(step, other) for step in ("3_move", "4_regions") for other in selectors()]
        for step, *arguments in runs:
            with self.subTest((step, *arguments)):
                self.assertIn(SUCCESS, run(f"examples/tutorial/{backend}_{step}", *arguments, **SHARING).stdout)

    def test_opencl_form(self):
        self.assertIn(SUCCESS, CONSOLE)
        self.check_steps("opencl")

    def test_a_failed_call_prints_its_message_and_exits(self):
        self.assertRegex(run("examples/tutorial/opencl_3_move", "opencl:99", status=1).stderr, "select: .*opencl:99")

    @needs_cuda
    def test_cuda_form(self):
        self.check_steps("cuda")


def without_numbers(rows):
    """Sequence numbers have gaps for the library's own events, which depend on timing."""
    return [[queue, name, {k: v for k, v in args.items() if "sequence" not in k}] for queue, name, args in rows]


class Trace(InFolder):
    def trace(self, step):
        """The rows that the page's jq command prints, with the two devices named as they are there."""
        path, other = self.folder / "run.json", pocl_pair()[1]
        run(f"examples/tutorial/opencl_{step}", other, INTEROP_TRACE=path)
        events = sorted((event for event in read_trace(path) if "cat" in event), key=lambda e: (e["tid"], e["ts"]))
        for move in (event["args"] for event in of_category(events, "migration")):
            move.update({side: "opencl:1" if move[side] == other else move[side] for side in ("from", "to")})
        return [[event["tid"], event["name"], event["args"]] for event in events]

    def assert_dependencies_are_explained(self, rows):
        (brighten,) = (args["sequence"] for queue, name, args in rows if (queue, name) == (2, "brighten"))
        for queue, name, args in rows:
            if name == "dependency":
                self.assertEqual((args["on_queue"], args["on_sequence"]), (2, brighten) if queue == 1 else (1, 1))

    def test_step_4_gives_the_trace_on_the_page(self):
        shown, rows = [json.loads(line) for line in CONSOLE if re.match(r"\[\d", line)], self.trace("4_regions")
        self.assert_dependencies_are_explained(shown)
        self.assert_dependencies_are_explained(rows)
        shown, rows = without_numbers(shown), without_numbers(rows)
        # A dependency on work that has finished is left out.
        self.assertEqual(rows, [row for row in shown if row[1] != "dependency" or row in rows])

    @unittest.skipUnless(shutil.which("jq"), "jq isn't installed")
    def test_the_pages_jq_command_prints_those_rows(self):
        rows = self.trace("4_regions")
        (command,) = (line.removeprefix("$ ") for line in CONSOLE if line.startswith("$ jq"))
        printed = subprocess.check_output(shlex.split(command), cwd=self.folder, text=True).splitlines()
        self.assertEqual([json.loads(line)[:2] for line in printed], [row[:2] for row in rows])

    def test_a_second_context_on_the_same_device_has_memory_of_its_own(self):
        run("examples/tutorial/opencl_3_move", "opencl:0", INTEROP_TRACE=(path := self.folder / "run.json"))
        moves = [(each["args"]["from"], each["args"]["to"]) for each in of_category(read_trace(path), "migration")]
        self.assertEqual(moves, [("opencl:0", "opencl:0")] * 2)

    def test_step_3_moves_the_whole_image_out_and_back_as_in_the_picture(self):
        rows = [row for row in self.trace("3_move") if row[1] != "dependency"]
        order = [(1, "native_command"), (1, "migration"), (1, "count"), (2, "migration"), (2, "brighten")]
        self.assertEqual([(queue, name) for queue, name, _ in rows], order)
        moves = [(args["to"], args["buffer"], args["bytes"]) for _, name, args in rows if name == "migration"]
        self.assertEqual(moves, [("opencl:0", "pixels", PIXELS), ("opencl:1", "pixels", PIXELS)])


class Recipes(unittest.TestCase):
    def check_recipes(self, program, backend, *recipes):
        self.assertTrue(selectors(backend))
        for selector in selectors(backend):
            with self.subTest(selector):
                output = run(f"examples/recipes/{program}", selector).stdout
                self.assertEqual(re.findall(r"(.*): right", output), list(recipes))
        absent = f"{backend or 'cpu'}:99"
        self.assertRegex(run(f"examples/recipes/{program}", absent, status=SKIPPED).stderr, f"skipped: .*{absent}")

    def test_portable_recipes(self):
        self.check_recipes("portable_recipes", None, "timed launches", "optional buffer")

    def test_opencl_recipes(self):
        self.check_recipes("opencl_recipes", "opencl", "image and sampler")

    @needs_cuda
    def test_cuda_recipes(self):
        self.check_recipes("cuda_recipes", "cuda", "constant symbol", "cooperative launch")


if __name__ == "__main__":
    unittest.main()
