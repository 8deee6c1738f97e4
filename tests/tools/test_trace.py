"""What the library puts in the trace, seen through whole programs."""

import re
import unittest

from programs import SHARING, InFolder, needs_cuda_double, needs_sharing, of_category, pocl_pair, read_trace, run

SIZE = 48
STAGES = ("render", "blur", "shade")


class Trace(InFolder):
    def trace(self, *command, **settings):
        path = self.folder / "trace.json"
        run(*command, INTEROP_TRACE=path, **settings)
        events = read_trace(path)
        for event in events:
            if event["ph"] == "X":
                self.assertTrue(event["ts"] > 0 and event["dur"] >= 0, event)
        return events

    def assert_migrations(self, events, *moves):
        expected = [dict(zip(("from", "to", "route", "bytes"), move, strict=True)) for move in moves]
        self.assertEqual([event["args"] for event in of_category(events, "migration")], expected)

    def trace_gated_copy(self, producer, consumer, waited_by):
        events = self.trace("tests/tools/gated_copy", producer, consumer)
        commands = {event["name"]: event for event in of_category(events, "command")}
        self.assertEqual(set(commands), {"host_task", "fill", "copy"})
        fill, (dependency,) = commands["fill"], of_category(events, "dependency")
        expected = {"on_queue": fill["tid"], "on_sequence": fill["args"]["sequence"], "waited_by": waited_by}
        self.assertEqual(dependency["args"], expected)
        self.assertEqual((dependency["tid"], dependency["bind_id"]), (commands["copy"]["tid"], fill["bind_id"]))
        return events

    def test_queues_of_one_device_are_ordered_by_it(self):
        device, _ = pocl_pair()
        events = self.trace_gated_copy(device, device, "device")
        self.assert_migrations(events, (device, "host", "host", 1000))

    def test_queues_of_two_contexts_are_ordered_by_the_host(self):
        first, second = pocl_pair()
        events = self.trace_gated_copy(first, second, "host")
        self.assert_migrations(events, (first, second, "staged", 1000), (second, "host", "host", 1000))

    def check_two_queues(self, device, more):
        """`more` is how much higher the first queue's numbers are than in the architecture page's table."""
        events = self.trace("tests/tools/two_queues", device)
        commands = {(e["tid"], e["args"]["sequence"]): e["name"] for e in of_category(events, "command")}
        expected = {(1, 2): "fill", (1, 4): "fill", (2, 2): "fill", (1, 8): "host_task", (1, 10): "read"}
        self.assertEqual(commands, {(q, n + more * (q == 1)): name for (q, n), name in expected.items()})
        waits = [(e["tid"], e["args"]["on_queue"], e["args"]["on_sequence"]) for e in of_category(events, "dependency")]
        self.assertEqual(waits, [(2, 1, 4 + more), (1, 2, 2)])

    def test_two_queues_have_the_sequence_numbers_of_the_architecture_page(self):
        self.check_two_queues(pocl_pair()[0], 0)

    @needs_cuda_double
    def test_on_cuda_the_allocation_takes_the_first_number(self):
        self.check_two_queues("cuda:0", 2)

    def test_a_command_lists_the_names_that_fit(self):
        long = [letter * 127 for letter in "abcdefghi"]
        events = self.trace("tests/tools/many_names", pocl_pair()[0], "first", "", *long, "last")
        (command,) = of_category(events, "command")
        self.assertEqual(command["args"]["buffers"], ["first", *long[:7], "last"])

    def test_a_replay_copies_misaligned_regions_in_if_needed_and_back_if_written(self):
        path, device = self.folder / "trace.json", pocl_pair()[0]
        lines = run("tests/tools/recorded_parts", device, INTEROP_TRACE=path).stdout.splitlines()
        steps = [(float(time), f"use {name}") for name, time in map(str.split, lines)]
        for copy in of_category(read_trace(path), "migration"):
            steps.append((copy["ts"], f"copy {copy['args'].pop('buffer')}"))
            place = {"from": device, "to": device, "route": "device_copy"}
            self.assertEqual(copy["args"], {**place, "offset": 132, "bytes": 2 * 132})

        odd = ["copy odd.read", "use odd.read"]
        odd += ["copy odd.written", "use odd.written", "copy odd.written"]
        odd += ["use odd.discarded", "copy odd.discarded"]
        odd += ["copy odd.launched", "copy odd.launched"]
        in_place = [
            f"use {grid}.{use}" for grid in ("padded", "pointer") for use in 2 * ["read", "written", "discarded"]
        ]
        self.assertEqual([step for _, step in sorted(steps)], 2 * odd + in_place)

    def test_a_task_fills_its_slice_and_work_that_was_waited_for_is_no_dependency(self):
        path = self.folder / "trace.json"
        began, ended = map(float, run("tests/tools/finished_work", pocl_pair()[0], INTEROP_TRACE=path).stdout.split())
        events = read_trace(path)
        task, *fills = sorted(of_category(events, "command"), key=lambda event: event["ts"])
        self.assertTrue(task["ts"] <= began <= ended <= task["ts"] + task["dur"] + 0.01, (task, began, ended))
        self.assertEqual([(fill["args"]["kind"], fill["tid"]) for fill in fills], [("fill", 1), ("fill", 2)])
        self.assertEqual(of_category(events, "dependency"), [])

    def test_parts_show_their_own_name_or_the_wholes(self):
        events = self.trace("tests/tools/named_parts", pocl_pair()[0])
        self.assertEqual([e["args"]["buffers"] for e in of_category(events, "command")], [["halo"], ["grid"]])
        self.assertEqual([e["args"]["buffer"] for e in of_category(events, "migration")], ["grid", "grid"])

    def trace_pipeline(self, *selectors, **settings):
        """Checks that each kernel is on a track that names its device."""
        picture = self.folder / "picture.ppm"
        events = self.trace("examples/pipeline", "--size", str(SIZE), "--output", picture, *selectors, **settings)
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        launches = {e["name"]: e["tid"] for e in of_category(events, "command") if e["args"]["kind"] == "launch"}
        self.assertEqual(set(launches), set(STAGES))
        for stage, selector in zip(STAGES, selectors, strict=True):
            self.assertRegex(tracks[launches[stage]], rf"^queue {launches[stage]}: {re.escape(selector)} \(.+\)$")
        return events

    def test_stages_on_one_device_move_nothing(self):
        self.assert_migrations(self.trace_pipeline(*[pocl_pair()[0]] * 3))

    @needs_cuda_double
    def test_each_hop_names_its_own_route(self):
        cpu, size = pocl_pair()[0], 2 * SIZE * SIZE
        events = self.trace_pipeline(cpu, "cuda:0", "cuda:1")
        self.assert_migrations(events, (cpu, "cuda:0", "staged", size), ("cuda:0", "cuda:1", "peer_copy", size))

    @needs_sharing
    def test_shared_memory_is_shown_and_moves_no_bytes(self):
        events = self.trace_pipeline("cuda:0", "opencl:0", "cuda:0", **SHARING)
        self.assert_migrations(events, ("cuda:0", "opencl:0", "shared", 0), ("opencl:0", "cuda:0", "shared", 0))

    def test_one_queue_shows_every_command_in_order_and_no_dependency(self):
        events = self.trace("examples/heat", "--size", str(SIZE), "--steps", "3", pocl_pair()[0])
        commands = of_category(events, "command")
        self.assertEqual([e["name"] for e in commands], ["fill", *["native_command", "heat_step"] * 3, "read"])
        sequences = [event["args"]["sequence"] for event in commands]
        self.assertEqual(sequences, sorted(set(sequences)))
        self.assertEqual(of_category(events, "dependency"), [])

    def test_halos_between_the_two_best_devices_show_their_offsets(self):
        events = self.trace("examples/two_devices", INTEROP_DEVICE="opencl:cpu")
        halos = [event["args"] for event in of_category(events, "migration") if "buffer" in event["args"]]
        self.assertEqual({move["from"] for move in halos}, set(pocl_pair()))
        offsets = {move.get("offset") for move in halos}
        self.assertTrue(any(offsets) and 0 not in offsets, offsets)

    @needs_cuda_double
    def test_what_a_map_or_a_release_moves_is_on_no_queue(self):
        events = self.trace("tests/tools/map_and_release", "cuda:0")
        tracks = {event["tid"]: event["args"]["name"] for event in events if event["name"] == "thread_name"}
        moves = [move for move in of_category(events, "migration") if move["args"]["to"] == "host"]
        found = [(tracks[move["tid"]], move["args"]["bytes"]) for move in moves]
        self.assertEqual(found, [("no queue", 1000), ("no queue", 500)])

    def test_an_unusable_path_is_reported(self):
        message = run("examples/heat", status=1, INTEROP_TRACE=self.folder / "absent/trace.json").stderr
        self.assertRegex(message, "INTEROP_TRACE.*No such file")


if __name__ == "__main__":
    unittest.main()
