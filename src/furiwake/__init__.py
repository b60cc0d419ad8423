"""Sort Japanese text with Naive Bayes and its descendants."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from furiwake.errors import FuriwakeError

if TYPE_CHECKING:
    from furiwake.answers import Prediction
    from furiwake.evaluation.audit import audit
    from furiwake.evaluation.tuning import tune
    from furiwake.features.mecab import MeCab
    from furiwake.model import Model, load, merge, train

__version__ = "0.1.0"
__all__ = [
    "FuriwakeError",
    "MeCab",
    "Model",
    "Prediction",
    "audit",
    "load",
    "merge",
    "train",
    "tune",
]

# Imported on first use, so that the command line can start without NumPy and Numba.
_HOMES = {
    "MeCab": "features.mecab",
    "Prediction": "answers",
    "audit": "evaluation.audit",
    "tune": "evaluation.tuning",
    **dict.fromkeys(["Model", "load", "merge", "train"], "model"),
}


def __getattr__(name: str) -> Any:
    if name in ("sklearn", "sites", "feeds", "serve", "cluster"):
        return import_module(f"furiwake.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'furiwake' has no attribute {name!r}")
    return getattr(import_module(f"furiwake.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted([*globals(), *_HOMES])
