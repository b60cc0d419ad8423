"""An explanation, as data, as HTML and for a terminal."""

from collections.abc import Iterator
from dataclasses import asdict, dataclass, field
from html import escape
from typing import TYPE_CHECKING, Any

from furiwake.features.folding import fold
from furiwake.labels import Label
from furiwake.terminal import aligned, printable

if TYPE_CHECKING:
    from rich.text import Text

_SHOWN_CHARACTERS = 3000
_REASONS = {
    "blank": "the text is blank",
    "unknown": "the model knows nothing in this text",
    "ruled_out": "with alpha 0, every label is ruled out by some word",
}


@dataclass(frozen=True)
class Evidence:
    """`text` is the original's `[start:end]`. A negative weight speaks for the runner-up."""

    start: int
    end: int
    text: str
    weight: float


@dataclass(frozen=True)
class Explanation:
    """`bias` + the weights of `evidence` + `rest` is `label`'s score less `runner_up`'s.

    `evidence` does not overlap, and has the greatest weight first. `rest` is all the fainter words.
    If `decisive`, the runner-up is impossible, and each feature that makes it so counts as 1000.
    With no answer, `reason` says why and there is no evidence.
    """

    text: str = field(repr=False)
    label: Label | None = None
    probability: float | None = None
    reason: str | None = None
    runner_up: Label | None = None
    evidence: list[Evidence] = field(default_factory=list)
    bias: float = 0.0
    rest: float = 0.0
    decisive: bool = False

    def to_dict(self) -> dict[str, Any]:
        """As JSON, without the text itself."""
        return {name: value for name, value in asdict(self).items() if name != "text"}

    def phrases(self) -> list[tuple[str, int, float]]:
        """Each distinct phrase, how often it is evidence, and its weight in all; greatest first."""
        alike: dict[tuple[str, bool], list[Evidence]] = {}
        for found in self.evidence:
            alike.setdefault((fold(found.text), found.weight > 0), []).append(found)
        totals = [(uses[0].text, len(uses), sum(u.weight for u in uses)) for uses in alike.values()]
        return sorted(totals, key=lambda phrase: -phrase[2])

    def excerpt(self, room: int = _SHOWN_CHARACTERS) -> Iterator[tuple[str, float]]:
        """The text in pieces, each with a strength from -1 to 1 that is 0 between the evidence.

        A text longer than `room` is cut down to its opening and what surrounds the best evidence.
        """
        whole = len(self.text) <= room
        strongest = sorted(self.evidence, key=lambda found: -abs(found.weight))
        shown = strongest if whole else strongest[: max(room // 40, 1)]
        context = room if whole else room // (3 * len(shown) + 3)
        position = 0
        for found in sorted(shown, key=lambda found: found.start):
            opening = context if position else 3 * context
            yield _shortened(self.text[position : found.start], opening, context), 0
            yield found.text[:room], found.weight / (abs(strongest[0].weight) or 1)
            position = found.end
        yield _shortened(self.text[position:], context if shown else room, 0), 0

    def verdict(self) -> str:
        if self.reason:
            return f"No answer: {_REASONS[self.reason]}."
        answer = f"{self.label} ({self.probability:.1%})"
        if self.runner_up is None:
            return answer
        return f"{answer} rather than {self.runner_up}" + ", which is ruled out" * self.decisive

    def __rich__(self) -> "Text":
        from rich.text import Text

        shown = Text.assemble((printable(self.verdict()), "bold"))
        if self.runner_up is None:
            return shown
        shown.append("\n\n")
        for piece, strength in self.excerpt():
            colour = "black on bright_cyan" if strength > 0 else "black on bright_yellow"
            style = f"{'bold ' * (abs(strength) > 0.5)}{colour}" if strength else ""
            lines = piece.replace("\r\n", "\n").replace("\t", " ").split("\n")
            shown.append("\n".join(map(printable, lines)), style)
        terms = [(text[:60] + f" ×{n}" * (n > 1), weight) for text, n, weight in self.phrases()]
        terms += [("(all other words)", self.rest), ("(bias)", self.bias)]
        rows = [
            (f"{weight:+.3f}", self.label if weight >= 0 else self.runner_up, name)
            for name, weight in terms
        ]
        return shown.append(f"\n\n{aligned([('weight', 'for', 'phrase'), *rows], left=(1, 2))}")

    def _repr_html_(self) -> str:
        marked = "".join(_marked(*piece) for piece in self.excerpt())
        # Notebooks would typeset what stands between dollar signs, but for these classes.
        page = (
            f'<div class="tex2jax_ignore mathjax_ignore"><p><b>{escape(self.verdict())}</b></p>'
            f'<p style="white-space:pre-wrap;line-height:1.8">{marked}</p></div>'
        )
        return page.encode(errors="replace").decode()


def _shortened(text: str, head: int, tail: int) -> str:
    if len(text) <= head + tail + 3:
        return text
    return f"{text[:head]} … {text[len(text) - tail :]}"


def _marked(text: str, strength: float) -> str:
    if not strength:
        return escape(text)
    colour, line = ("40,130,240", "solid") if strength > 0 else ("240,130,20", "dashed")
    style = (
        f"color:inherit;background:rgba({colour},{0.12 + 0.38 * abs(strength):.2f});"
        f"border-bottom:2px {line} rgb({colour})"
    )
    return f'<mark style="{style}">{escape(text)}</mark>'
