"""What to serve, to whom, and where its feedback is kept."""

import re
from dataclasses import dataclass, field
from pathlib import Path

from typer import get_app_dir

from furiwake.errors import FuriwakeError
from furiwake.model import BUNDLED, model_path

LOOPBACK = ("127.0.0.1", "::1", "localhost")


@dataclass(frozen=True)
class Options:
    model: str
    host: str = "127.0.0.1"
    port: int = 8000
    token: str | None = field(default=None, repr=False)
    feedback: str | None = None
    workers: int = 1
    sites_model: str | None = None

    def __post_init__(self) -> None:
        if self.token is not None and not re.fullmatch("[!-~]+", self.token):
            raise FuriwakeError("A token is ASCII letters, digits and punctuation, with no spaces.")
        if self.host not in LOOPBACK and not self.token:
            raise FuriwakeError(
                f"Listening on '{self.host}' needs a token. Set FURIWAKE_TOKEN or give --token."
            )

    @property
    def model_file(self) -> Path:
        return Path(model_path(self.model))

    @property
    def feedback_file(self) -> Path:
        """Beside the model; for the bundled one, in the user's own folder of application data."""
        if self.feedback:
            return Path(self.feedback)
        if self.model_file.resolve() == Path(model_path(BUNDLED)).resolve():
            return Path(get_app_dir("furiwake")) / f"{BUNDLED}.feedback.sqlite"
        return Path(f"{self.model_file}.feedback.sqlite")
