"""Deal stories into one channel a label, and give each channel a safe file name."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, NamedTuple

from furiwake.feeds.identity import digest
from furiwake.feeds.state import Story

if TYPE_CHECKING:
    from furiwake import Model

UNSORTED = "unsorted"
_MAX_STEM = 50  # Four bytes a character still fit the usual 255.
_RESERVED = re.compile(rf"{UNSORTED}|con|prn|aux|nul|(com|lpt)\d")


class Placed(NamedTuple):
    name: str
    story: Story
    guess: str | None
    probability: float | None


@dataclass
class Channel:
    label: str | None  # None for the unsorted channel.
    stem: str
    items: list[Placed] = field(default_factory=list)

    @property
    def file(self) -> str:
        return f"{self.stem}.xml"


def empty_channels(labels: Iterable[object]) -> list[Channel]:
    """A channel for each label, then the unsorted one."""
    spellings = {str(label): unicodedata.normalize("NFKC", str(label)) for label in labels}
    # Windows and macOS take News.xml and news.xml for one file.
    uses = Counter(spelling.casefold() for spelling in spellings.values())
    channels = []
    for label, spelling in spellings.items():
        stem = re.sub(r"[^\w・-]+", "_", spelling).lstrip("-")[:_MAX_STEM]
        if stem != spelling or uses[stem.casefold()] > 1 or _RESERVED.fullmatch(stem.casefold()):
            stem = f"{stem or '_'}-{digest(spelling)[:8]}"
        channels.append(Channel(label, stem))
    return [*channels, Channel(None, UNSORTED)]


def deal(
    stories: dict[str, Story], model: "Model", min_probability: float, keep: int
) -> list[Channel]:
    """Fill each channel with its newest `keep` stories.

    Old stories are classified afresh, so a changed model or threshold applies to them too.
    """
    channels = {channel.label: channel for channel in empty_channels(model.labels)}
    newest = sorted(stories.items(), key=lambda named: named[1].published, reverse=True)
    answers = model.answer([f"{story.title}\n{story.summary}" for _, story in newest])
    for (name, story), label, probability in zip(
        newest, answers["predicted"], answers["probability"], strict=True
    ):
        guess = None if label is None else str(label)
        channel = channels[None if guess is None or probability < min_probability else guess]
        if len(channel.items) < keep:
            channel.items.append(Placed(name, story, guess, probability))
    return list(channels.values())
