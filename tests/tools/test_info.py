"""interop-info."""

import os
import re
import unittest

from pages import ROOT
from programs import SHARING, InFolder, devices, info, needs_cuda_double, needs_sharing, pocl_pair, read_trace, run

INFO = "tools/interop-info"
BACKENDS = ["cuda", "opencl", "level_zero"]


def routes_of(report):
    return {(route["from"], route["to"]): (route["ordinary"], route["shareable"]) for route in report["routes"]}


class Info(InFolder):
    def test_version_and_help(self):
        self.assertEqual(run(INFO, "--version").stdout, f"interop-info {os.environ['LIBRARY_VERSION']}\n")
        self.assertRegex(run(INFO, "--help").stdout, "(?s)^Usage: .*--json.*--help.*--version")

    def test_version_and_help_start_no_driver(self):
        self.assertIn("libOpenCL.so.1", run(INFO, LD_DEBUG="files").stderr)
        for argument in ("--version", "--help"):
            self.assertNotRegex(run(INFO, argument, LD_DEBUG="files").stderr, "libOpenCL|libcuda|libze_loader")

    def test_a_wrong_argument_is_named(self):
        for argument in ("--jsno", "cuda"):
            result = run(INFO, argument, status=2)
            self.assertIn(argument, result.stderr)
            self.assertEqual(result.stdout, "")

    def test_a_backend_has_devices_or_a_reason(self):
        report = info()
        self.assertEqual([backend["name"] for backend in report["backends"]], BACKENDS)
        for backend in report["backends"]:
            selectors = [device["selector"] for device in report["devices"] if device["backend"] == backend["name"]]
            self.assertEqual(selectors, [f"{backend['name']}:{index}" for index in range(len(selectors))])
            self.assertEqual(backend["available"], bool(selectors))
            self.assertEqual(backend["reason"] is None, bool(selectors))

    def test_the_json_has_the_members_of_the_manual_and_null_for_what_is_absent(self):
        table = re.search(r"(?s)\| Member \|.*?\n\n", (ROOT / "docs/tools.md").read_text())[0]
        rows = [[re.findall(r"`(\w+)`", cell) for cell in row.split("|")[1:3]] for row in table.splitlines()[2:-1]]
        members = {name: set(inner) for names, inner in rows for name in names}
        report = info()
        self.assertEqual(set(report), set(members))
        self.assertEqual((report["version"], report["default_device_error"]), (os.environ["LIBRARY_VERSION"], None))
        for name in ("backends", "devices", "routes"):
            self.assertEqual({frozenset(entry) for entry in report[name]}, {frozenset(members[name])})
        cpu = next(device for device in report["devices"] if device["selector"] == pocl_pair()[0])
        self.assertEqual((cpu["pci_address"], cpu["error"]), (None, None))

    def test_the_text_says_what_the_json_says(self):
        report, text = info(), run(INFO).stdout
        for backend in report["backends"]:
            self.assertIn(
                f"{backend['name']:14}" + ("" if backend["available"] else f"missing: {backend['reason']}"), text
            )
        for device in report["devices"]:
            self.assertIn(f"{device['selector']:14}{device['name']}\n", text)
            double, half = ("has" if device[key] else "no" for key in ("has_fp64", "has_fp16"))
            lines = [f"sub-groups of at most {device['subgroup_size']}, {double} double, {half} half arithmetic"]
            lines += [f"vendor {device['vendor']}", f"driver {device['driver_version']}"]
            self.assertIn(f"\n{'':16}".join(lines) + "\n", text)
        self.assertEqual(text.count("of the host's memory"), sum(d["shares_host_memory"] for d in report["devices"]))
        for route in report["routes"]:
            self.assertIn(f"{route['from']:14}{route['to']:14}{route['ordinary']:14}{route['shareable']}\n", text)
        self.assertIn(f"Default device: {report['default_device']}\n", text)

    def test_every_pair_has_a_route(self):
        routes, selectors = routes_of(info()), [device["selector"] for device in devices()]
        self.assertEqual(set(routes), {(source, to) for source in selectors for to in selectors if source != to})
        self.assertEqual(routes[pocl_pair()], ("staged", "staged"))

    @needs_cuda_double
    def test_two_gpus_are_different_hardware_and_peers(self):
        first, second = (device for device in devices() if device["backend"] == "cuda")
        self.assertEqual((first["kind"], first["uuid"]), ("gpu", "d0d0d0d0-d0d0-d0d0-d0d0-d0d0d0d0d0d0"))
        self.assertNotIn(second["selector"], first["same_hardware"])
        self.assertEqual(routes_of(info())["cuda:0", "cuda:1"][0], "peer_copy")
        self.assertEqual(routes_of(info(INTEROP_DISABLE="peer"))["cuda:0", "cuda:1"][0], "staged")

    @needs_cuda_double
    def test_a_gpu_has_its_properties_and_its_version_stays_text(self):
        expected = {"vendor": "NVIDIA", "driver_version": "13.0", "subgroup_size": 32}
        expected |= {"has_fp64": True, "has_fp16": True, "shares_host_memory": False}
        self.assertEqual({key: devices()[0][key] for key in expected}, expected)

    @needs_sharing
    def test_one_gpu_under_two_backends_is_the_same_hardware_and_shares(self):
        report = info(**SHARING)
        twins = {d["selector"]: d["same_hardware"] for d in report["devices"] if d["same_hardware"]}
        self.assertEqual((twins["cuda:0"], twins["opencl:0"]), (["opencl:0"], ["cuda:0"]))
        self.assertNotIn("cuda:1", twins)
        for pair in (("cuda:0", "opencl:0"), ("opencl:0", "cuda:0")):
            self.assertEqual(routes_of(report)[pair], ("device_copy", "shared"))
        self.assertIn("same hardware as opencl:0", run(INFO, **SHARING).stdout)
        unshared = info(INTEROP_DISABLE="sharing", **SHARING)
        self.assertEqual(routes_of(unshared)["cuda:0", "opencl:0"], ("staged", "staged"))

    def test_with_every_backend_disabled_it_says_why(self):
        report = info(INTEROP_DISABLE=",".join(BACKENDS))
        self.assertEqual((report["devices"], report["routes"], report["default_device"]), ([], [], None))
        self.assertIn("INTEROP_DISABLE", report["backends"][1]["reason"])
        self.assertIn("No default device: ", run(INFO, INTEROP_DISABLE=",".join(BACKENDS)).stdout)

    def test_a_missing_opencl_driver_is_a_reason(self):
        opencl = info(OCL_ICD_VENDORS=self.folder)["backends"][1]
        self.assertFalse(opencl["available"])
        self.assertRegex(opencl["reason"], "platform|driver")

    def test_the_default_device_follows_the_variable(self):
        self.assertEqual(info(INTEROP_DEVICE=pocl_pair()[1].upper())["default_device"], pocl_pair()[1])
        report = info(INTEROP_DEVICE='a"\\b')
        self.assertIsNone(report["default_device"])
        self.assertIn('a"\\b', report["default_device_error"])

    @needs_cuda_double
    def test_a_kind_counts_through_the_backends_with_cuda_first(self):
        cpu = next(device["selector"] for device in devices() if device["kind"] == "cpu")
        for selector, expected in (("gpu", "cuda:0"), ("gpu:1", "cuda:1"), ("cpu", cpu)):
            self.assertEqual(info(INTEROP_DEVICE=selector)["default_device"], expected)

    def test_a_bad_setting_is_an_error(self):
        self.assertIn("cudda", run(INFO, status=1, INTEROP_DISABLE="cudda").stderr)
        self.assertIn("INTEROP_TRACE", run(INFO, status=1, INTEROP_TRACE=self.folder / "absent/run.json").stderr)

    def test_it_creates_queues_only_if_there_are_routes_to_find(self):
        alone = {"INTEROP_DISABLE": "cuda,level_zero", "OCL_ICD_VENDORS": "pocl.icd", "POCL_DEVICES": "pthread cpu"}
        for settings in ({}, alone):
            count = len(info(INTEROP_TRACE=self.folder / "trace.json", **settings)["devices"])
            queues = {event["tid"] for event in read_trace(self.folder / "trace.json") if event.get("tid")}
            self.assertEqual(len(queues), count if count > 1 else 0)


if __name__ == "__main__":
    unittest.main()
