"""The model file: safetensors arrays, and one JSON header with the version and a checksum."""

import hashlib
import json
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from safetensors import SafetensorError
from safetensors.numpy import load, save
from scipy import sparse

from furiwake.atomic import check_writable, replacing, temporary
from furiwake.calibration import Window
from furiwake.errors import FuriwakeError
from furiwake.features.folding import Folded, as_text, code_points, offsets_of
from furiwake.features.vocabulary import Vocabulary
from furiwake.kernels.lanes import Array
from furiwake.labels import Labels
from furiwake.methods import NBSVM, nbsvm
from furiwake.methods.counts import Counts
from furiwake.settings import Settings
from furiwake.state import State

FORMAT_VERSION = 1
_KEY = "furiwake"
_MAX_HEADER_BYTES = 100_000_000  # As in safetensors.


def _as_json(header: Mapping[str, Any]) -> str:
    return json.dumps(header, separators=(",", ":"), allow_nan=False)


def _checksum(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> str:
    digest = hashlib.sha256(_as_json(header).encode())
    for name, array in sorted(arrays.items()):
        digest.update(f"{name} {array.dtype} {array.shape}".encode())
        digest.update(array.reshape(-1).view(np.uint8).data)
    return digest.hexdigest()


def _narrowed(numbers: Array) -> Array:
    return numbers.astype(np.min_scalar_type(int(numbers.max(initial=0))))


def write(
    path: str | os.PathLike[str], state: State, text_columns: Sequence[str], notes: dict[str, Any]
) -> None:
    counts, spellings = state.counts, state.counts.vocabulary.spellings
    spelled = as_text(spellings.codes).encode("utf-8", "surrogatepass")
    arrays = {
        "features.keys": counts.vocabulary.keys,
        "features.spellings": np.frombuffer(spelled, np.uint8),
        "features.lengths": _narrowed(spellings.lengths),
        "counts.lengths": _narrowed(np.diff(counts.table.indptr)),
        "counts.labels": _narrowed(counts.table.indices),
        **{f"counts.{power}": _narrowed(table.data) for power, table in counts.tables.items()},
        **{f"window.{name}": array for name, array in vars(state.window).items()},
        "curve": state.curve,
    }
    if state.digests is not None:
        arrays["digests"] = state.digests
    if state.fitted:
        arrays["weights"] = state.fitted.weights[0, :, : len(state.labels)]
        arrays["bias"] = state.fitted.bias
    arrays = {name: np.ascontiguousarray(array) for name, array in arrays.items()}
    header = {
        "format": FORMAT_VERSION,
        "settings": state.settings.describe(),
        "labels": sorted(state.labels.spellings.items(), key=repr),
        "exact": counts.exact,
        "text_columns": list(text_columns),
        "summary": state.summary,
        "notes": notes,
    }
    header = json.loads(_as_json(header))
    header["checksum"] = _checksum(header, arrays)
    with replacing(path) as file:
        file.write(save(arrays, {_KEY: _as_json(header)}))


def _header(file: BinaryIO) -> Any:
    """Read by itself, so that a large file of another kind is refused quickly."""
    if (size := int.from_bytes(file.read(8), "little")) > _MAX_HEADER_BYTES:
        raise ValueError("not safetensors")
    return json.loads(json.loads(file.read(size))["__metadata__"][_KEY])


def is_model(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return "format" in _header(file)
    except (ValueError, LookupError, TypeError):
        return False


def read(path: str) -> tuple[State, list[str], dict[str, Any]]:
    """A file's state, text columns and notes."""
    if not Path(path).is_file():
        raise FuriwakeError(f"There is no model file {path}. Make one with: furiwake train")
    try:
        # Never mapped: a mapped file that is overwritten in place kills the process.
        with Path(path).open("rb") as file:
            header = _header(file)
            if header["format"] > FORMAT_VERSION:
                raise FuriwakeError(
                    f"{path} has format version {header['format']}, which is newer than this "
                    f"furiwake can read ({FORMAT_VERSION}). Upgrade furiwake."
                )
            file.seek(0)
            arrays = load(file.read())
        if header.pop("checksum") != _checksum(header, arrays):
            raise FuriwakeError(f"{path} is damaged or was altered: its checksum does not match.")
        return _state(header, arrays), header["text_columns"], header["notes"]
    except FuriwakeError:
        raise
    except (SafetensorError, ValueError, LookupError, TypeError, AttributeError, RecursionError):
        raise FuriwakeError(
            f"{path} is not a furiwake model, or it is truncated or damaged."
        ) from None


def _shaped(array: Array, dtype: type, *shape: int) -> Array:
    """Kernels check no bounds, so nothing reaches them in a shape that they do not expect."""
    if array.shape != shape:
        raise ValueError("unexpected shape")
    return array.astype(dtype, casting="safe", copy=False)


def _state(header: Mapping[str, Any], arrays: Mapping[str, Array]) -> State:
    settings, labels = Settings.from_description(header["settings"]), Labels(dict(header["labels"]))
    names, features = labels.identities, len(arrays["features.keys"])

    def offsets(name: str) -> Array:
        return offsets_of(_shaped(arrays[name], np.uint32, features).astype(np.int64))

    spelled = code_points(arrays["features.spellings"].tobytes().decode("utf-8", "surrogatepass"))
    bounds = offsets("features.lengths")
    spellings = Folded(_shaped(spelled, np.uint32, bounds[-1]), bounds)
    vocabulary = Vocabulary(_shaped(arrays["features.keys"], np.uint64, features), spellings)
    cells = arrays["counts.labels"].astype(np.int32), offsets("counts.lengths").astype(np.int32)
    tables = {}
    for power in settings.powers:
        sums = arrays[f"counts.{power}"].astype(np.int64)
        tables[power] = sparse.csr_array((sums, *cells), (features, len(names)))
        tables[power].check_format()
    documents = np.array([labels.documents[name] for name in names], np.int64)
    counts = Counts(vocabulary, names, documents, tables, header["exact"])
    fitted = None
    if settings.method == NBSVM:
        weights = _shaped(arrays["weights"], np.float32, features, len(names))
        fitted = nbsvm.scorer_of(vocabulary, weights, _shaped(arrays["bias"], float, len(names)))
    window = Window(*(arrays[f"window.{stored.name}"] for stored in fields(Window)))
    curve = _shaped(arrays["curve"], np.float64, max(2, len(arrays["curve"]) // 2 * 2))
    digests = arrays.get("digests")
    return State(settings, labels, counts, fitted, digests, window, curve, header["summary"])


@contextmanager
def locked(path: str | os.PathLike[str]) -> Iterator[None]:
    """Let one process at a time read, change and write back a model file."""
    from filelock import FileLock

    check_writable(path)
    target = Path(path).resolve()
    lock = target.with_name(f".{target.name}.lock")
    # Removed while still held: filelock starts again if the file that it locked has gone.
    with FileLock(lock), temporary(lock):
        yield
