"""The README and the architecture page list all that they claim to, and name only what exists."""

import re
import unittest

from pages import FENCE, ROOT, links

README = (ROOT / "README.md").read_text()
ARCHITECTURE = (ROOT / "docs/architecture.md").read_text()
QUOTED = set(re.findall(r"`([^`]+)`", FENCE.sub("", ARCHITECTURE)))


class Overviews(unittest.TestCase):
    def test_the_readme_lists_every_page(self):
        listed = {link for link in links(README.partition("## Manual")[2]) if link.startswith("docs/")}
        self.assertEqual(listed, {f"docs/{page.name}" for page in ROOT.glob("docs/*.md")})

    def test_the_architecture_page_lists_every_folder_of_tests(self):
        listed = set(re.findall(r"`tests/(\w+)`", ARCHITECTURE.partition("## Tests")[2]))
        self.assertEqual(listed, {file.parent.name for file in ROOT.glob("tests/*/*")})

    def test_the_files_that_it_names_exist(self):
        paths = [name for name in QUOTED if "/" in name and "<" not in name]
        self.assertIn("memory/hazard.h", paths)
        missing = [path for path in paths if not any((ROOT / top / path).exists() for top in ("", "src", "src/core"))]
        self.assertEqual(missing, [])

    def test_the_names_that_it_quotes_exist(self):
        files = [*ROOT.glob("src/**/*.[ch]"), *ROOT.glob("include/**/*.h"), *ROOT.glob("cmake/*")]
        code = "".join(file.read_text() for file in files)
        names = [name for name in QUOTED if re.fullmatch(r"\w*_\w*", name)]
        self.assertIn("library_open", names)
        self.assertEqual([name for name in names if name not in code], [])


if __name__ == "__main__":
    unittest.main()
