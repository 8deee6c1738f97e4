"""Puts the C library's messages in the package's terms."""

import re

_CALLS = re.compile(r"^(?:interop_\w+: )+")
_CALLBACK = re.compile(r"the callback of (a host task|a native command) returned -?\d+")
_TERMS = {
    "native is NULL": "handle is 0",
    "native belongs": "handle belongs",
    "range.group": "group",
    "range.global": "size",
    "divide global[": "divide size[",
    "see interop_range_round_up": "round the size up, and have the kernel check its bounds",
    "interop_buffer_make_from_host": "Buffer.wrap",
    "INTEROP_BUFFER_POINTER": 'memory="pointer"',
    "INTEROP_QUEUE_PROFILING": "profiling=True",
}


def reword(message: str) -> str:
    """An exception's text and a compiler's log are the user's own words, and stay as they are."""
    message = _CALLS.sub("", message)
    if callback := _CALLBACK.match(message):
        return f"{callback[1]} failed{message[callback.end() :]}"
    first_line, newline, log = message.partition("\n")
    for term, ours in _TERMS.items():
        first_line = first_line.replace(term, ours)
    return first_line + newline + log
