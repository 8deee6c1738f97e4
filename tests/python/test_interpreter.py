"""Threads, garbage collection, Ctrl-C, other processes and the exit."""

import gc
from concurrent.futures import ThreadPoolExecutor

import libinterop as li
import numpy as np
import pytest
from numpy.testing import assert_array_equal


def test_threads_share_a_queue_while_garbage_is_collected(queue, kernels):
    queue.fill(total := li.Buffer(queue, 64), 0)

    def work(seed):
        own = li.Queue()
        for turn in range(30):
            x = np.ones(64, np.float32)
            cycle = [li.Buffer.wrap(np.ones(64, np.float32)), li.Queue()]
            cycle.append(cycle)
            own.host_task(lambda contents, turn=turn: turn % 5 or gc.collect(1), cycle[0])
            cycle[1].launch(kernels.saxpy, 64, 1, li.read(cycle[0]), total)
            (queue if (seed + turn) % 2 else own).launch(kernels.increment, 64, x)
            assert_array_equal(x, 2)

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert_array_equal(total.numpy(), 120)


def test_a_host_task_may_hold_the_last_reference_to_its_queue(run_script):
    assert run_script("""
        import threading
        done = threading.Event()
        def start():
            queue = li.Queue()
            queue.host_task(lambda: (queue.backend, done.set()))
        start()
        print(done.wait(60), li.Queue().wait())
    """) == "True None"  # fmt: skip


# The second goes to the timer's thread, and so doesn't wake a main thread that sleeps.
@pytest.mark.parametrize("interrupt", ["os.kill(os.getpid(), signal.SIGINT)", "signal.raise_signal(signal.SIGINT)"])
def test_ctrl_c_ends_every_wait(run_script, interrupt):
    assert run_script(f"""
        import os, signal, threading
        queue = li.Queue()
        increment, z, x = Kernels(queue).increment, li.Buffer(queue, 4), np.zeros(4, np.float32)
        queue.fill(z, 0)

        def wrapped(wait):
            with li.Buffer.wrap(np.zeros(4, np.float32)) as buffer:
                queue.launch(increment, 4, buffer)
                wait()

        waits = [queue.wait, queue.flush, lambda: queue.record_event().wait(), z.numpy,
                 z.map().__enter__, lambda: np.from_dlpack(z, device="cpu"), lambda: queue.launch(increment, 4, x),
                 lambda: queue.copy(np.zeros(4, np.float32), z), lambda: wrapped(int), lambda: wrapped(queue.wait)]
        for wait in waits:
            gate = threading.Event()
            queue.launch(increment, 4, z)
            queue.host_task(lambda contents: gate.wait(), z)
            threading.Timer(0.2, lambda: {interrupt}).start()
            try:
                wait()
            except KeyboardInterrupt:
                print(end="!")
            gate.set()
            queue.wait()
        print(z.numpy()[0], x[0])
    """) == "!" * 10 + "10.0 1.0"  # fmt: skip


def test_ctrl_c_lets_a_call_finish_that_only_keeps_the_order(run_script):
    assert run_script("""
        import os, signal, threading, time
        def interrupt_and_open(gate):
            os.kill(os.getpid(), signal.SIGINT)
            time.sleep(0.1)
            gate.set()

        queue = li.Queue()
        z = li.Buffer(queue, 4)
        for call in (lambda: queue.native, lambda: z.native(queue)):
            gate = threading.Event()
            queue.host_task(lambda contents: gate.wait(), z)
            try:
                threading.Timer(0.2, interrupt_and_open, [gate]).start()
                call()
                time.sleep(60)
            except KeyboardInterrupt:
                print(end=f"{gate.is_set()} ")
    """) == "True True"  # fmt: skip


def test_at_exit_a_running_host_task_gets_to_finish(run_script):
    assert run_script("""
        import threading, time
        queue, has_begun = li.Queue(), threading.Event()
        queue.host_task(lambda: (has_begun.set(), time.sleep(0.1), print("finished", flush=True)))
        if queue.backend != "cuda":
            queue.fill(z := li.Buffer(queue, 1), 7)
            queue.host_task(lambda contents: print(contents[0], flush=True), z)
        has_begun.wait()
    """) == ("finished" if li.Device().backend == "cuda" else "finished\n7.0")  # fmt: skip


@pytest.mark.parametrize(
    "ending",
    [
        "queue.launch(kernels.increment, 4, z)",
        "li.Queue().launch(kernels.increment, 4, li.Buffer(queue, 4))",
        "queue.host_task(threading.Event().wait); queue.launch(kernels.increment, 4, li.Buffer(queue, 4))",
        "[queue.host_task(lambda x: time.sleep(0.01), z) for _ in range(1000)]",
        "kept = np.from_dlpack(z), z.map().__enter__(), queue.record().__enter__()",
        "queue.host_task(lambda: time.sleep(0.3)); threading.Thread(target=queue.wait, daemon=True).start()",
        "import atexit; atexit.register(z.numpy); atexit.register(queue.flush)",
    ],
)
def test_the_interpreter_exits_with_work_under_way(run_script, ending):
    assert run_script(f"""
        import threading, time
        queue = li.Queue()
        kernels, z = Kernels(queue), li.Buffer.wrap(np.zeros(4, np.float32))
        {ending}
        print("end")
    """) == "end"  # fmt: skip


def test_spawned_children_work_and_forked_ones_say_why_not(run_script):
    assert run_script("""
        import gc, multiprocessing, warnings

        def count(device):
            globals().pop("z", None)
            gc.collect()
            queue, x = li.Queue(device), np.zeros(4, np.float32)
            queue.launch(Kernels(queue).increment, 4, x)
            return x.sum()

        if __name__ == "__main__":
            warnings.simplefilter("ignore")
            fork, spawn = map(multiprocessing.get_context, ("fork", "spawn"))
            with fork.Pool(1) as early, spawn.Pool(1) as new:
                z = li.Buffer(li.Queue(), 4)
                z.numpy()
                print(early.apply(count, (None,)), new.apply(count, (li.Device().selector,)))
            with fork.Pool(1) as late:
                try:
                    late.apply(count, (None,))
                except li.Error as error:
                    print(error.status.name, "fork" in str(error))
    """) == "4.0 4.0\nINVALID_STATE True"  # fmt: skip


def test_ctrl_c_at_any_moment_leaves_everything_usable(run_script):
    assert run_script("""
        import random, signal, sys
        sys.unraisablehook = lambda unraisable: None  # Python drops an interrupt that comes in a finalizer
        queue = li.Queue()
        increment, z = Kernels(queue).increment, li.Buffer(queue, 4)
        queue.fill(z, 0)

        def work():
            with z.map(), li.Buffer.wrap(np.zeros(4, np.float32)) as wrapped:
                queue.launch(increment, 4, wrapped)
            with queue.record() as graph:
                queue.launch(increment, 4, z)
            queue.replay(graph)
            queue.launch(increment, 4, np.zeros(4, np.float32))
            return z.numpy()[0]

        work()
        fired = []
        signal.signal(signal.SIGALRM, lambda *details: (fired.append(True), signal.default_int_handler(*details)))
        for _ in range(300):
            fired.clear()
            try:
                signal.setitimer(signal.ITIMER_REAL, random.uniform(1e-5, 1e-3))
                while not fired:
                    work()
            except KeyboardInterrupt:
                pass
            assert work() + 1 == work()
        print("usable")
    """) == "usable"  # fmt: skip
