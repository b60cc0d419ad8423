"""`furiwake route`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Exit, Option

from furiwake import feeds
from furiwake.cli.options import Encoding, ModelName
from furiwake.feeds.limits import KEEP, MIN_PROBABILITY, TIMEOUT
from furiwake.terminal import aligned, notify

SOME_FEEDS_FAILED = 3


def route(
    sources: Annotated[
        list[str], Argument(metavar="FEED", help="RSS or Atom files or URLs, or -.")
    ],
    output: Annotated[
        Path, Option("--output", "-o", metavar="FOLDER", help="The folder to write or update.")
    ],
    model: ModelName = "news",
    keep: Annotated[int, Option("--keep", min=1, help="Items to keep in each channel.")] = KEEP,
    min_probability: Annotated[
        float, Option("--min-probability", min=0, max=1, help="Below this, an item is unsorted.")
    ] = MIN_PROBABILITY,
    timeout: Annotated[float, Option("--timeout", help="Seconds allowed for each feed.")] = TIMEOUT,
    encoding: Encoding = None,
    quiet: Annotated[bool, Option("--quiet", "-q", help="Report failures only.")] = False,
) -> None:
    """Sort feeds into channels: a page with tabs, and an Atom feed each.

    Safe to run from cron. Exits with 3 if some feeds could not be read, and 1 if none could.
    """
    routing = feeds.route(
        sources,
        output,
        model,
        keep=keep,
        min_probability=min_probability,
        timeout=timeout,
        encoding=encoding,
    )
    for number, feed in enumerate(routing.feeds, 1):
        if feed.error:
            notify(f"Cannot read feed {number}, {feed.name}: {feed.error}")
        for warning in () if quiet else feed.warnings:
            notify(f"Feed {number}, {feed.name}: {warning}")
    read = len(routing.feeds) - len(routing.failed)
    if not read:
        raise Exit(1)
    if not quiet:
        rows = [(channel.label or channel.stem, *counts) for channel, *counts in routing.counts()]
        notify(aligned([("channel", "new", "kept"), *rows]))
        notify(f"Read {read} of {len(routing.feeds)} feeds. Open {routing.page}")
    if routing.failed:
        raise Exit(SOME_FEEDS_FAILED)
