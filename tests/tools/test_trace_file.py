"""The trace's file: always valid, whatever the names are and however the process ends, and one for each process."""

import os
import signal
import subprocess
import unittest

from programs import BUILD, RANK_VARIABLES, InFolder, environment, of_category, read_trace, run

WRITER = "tests/tools/trace_writer"
THREADS, MANY = 4, 20000
BAD = "\ufffd"


def command_names(path):
    return [event["name"] for event in of_category(read_trace(path), "command")]


class TraceFile(InFolder):
    def setUp(self):
        super().setUp()
        self.path = self.folder / "trace.json"

    def write(self, *arguments, **settings):
        return run(WRITER, *arguments, **{"INTEROP_TRACE": self.path, **settings})

    def start_threads(self):
        variables = environment(INTEROP_TRACE=self.path)
        writer = subprocess.Popen(
            [BUILD / WRITER, "threads"], env=variables, stdin=subprocess.PIPE, stdout=subprocess.PIPE
        )
        self.assertEqual(writer.stdout.readline(), b"written\n")
        return writer

    def test_names_stay_text(self):
        cases = {
            b'"},{"name":"x': '"},{"name":"x',
            b"back\\slash %s %n": "back\\slash %s %n",
            b"\n\r\t\x01\x1f\x7f": "\n\r\t\x01\x1f\x7f",
            "é€\U0010ffff".encode(): "é€\U0010ffff",
            b"": "",
            b"a\xffb": f"a{BAD}b",
            b"cut\xe2\x82": "cut" + BAD * 2,
            b"\xc0\xaf\xe0\x80\xaf": BAD * 5,
            b"\xed\xa0\x80": BAD * 3,
            b"\xf4\x90\x80\x80": BAD * 4,
            b"x" + "€".encode() * 1000: "x" + "€" * 341,
            b"xx" + "€".encode() * 1000: "xx" + "€" * 341,
        }
        self.write("names", *cases)
        self.assertEqual(command_names(self.path), list(cases.values()))
        tracks = [e["args"]["name"] for e in read_trace(self.path) if e["name"] == "thread_name" and e["tid"] == 1]
        self.assertEqual(tracks, [f"queue 1: {text} ({text})" for text in cases.values()])

    def test_the_longest_events_fit(self):
        self.write("names", *[b"\x01" * 2000] * 60)
        self.assertEqual(command_names(self.path), ["\x01" * 1024] * 60)

    def test_events_of_threads_are_streamed_and_all_kept(self):
        writer = self.start_threads()
        written_early = self.path.stat().st_size
        writer.communicate()
        self.assertEqual(writer.returncode, 0)
        self.assertLess(self.path.stat().st_size - written_early, 128 * 1024)
        events = of_category(read_trace(self.path), "command")
        for queue in range(1, THREADS + 1):
            sequences = [event["args"]["sequence"] for event in events if event["tid"] == queue]
            self.assertEqual(sequences, list(range(1, MANY + 1)))

    def test_a_killed_process_leaves_valid_json(self):
        self.write("killed", status=-signal.SIGKILL)
        self.assertGreater(len(command_names(self.path)), MANY - 1000)

    def test_a_full_disk_keeps_what_fitted(self):
        self.write("full_disk")
        self.assertTrue(1000 < len(command_names(self.path)) < MANY)

    def test_events_from_late_destructors_are_kept(self):
        self.write("names", "hello", SAY_GOODBYE=1)
        self.assertEqual(command_names(self.path), ["hello", "goodbye"])

    def test_a_new_run_replaces_a_longer_file(self):
        self.write("names", *["old"] * 50)
        self.write("names", "new")
        self.assertEqual(command_names(self.path), ["new"])

    def test_each_rank_has_a_file(self):
        for rank, variable in enumerate(RANK_VARIABLES):
            self.write("names", variable, **{variable: rank})
        found = {path.name: command_names(path) for path in self.folder.iterdir()}
        self.assertEqual(found, {f"trace.rank{rank}.json": [name] for rank, name in enumerate(RANK_VARIABLES)})

    def test_the_rank_goes_in_the_file_name_and_not_its_folder(self):
        (self.folder / "run.1").mkdir()
        self.write("names", "a", INTEROP_TRACE=self.folder / "run.1/trace", PMI_RANK=7)
        self.assertEqual(command_names(self.folder / "run.1/trace.rank7"), ["a"])

    def test_each_forked_child_has_a_file(self):
        self.write("forks")
        self.assertEqual(command_names(self.path), ["before", "after"])
        self.assertEqual([command_names(path) for path in self.folder.glob("trace.pid*.json")], [["child"]] * 2)

    def test_a_live_trace_is_not_overwritten(self):
        first = self.start_threads()
        self.write("names", "second")
        first.communicate()
        self.assertEqual(len(command_names(self.path)), THREADS * MANY)
        self.assertEqual([command_names(path) for path in self.folder.glob("trace.pid*.json")], [["second"]])

    def test_an_empty_variable_means_off(self):
        self.assertEqual(self.write("names", "a", INTEROP_TRACE="").stderr, "")

    def test_an_unusable_path_gives_its_cause(self):
        os.mkfifo(self.folder / "pipe")
        causes = {
            "absent/trace.json": "No such file",
            ".": "Is a directory",
            "x" * 5000: "too long",
            "pipe": "No such device",
        }
        for name, cause in causes.items():
            self.assertIn(cause, self.write("names", status=1, INTEROP_TRACE=self.folder / name).stderr)
        self.addCleanup(os.close, os.open(self.folder / "pipe", os.O_RDONLY | os.O_NONBLOCK))
        self.assertIn("Invalid argument", self.write("names", status=1, INTEROP_TRACE=self.folder / "pipe").stderr)


if __name__ == "__main__":
    unittest.main()
