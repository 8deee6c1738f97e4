"""The examples in docs/python.md, which build on each other, and what it says of the package itself."""

import pydoc
import re
from pathlib import Path

import libinterop as li


def test_the_examples_run():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = [block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "torch" not in block]
    assert len(blocks) == 3
    exec("\n".join(blocks), {})


def test_help_describes_every_public_name(queue, kernels):
    with queue.record() as graph:
        queue.fill(z := li.Buffer(queue, 1), 0)
    things = [queue.device, queue.context, queue, z, queue.record_event(), kernels.program, kernels.saxpy, graph]
    for thing in (*things, li.Error("")):
        kind = type(thing)
        text = pydoc.render_doc(kind, renderer=pydoc.plaintext)
        for name in (name for name in vars(thing) if not name.startswith("_")):
            assert re.search(rf"\b{name}: \S", text), f"{kind.__name__}.{name}"
        for name in (name for name in vars(kind) if not name.startswith("_")):
            assert getattr(kind, name).__doc__, f"{kind.__name__}.{name}"
    assert all(getattr(li, name).__doc__ for name in li.__all__)


def test_the_package_holds_the_library_that_it_uses():
    libraries = {
        line.split()[-1] for line in Path("/proc/self/maps").read_text().splitlines() if "/libinterop.so" in line
    }
    assert {Path(each).parent for each in libraries} == {Path(li.__file__).resolve().parent}
