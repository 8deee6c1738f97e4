"""Every relative link in the manual leads to a file, and to a heading in it if it names one."""

import re
import tempfile
import unittest
from pathlib import Path
from urllib.parse import unquote

from pages import ROOT, anchors, links


def broken_links(page):
    for link in links(page.read_text()):
        if re.match(r"[a-z]+:", link):
            continue
        path, _, anchor = unquote(link).partition("#")
        target = page.parent / path if path else page
        if not target.exists() or (anchor and not (target.is_file() and anchor in anchors(target.read_text()))):
            yield link


class Links(unittest.TestCase):
    def test_the_manual_has_no_broken_link(self):
        pages = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted(ROOT.glob("docs/*.md"))]
        broken = [f"{page.relative_to(ROOT)}: {link}" for page in pages for link in broken_links(page)]
        self.assertFalse(broken, "\n" + "\n".join(broken))

    def test_broken_links_are_found_and_no_others(self):
        text = """
# A `__b__`, [c](page.md)
## Twice
## Twice
```sh
# comment
[code](nowhere.md)
```
[a](#a-__b__-c) [b](page.md#twice-1) [c](.) [d](https://example.invalid) `x[0](y)`
[over two
lines](absent.md) [`e`](#twice-2) [f](page.md#comment)

[name]: gone.md
"""
        with tempfile.TemporaryDirectory() as folder:
            page = Path(folder) / "page.md"
            page.write_text(text)
            self.assertEqual(list(broken_links(page)), ["absent.md", "#twice-2", "page.md#comment", "gone.md"])


if __name__ == "__main__":
    unittest.main()
