"""Errors that are the user's to fix, as opposed to faults in furiwake, and warnings."""

import logging
from importlib.util import find_spec

# Unless the program sets up logging, Python prints these warnings plainly on standard error.
log = logging.getLogger("furiwake")


class FuriwakeError(ValueError):
    """Bad input or a refused request. The message says what to do next."""


def require_extra(extra: str, *modules: str) -> None:
    """Refuse, with the install line, unless every module of an optional extra is present."""
    if not all(find_spec(module) for module in modules):
        raise FuriwakeError(
            f"This needs the '{extra}' extra. In furiwake's source folder, run: "
            f'pip install ".[{extra}]"'
        )
