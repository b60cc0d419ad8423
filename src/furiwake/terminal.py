"""Messages and tables for a terminal, in which users' text stays text."""

import re
import sys
from collections.abc import Iterable, Sequence

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey or fail to encode."""
    return _CONTROL.sub(lambda found: ascii(found.group())[1:-1], text)


def notify(message: str) -> None:
    """Tell the user something on standard error."""
    print("\n".join(map(printable, message.split("\n"))), file=sys.stderr, flush=True)


def aligned(rows: Iterable[Sequence[object]], left: Sequence[int] = (0,)) -> str:
    """Lay out rows in columns by display width; the columns in `left` are flush left."""
    from rich.cells import cell_len

    cells = [[printable(str(cell)) for cell in row] for row in rows]
    widths = [max(map(cell_len, column)) for column in zip(*cells, strict=True)]

    def padded(column: int, cell: str) -> str:
        gap = " " * (widths[column] - cell_len(cell))
        return cell + gap if column in left else gap + cell

    return "\n".join("  ".join(padded(*cell) for cell in enumerate(row)).rstrip() for row in cells)
