"""One run of `route`: fetch feeds, sort their stories into channels, publish a folder."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import UTC, datetime
from pathlib import Path
from typing import TYPE_CHECKING

from filelock import FileLock, Timeout

import furiwake
from furiwake.errors import FuriwakeError
from furiwake.feeds.addresses import is_url, shown, without_login
from furiwake.feeds.channels import Channel, deal, empty_channels
from furiwake.feeds.entries import parse_entries
from furiwake.feeds.fetching import fetch_all
from furiwake.feeds.identity import digest
from furiwake.feeds.limits import KEEP, MIN_PROBABILITY, TIMEOUT
from furiwake.feeds.publishing import PAGE, check_replaceable, publish, remove_retired
from furiwake.feeds.state import State, load_state, save_state

if TYPE_CHECKING:
    from furiwake import Model

STATE_FILE = ".furiwake-route.json"
LOCK_FILE = ".furiwake-route.lock"


@dataclass
class FeedReport:
    name: str  # Without credentials.
    added: list[str] = field(default_factory=list)  # The names of its new stories.
    unchanged: bool = False  # The server said so, and sent nothing.
    error: str | None = None
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Routing:
    page: Path
    channels: list[Channel]
    feeds: list[FeedReport]

    @property
    def failed(self) -> list[FeedReport]:
        return [feed for feed in self.feeds if feed.error]

    def counts(self) -> list[tuple[Channel, int, int]]:
        """Each channel, with how many of its items are new and how many it holds."""
        new = {name for feed in self.feeds for name in feed.added}
        return [
            (channel, sum(item.name in new for item in channel.items), len(channel.items))
            for channel in self.channels
        ]


def route(
    feeds: Iterable[str | Path],
    folder: str | os.PathLike[str],
    model: "Model | str | Path" = "news",
    *,
    keep: int = KEEP,
    min_probability: float = MIN_PROBABILITY,
    timeout: float = TIMEOUT,
    encoding: str | None = None,
) -> Routing:
    """Sort the items of feeds (files or URLs) into a page and one Atom feed a channel.

    `keep` counts items a channel, and `timeout` seconds a feed. A feed that cannot be read
    raises nothing: it is listed in the result's `failed`, and its old items stay.
    """
    if isinstance(feeds, str | Path):
        raise FuriwakeError("Give a list of feeds, even if there is only one.")
    if not (keep >= 1 and 0 <= min_probability <= 1 and timeout > 0):
        raise FuriwakeError(
            "Keep at least 1 item, with a minimum probability from 0 to 1 and a timeout above 0."
        )
    if isinstance(model, str | Path):
        model = furiwake.load(model)
    folder = Path(folder)
    with _locked(folder, timeout):
        now = datetime.now(UTC)
        state = load_state(folder / STATE_FILE, now)
        check_replaceable(folder, empty_channels(model.labels))
        reports = _collect(feeds, state, now, timeout, encoding)
        channels = deal(state.stories, model, min_probability, keep)
        kept = {item.name for channel in channels for item in channel.items}
        state.stories = {name: story for name, story in state.stories.items() if name in kept}
        files = [channel.file for channel in channels]
        remove_retired(folder, set(state.files) - set(files))
        state.files = files
        # State first: after a kill, the next run rebuilds every other file from it.
        save_state(state, folder / STATE_FILE)
        publish(folder, channels, state)
    return Routing(folder / PAGE, channels, reports)


@contextmanager
def _locked(folder: Path, timeout: float) -> Iterator[None]:
    if folder.exists() and not folder.is_dir():
        raise FuriwakeError(f"{folder} is a file. Give -o a folder.")
    folder.mkdir(parents=True, exist_ok=True)
    try:
        # A run that is waiting on a slow feed needs a little over `timeout` to finish.
        with FileLock(folder / LOCK_FILE, timeout=3 * timeout):
            yield
    except Timeout:
        raise FuriwakeError(f"Another run is still writing to {folder}. Try again later.") from None


def _collect(
    feeds: Iterable[str | Path], state: State, now: datetime, timeout: float, encoding: str | None
) -> list[FeedReport]:
    sources = {_feed_key(source): source for source in feeds}
    state.subscribe(list(sources), now)
    requests = [(source, state.subscriptions[key].conditions) for key, source in sources.items()]
    reports = []
    for (key, source), pending in zip(sources.items(), fetch_all(requests, timeout), strict=True):
        reports.append(report := FeedReport(shown(source)))
        try:
            download = pending.result()
            if download is None:
                report.unchanged = True
                continue
            feed = parse_entries(download.data, download.url, encoding, report.warnings.append)
        except FuriwakeError as error:
            report.error = str(error)
        else:
            report.added = state.take_in(feed, key, now)
            # Only now, or a broken answer would be "not modified" for good.
            state.subscriptions[key].conditions = download.conditions
    return reports


def _feed_key(source: str | Path) -> str:
    return digest(without_login(str(source)) if is_url(source) else os.path.realpath(source))
