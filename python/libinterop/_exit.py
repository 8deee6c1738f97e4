"""Python's exit. Afterwards no callback enters Python, and nothing is released."""

import atexit
import threading
import time
from collections import deque
from contextlib import suppress

from . import _core, _on_host

# A driver can crash if the process ends while it compiles or runs a kernel, so short work gets to finish.
GRACE_SECONDS = 2.0

_ends_of_released_queues: deque[_core.Handle] = deque()
_is_pruning = threading.Lock()


def _is_over(event: _core.Handle, seconds: float = 0) -> bool:
    try:
        return _core.event_wait(event, max(0, int(seconds * 1e9))) if seconds else _core.event_query(event)
    except BaseException:  # a failure ends the work too
        return True


def note_end(queue: _core.Handle) -> None:
    """Remembers where the queue's work ends, and forgets a few such ends that have passed."""
    with suppress(Exception):
        _ends_of_released_queues.append(_core.queue_record_event(queue))
    if _is_pruning.acquire(blocking=False):
        for _ in range(min(3, len(_ends_of_released_queues))):
            if not _is_over(event := _ends_of_released_queues.popleft()):
                _ends_of_released_queues.append(event)
        _is_pruning.release()


@atexit.register
def _finish() -> None:
    deadline = time.monotonic() + GRACE_SECONDS
    _is_pruning.acquire(timeout=GRACE_SECONDS)
    for queue in _on_host.live_queues:
        if queue.backend != "cuda":
            note_end(queue._handle)
    for event in list(_ends_of_released_queues):
        _is_over(event, deadline - time.monotonic())
    while _core.begin_exit() and time.monotonic() < deadline:
        time.sleep(0.001)
