"""Write the page and the Atom feeds, replacing no file that came from elsewhere."""

from base64 import b64encode
from collections.abc import Iterable, Sequence
from datetime import datetime, timedelta, timezone
from functools import cache
from hashlib import sha256
from pathlib import Path
from uuid import UUID

from jinja2 import Environment, PackageLoader, StrictUndefined

from furiwake.atomic import replacing
from furiwake.errors import FuriwakeError
from furiwake.feeds.channels import Channel
from furiwake.feeds.identity import digest
from furiwake.feeds.markup import xml_characters
from furiwake.feeds.state import State

PAGE = "index.html"
_SIGNATURE = "Written by furiwake route, which will replace this file."
_JAPAN = timezone(timedelta(hours=9))


def check_replaceable(folder: Path, channels: Sequence[Channel]) -> None:
    for name in (PAGE, *(channel.file for channel in channels)):
        if (folder / name).exists() and not _is_signed(folder / name):
            raise FuriwakeError(
                f"{folder / name} was not written by furiwake route. "
                "Move it, or choose another folder with -o."
            )


def remove_retired(folder: Path, names: Iterable[str]) -> None:
    """Delete the feeds of channels that the model no longer has."""
    for name in names:
        if _is_signed(path := folder / Path(name).name):
            path.unlink()


def publish(folder: Path, channels: Sequence[Channel], state: State) -> None:
    changes = []
    for channel in channels:
        updated = max((item.story.updated for item in channel.items), default=state.created)
        changes.append(updated)
        _write(folder / channel.file, "channel.xml", channel=channel, site=state.id, at=updated)
    script = _templates().get_template("tabs.js").render()
    script_hash = b64encode(sha256(script.encode()).digest()).decode()
    _write(
        folder / PAGE,
        "page.html",
        channels=channels,
        at=max(changes),
        script=script,
        script_hash=script_hash,
    )


def _is_signed(path: Path) -> bool:
    if not path.is_file():
        return False
    with path.open("rb") as file:
        return _SIGNATURE.encode() in file.read(200)


def _write(path: Path, template: str, **values: object) -> None:
    content = xml_characters(_templates().get_template(template).render(values)).encode()
    # An untouched file keeps its date, so readers' own conditional requests work.
    if not path.exists() or path.read_bytes() != content:
        with replacing(path) as file:
            file.write(content)


def _japan_time(stamp: str) -> str:
    return datetime.fromisoformat(stamp).astimezone(_JAPAN).strftime("%Y/%m/%d %H:%M JST")


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("furiwake.feeds"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["japan_time"] = _japan_time
    templates.globals.update(signature=_SIGNATURE, urn=lambda *parts: UUID(digest(*parts)).urn)
    return templates
