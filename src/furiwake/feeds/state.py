"""What `route` remembers between runs. The page and the feeds are rebuilt from this alone."""

import json
from dataclasses import asdict, dataclass, field
from datetime import datetime, timedelta
from pathlib import Path
from uuid import uuid4

from furiwake.atomic import replacing
from furiwake.errors import FuriwakeError
from furiwake.feeds.entries import Feed, timestamp
from furiwake.feeds.identity import mark_entries

FORMAT_VERSION = 1
# How long a story is remembered after leaving its feed, and a feed after its last mention.
MEMORY = timedelta(days=30)
MAX_TITLE = 300
MAX_SUMMARY = 2000


@dataclass
class Story:
    title: str
    summary: str
    link: str
    published: str
    updated: str  # When it arrived, or was last edited.
    feed_key: str
    feed_title: str

    @property
    def headline(self) -> str:
        return self.title or _cut(self.summary, 60)


@dataclass
class Subscription:
    requested: str
    conditions: dict[str, str] = field(default_factory=dict)
    seen: dict[str, str] = field(default_factory=dict)  # A story's marks, to when last listed.


@dataclass
class State:
    created: str
    id: str = field(default_factory=lambda: uuid4().hex)
    # Keyed by digests, since this file is published with the folder.
    subscriptions: dict[str, Subscription] = field(default_factory=dict)
    stories: dict[str, Story] = field(default_factory=dict)
    files: list[str] = field(default_factory=list)

    def subscribe(self, feed_keys: list[str], now: datetime) -> None:
        """Note the feeds of this run, and forget those that no run has named for long."""
        for key in feed_keys:
            self.subscriptions.setdefault(key, Subscription("")).requested = timestamp(now)
        horizon = timestamp(now - MEMORY)
        self.subscriptions = {
            key: known for key, known in self.subscriptions.items() if known.requested >= horizon
        }

    def take_in(self, feed: Feed, feed_key: str, now: datetime) -> list[str]:
        """Add a feed's new stories, whose names are returned, and apply edits to kept ones."""
        stamp, horizon = timestamp(now), timestamp(now - MEMORY)
        subscription = self.subscriptions[feed_key]
        own = subscription.seen
        everywhere = [known.seen for known in self.subscriptions.values()]
        entries = [entry for entry in feed.entries if entry.title or entry.summary]
        added = []
        for entry, marks in zip(entries, mark_entries(entries, feed_key), strict=True):
            wording = (_cut(entry.title, MAX_TITLE), _cut(entry.summary, MAX_SUMMARY), entry.link)
            # A link that this feed has used under another id is a page with changing news.
            telling = {marks.name, marks.wording} if marks.link in own else set(marks)
            if kept := self.stories.get(marks.name):
                if kept.feed_key == feed_key and marks.wording not in own:
                    kept.title, kept.summary, kept.link = wording
                    kept.updated = stamp
            elif not any(mark in seen for seen in everywhere for mark in telling):
                # A date in the future would pin a story to the top.
                published = min(entry.published or stamp, stamp)
                source = _cut(feed.title, MAX_TITLE)
                self.stories[marks.name] = Story(*wording, published, stamp, feed_key, source)
                added.append(marks.name)
            own.update(dict.fromkeys(marks, stamp))
        subscription.seen = {mark: listed for mark, listed in own.items() if listed >= horizon}
        return added


def _cut(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def load_state(path: Path, now: datetime) -> State:
    if not path.exists():
        return State(created=timestamp(now))
    try:
        stored = json.loads(path.read_bytes())
        if stored.pop("version") <= FORMAT_VERSION:
            state = State(**stored)
            state.stories = {name: Story(**story) for name, story in stored["stories"].items()}
            state.subscriptions = {
                key: Subscription(**known) for key, known in stored["subscriptions"].items()
            }
            return state
    except (ValueError, LookupError, TypeError, AttributeError):
        raise FuriwakeError(
            f"{path} is damaged. Restore it, or delete it to start again without the old items."
        ) from None
    raise FuriwakeError(f"{path} was written by a newer furiwake. Upgrade, or use another folder.")


def save_state(state: State, path: Path) -> None:
    with replacing(path) as file:
        stored = {"version": FORMAT_VERSION, **asdict(state)}
        file.write(json.dumps(stored, ensure_ascii=False).encode())
