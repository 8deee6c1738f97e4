"""What the library puts in the trace, seen through the examples."""

import re
import unittest

from programs import InFolder, needs_cuda_double, of_category, pocl_pair, read_trace, run

SIZE = 48
STAGES = ("render", "blur", "shade")


class Trace(InFolder):
    def trace(self, *command):
        path = self.folder / "trace.json"
        run(*command, "--size", str(SIZE), INTEROP_TRACE=path)
        events = read_trace(path)
        for event in events:
            if event["ph"] == "X":
                self.assertTrue(event["ts"] > 0 and event["dur"] >= 0, event)
        return events

    def trace_pipeline(self, *selectors):
        """Gives the events and each stage's launch, which must be on a track that names its device."""
        events = self.trace("examples/pipeline", "--output", self.folder / "picture.ppm", *selectors)
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        launches = {e["name"]: e for e in of_category(events, "command") if e["args"]["kind"] == "launch"}
        self.assertEqual(set(launches), set(STAGES))
        for stage, selector in zip(STAGES, selectors, strict=True):
            queue = launches[stage]["tid"]
            self.assertRegex(tracks[queue], rf"^queue {queue}: {re.escape(selector)} \(.+\)$")
        return events, [launches[stage] for stage in STAGES]

    def assert_depends(self, events, later, earlier, waited_by):
        expected = {"on_queue": earlier["tid"], "on_sequence": earlier["args"]["sequence"], "waited_by": waited_by}
        found = [event for event in of_category(events, "dependency") if event["tid"] == later["tid"]]
        self.assertIn((expected, earlier["bind_id"]), [(event["args"], event["bind_id"]) for event in found])

    def test_queues_of_one_device_are_ordered_by_it_and_move_nothing(self):
        device, _ = pocl_pair()
        events, (render, blur, shade) = self.trace_pipeline(device, device, device)
        self.assert_depends(events, blur, render, "device")
        self.assert_depends(events, shade, blur, "device")
        self.assertEqual(len(of_category(events, "dependency")), 2)
        self.assertEqual(of_category(events, "migration"), [])

    def assert_migrations(self, events, *hops):
        expected = [{"from": source, "to": to, "route": route, "bytes": 2 * SIZE * SIZE} for source, to, route in hops]
        self.assertEqual([event["args"] for event in of_category(events, "migration")], expected)

    def test_a_migration_has_its_bytes_and_route(self):
        first, second = pocl_pair()
        events, (render, blur, _) = self.trace_pipeline(first, second, second)
        self.assert_migrations(events, (first, second, "staged"))
        self.assert_depends(events, blur, render, "host")

    @needs_cuda_double
    def test_each_hop_names_its_own_route(self):
        cpu, _ = pocl_pair()
        events, _ = self.trace_pipeline(cpu, "cuda:0", "cuda:1")
        self.assert_migrations(events, (cpu, "cuda:0", "staged"), ("cuda:0", "cuda:1", "peer_copy"))

    def test_one_queue_shows_every_command_in_order_and_no_dependency(self):
        events = self.trace("examples/heat", "--steps", "3", pocl_pair()[0])
        commands = of_category(events, "command")
        self.assertEqual([e["name"] for e in commands], ["fill", *["native_command", "heat_step"] * 3, "read"])
        sequences = [event["args"]["sequence"] for event in commands]
        self.assertEqual(sequences, sorted(set(sequences)))
        self.assertEqual(of_category(events, "dependency"), [])

    def test_an_unusable_path_is_reported(self):
        message = run("examples/heat", status=1, INTEROP_TRACE=self.folder / "absent/trace.json").stderr
        self.assertRegex(message, "INTEROP_TRACE.*No such file")


if __name__ == "__main__":
    unittest.main()
