"""A document a line: plain text, or fastText's `__label__x text`."""

import re
from collections.abc import Iterator

from furiwake.tables.source import Source
from furiwake.tables.table import BATCH_ROWS, Table

_PREFIX = "__label__"
_LABEL = re.compile(r"(?<!\S)__label__(\S+)(?:[ \t]+,(?!\S))?\s?")


def recognises(source: Source) -> bool:
    return True


def read(source: Source) -> Iterator[Table]:
    labelled = False
    for arrived in source.lines():
        for start in range(0, len(arrived), BATCH_ROWS):
            lines = [line.rstrip("\r\n") for line in arrived[start : start + BATCH_ROWS]]
            labelled = labelled or any(_LABEL.search(line) for line in lines if _PREFIX in line)
            yield _labelled_table(lines) if labelled else Table({"text": lines})


def _labelled_table(lines: list[str]) -> Table:
    texts: list[str] = []
    labels: list[str | list[str] | None] = []
    for line in lines:
        if line.count(_PREFIX) == 1 and (found := _LABEL.match(line)):
            text, names = line[found.end() :], [found[1]]
        else:
            text, names = _LABEL.sub("", line), list(dict.fromkeys(_LABEL.findall(line)))
        texts.append(text.strip())
        labels.append(names[0] if len(names) == 1 else names or None)
    return Table({"text": texts, "label": labels})
