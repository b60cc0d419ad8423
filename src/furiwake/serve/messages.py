"""Requests and answers as bytes. No error, sent or logged, repeats a request's text."""

import json
import sqlite3
import traceback
from collections.abc import Mapping, Sequence
from typing import Any, TypeVar

import numpy as np
from fastapi.exceptions import RequestValidationError
from pydantic import BaseModel, ValidationError
from starlette.exceptions import HTTPException
from starlette.responses import Response

from furiwake.errors import FuriwakeError, log
from furiwake.serve.schemas import MAX_VALUES
from furiwake.tables.cells import json_text, utf8

JSON = "application/json"

_Schema = TypeVar("_Schema", bound=BaseModel)


class Refusal(HTTPException):
    """A request that is turned away, with its status and cause."""


def json_response(
    value: Any, status: int = 200, headers: Mapping[str, str] | None = None
) -> Response:
    return Response(utf8(json_text(value)), status, headers, JSON)


def _has_too_many_values(body: bytes) -> bool:
    """Counted without parsing, which keeps every other request waiting until it ends."""
    if len(body) <= MAX_VALUES:
        return False
    codes = np.frombuffer(body, np.uint8)
    begins_value = (codes == ord(",")) | (codes == ord("[")) | (codes == ord("{"))
    if np.count_nonzero(begins_value) <= MAX_VALUES:
        return False
    unescaped = np.frombuffer(body.replace(rb"\\", b"__").replace(rb"\"", b"__"), np.uint8)
    in_string = np.logical_xor.accumulate(unescaped == ord('"'))
    return bool(np.count_nonzero(begins_value & ~in_string) > MAX_VALUES)


def parsed(body: bytes, schema: type[_Schema]) -> _Schema:
    if _has_too_many_values(body):
        raise Refusal(413, f"The JSON has over {MAX_VALUES:,} values. Send it in parts.")
    try:
        value = json.loads(body.decode("utf-8-sig", "surrogatepass"))
    except json.JSONDecodeError as error:
        place = f"line {error.lineno}, column {error.colno}"
        raise Refusal(400, f"The body is not JSON: {error.msg} ({place}).") from None
    except UnicodeDecodeError:
        raise Refusal(400, "The body is not UTF-8.") from None
    except (RecursionError, ValueError):
        raise Refusal(400, "The JSON is nested too deeply or has too long a number.") from None
    fields = schema.__pydantic_fields__
    if not isinstance(value, dict) or not value.keys() <= fields.keys():
        raise Refusal(422, f"The body must be an object with no keys but: {', '.join(fields)}.")
    try:
        return schema.model_validate(value)
    except ValidationError as error:
        raise Refusal(422, _first_fault(error.errors(include_input=False))) from None


def _first_fault(errors: Sequence[Mapping[str, Any]]) -> str:
    return f"{'.'.join(map(str, errors[0]['loc']))}: {errors[0]['msg']}."


def error_response(error: Exception) -> Response:
    if isinstance(error, HTTPException):
        return json_response({"detail": error.detail}, error.status_code, error.headers)
    if isinstance(error, RequestValidationError):
        return json_response({"detail": _first_fault(error.errors())}, 422)
    if isinstance(error, FuriwakeError):
        return json_response({"detail": str(error)}, 422)
    if isinstance(error, sqlite3.OperationalError):
        return json_response({"detail": f"The feedback file cannot be used: {error}."}, 503)
    return json_response({"detail": "The server failed. Its log says where."}, 500)


def log_fault(error: Exception) -> None:
    """Log where it happened. An exception's own message may quote a text, so it is left out."""
    name = getattr(error, "sqlite_errorname", type(error).__name__)
    log.error("%s at:\n%s", name, "".join(traceback.format_tb(error.__traceback__)).rstrip())
