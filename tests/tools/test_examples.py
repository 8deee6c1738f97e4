"""The examples, on every device."""

import hashlib
import itertools
import os
import re
import subprocess
import unittest

from programs import BUILD, SHARING, InFolder, devices, needs_sharing, of_category, pocl_pair, read_trace, run

HEATERS = {"cuda": "cuMemsetD32Async", "opencl": "clEnqueueFillBuffer", "level_zero": "interop_queue_fill"}
SIZE = 150  # not a whole number of groups
HALO_STEPS, HALO_BYTES, PLATE_BYTES = 200, 301 * 4, 301 * 301 * 4  # of two_devices
# From the same kernels compiled as host C and called for each pixel.
PICTURE_SHA256 = "6804469cdb3e77da530c8eaaba33b951ae8f022748816e46fb818d7cebffd70e"


class Examples(InFolder):
    def test_heat_matches_the_host_on_every_device(self):
        self.assertTrue(devices())
        for device in devices():
            with self.subTest(device["selector"]):
                output = run("examples/heat", "--size", str(SIZE), "--steps", "41", device["selector"]).stdout
                self.assertIn(f"{device['selector']} ({device['name']})", output)
                self.assertIn(f"heated by {HEATERS[device['backend']]}", output)
                self.assertIn("matches the host", output)
                self.assertRegex(output, r"(?s)\S.*\nDevice: .*\nTime: +[\d.]+ ms")  # the plate comes first

    def test_every_mix_of_devices_draws_the_same_picture(self):
        selectors = [device["selector"] for device in devices()]
        self.assertGreater(len(selectors), 1)
        path = self.folder / "picture.ppm"
        for mix in itertools.product(selectors, repeat=3):
            with self.subTest(mix):
                output = run("examples/pipeline", "--size", str(SIZE), "--output", path, *mix, **SHARING).stdout
                self.assertEqual([line.split()[2] for line in output.splitlines()[:3]], list(mix))
                self.assertEqual(output.count(", by the route "), 2)
                self.assertEqual(hashlib.sha256(path.read_bytes()).hexdigest(), PICTURE_SHA256)
                path.unlink()

    def test_every_pair_of_devices_matches_the_host_and_trades_only_halos(self):
        path = self.folder / "trace.json"
        for pair in itertools.product([device["selector"] for device in devices()], repeat=2):
            with self.subTest(pair):
                self.assertIn("matches the host", run("examples/two_devices", *pair, INTEROP_TRACE=path).stdout)
                moves = [event["args"] for event in of_category(read_trace(path), "migration")]
                halos = [(move["from"], move["to"], move["bytes"]) for move in moves if move.get("buffer") == "slab"]
                one_step = [(*pair, HALO_BYTES), (*reversed(pair), HALO_BYTES)]
                if pair[0] == pair[1] and pair[0].startswith("cuda"):
                    one_step = []  # contexts of one GPU share its memory
                self.assertEqual(sorted(halos), sorted(one_step * HALO_STEPS))
                self.assertEqual(sum(move["bytes"] for move in moves if "buffer" not in move), PLATE_BYTES)

    def test_two_devices_makes_do_with_one(self):
        device, _ = pocl_pair()
        path = self.folder / "trace.json"
        output = run("examples/two_devices", INTEROP_DEVICE=device, INTEROP_TRACE=path).stdout
        self.assertEqual(re.findall(r"Rows.*: (\S+)", output), [device, device])
        halos = [event for event in of_category(read_trace(path), "migration") if "buffer" in event["args"]]
        self.assertEqual(len(halos), 2 * HALO_STEPS)  # so they are two contexts

    def test_they_link_no_driver(self):
        for example in ("heat", "pipeline", "two_devices"):
            needed = subprocess.check_output(["readelf", "-d", BUILD / "examples" / example], text=True)
            self.assertIn("libinterop.so", needed)
            self.assertNotRegex(needed, "libcuda|libOpenCL|libze_|libnvrtc")

    def test_bad_arguments_are_named(self):
        unwritable = str(self.folder / "absent/picture.ppm")
        cases = [
            (["heat", "--size", "0"], 2, "--size is '0'"),
            (["heat", "--steps", "1e3"], 2, "--steps is '1e3'"),
            (["heat", "cuda", "opencl"], 2, "Usage"),
            (["heat", "cudda"], 1, "cudda"),
            (["pipeline", "--size", "-1"], 2, "--size is '-1'"),
            (["pipeline", "cpu", "cpu", "cpu", "cpu"], 2, "Usage"),
            (["pipeline", "opencl:99"], 1, "opencl:99"),
            (["pipeline", "--size", "1", "--output", unwritable], 1, f"{unwritable}: No such file"),
            (["two_devices", "cpu", "cpu", "cpu"], 2, "Usage"),
            (["two_devices", "cpu", "opencl:99"], 1, "opencl:99"),
        ]
        for (example, *arguments), status, message in cases:
            with self.subTest(arguments):
                self.assertIn(message, run(f"examples/{example}", *arguments, status=status).stderr)

    @needs_sharing
    def test_a_refused_hand_over_of_shared_memory_is_reported(self):
        layers = f"{SHARING['OPENCL_LAYERS']}:{os.environ['QUIRKS_LAYER']}"
        arguments = ["--size", "48", "--output", self.folder / "picture.ppm", "cuda:0", "opencl:0", "cuda:0"]
        for name in ("clEnqueueAcquireExternalMemObjectsKHR", "clEnqueueReleaseExternalMemObjectsKHR"):
            settings = {"OPENCL_LAYERS": layers, "QUIRKS_ACT_AS": "hand_over", "QUIRKS_REFUSE_FUNCTION": name}
            self.assertIn(name, run("examples/pipeline", *arguments, status=1, **settings).stderr)


if __name__ == "__main__":
    unittest.main()
