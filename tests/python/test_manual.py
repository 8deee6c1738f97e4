"""The examples in docs/python.md, which build on each other."""

import re
from pathlib import Path


def test_the_examples_run():
    manual = (Path(__file__).parents[2] / "docs/python.md").read_text()
    blocks = [block for block in re.findall(r"```python\n(.*?)```", manual, re.DOTALL) if "torch" not in block]
    assert len(blocks) == 3
    exec("\n".join(blocks), {})
