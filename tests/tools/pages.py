"""Reads as much of Markdown as the checks of the manual need."""

import re
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FENCE = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.MULTILINE | re.DOTALL)


def blocks(text, language):
    return [code for found, code in FENCE.findall(text) if found == language]


def links(text):
    """The targets of inline links, pictures and link definitions, outside code."""
    prose = re.sub(r"`[^`]*`", "", FENCE.sub("", text))
    return re.findall(r"\]\(([^)\s]+)", prose) + re.findall(r"^\[[^\]]+\]: +(\S+)", prose, re.MULTILINE)


def anchors(text):
    """Those that GitHub gives the headings."""
    found = set()
    for heading in re.findall(r"^#+ +(.*?) *$", FENCE.sub("", text), re.MULTILINE):
        words = re.sub(r"\]\([^)]*\)", "", heading).lower()
        anchor = name = re.sub(r"[^\w -]", "", words).replace(" ", "-")
        repeats = 0
        while anchor in found:
            repeats += 1
            anchor = f"{name}-{repeats}"
        found.add(anchor)
    return found
