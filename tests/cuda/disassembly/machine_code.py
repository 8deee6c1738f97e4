"""Reads nvdisasm's listing for sm_90, and finds what a kernel can do before it waits for its predecessor."""

import re
from dataclasses import dataclass, field

WAIT = "ACQBULK"  # griddepcontrol.wait
PARAMETER = re.compile(r"c\[0x0\]\[[^\]]*\]")
# Paths end unseen at most of these. A kernel that exits before its wait would also let the next one run too soon.
LEAVES = {"EXIT", "RET", "CALL", "BRX", "BRXU", "JMP", "JMX", "JMXU"}
# The only accesses whose operands have no brackets.
TEXTURE_LOADS = {"TEX", "TLD", "TLD4", "TXD"}


@dataclass
class Function:
    instructions: list[str] = field(default_factory=list)
    labels: dict[str, int] = field(default_factory=dict)


def read_functions(listing):
    functions = {}
    for line in listing.splitlines():
        if section := re.fullmatch(r"\.text\.(\S+):", line):
            function = functions[section[1]] = Function()
        elif label := re.fullmatch(r"(\.L\w+):", line):
            function.labels[label[1]] = len(function.instructions)
        elif instruction := re.match(r"\s*/\*[0-9a-f]+\*/\s+(.*?)\s*;", line):
            function.instructions.append(instruction[1])
    return functions


def find_early_instructions(function):
    """Gives those that some path reaches before the wait, and that leave or touch memory other than the parameters."""
    early, seen, pending = [], set(), [0]
    while pending:
        index = pending.pop()
        if index in seen:
            continue
        seen.add(index)
        instruction = function.instructions[index]
        predicate, opcode, operands = re.fullmatch(r"(@\S+\s+)?(\w+)\S*\s*(.*)", instruction).groups()
        if opcode in LEAVES | TEXTURE_LOADS or "[" in PARAMETER.sub("", operands):
            early.append(instruction)
        if opcode == "BRA":
            pending.append(function.labels[re.search(r"\.L\w+", operands)[0]])
        ends_path = opcode in {WAIT, "BPT", *LEAVES} or (opcode == "BRA" and "," not in operands)
        if predicate or not ends_path:
            pending.append(index + 1)
    return early
