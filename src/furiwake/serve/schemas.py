"""The shapes of requests and answers, and their limits. The OpenAPI description comes from them."""

from dataclasses import fields
from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, GetPydanticSchema, WithJsonSchema, create_model
from pydantic_core import PydanticCustomError, core_schema

from furiwake import explanation
from furiwake.labels import Label

MAX_VALUES = 300_000
MAX_TEXTS = 100_000
MAX_PROBABILITIES = 5_000_000
MAX_FEEDBACK_CHARACTERS = 100_000
MAX_LABEL_CHARACTERS = 200
MAX_SITE_RESULTS = 10_000
MAX_ID = 2**53 - 1

_EXAMPLE = "東京でサッカー大会が開催された。"


def _text_up_to(limit: int, integers: bool = False) -> Any:
    """Pydantic's own length check refuses a string with a lone surrogate, which is fair text."""
    expected = f"a string of 1 to {limit:,} characters" + " or an integer" * integers

    def checked(value: Any) -> Any:
        is_text = type(value) is str and 0 < len(value) <= limit
        if is_text or (integers and type(value) is int and abs(value) <= MAX_ID):
            return value
        raise PydanticCustomError("text", "Input should be {expected}", {"expected": expected})

    text = {"type": "string", "minLength": 1, "maxLength": limit}
    number = {"type": "integer", "minimum": -MAX_ID, "maximum": MAX_ID}
    return Annotated[
        Any,
        GetPydanticSchema(lambda *_: core_schema.no_info_plain_validator_function(checked)),
        WithJsonSchema({"anyOf": [text, number]} if integers else text),
    ]


_FeedbackText = _text_up_to(MAX_FEEDBACK_CHARACTERS)
_FeedbackLabel = _text_up_to(MAX_LABEL_CHARACTERS, integers=True)


class _Request(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid")


class ClassifyRequest(_Request):
    texts: list[str | None] = Field(max_length=MAX_TEXTS, fail_fast=True, examples=[[_EXAMPLE]])
    min_probability: float = Field(0.0, ge=0, le=1, description="Give no label below this.")
    probabilities: bool = Field(True, description="Give every label's probability too.")


class ExplainRequest(_Request):
    text: str = Field(examples=[_EXAMPLE])


class FeedbackRequest(_Request):
    text: _FeedbackText  # type: ignore[valid-type]
    label: _FeedbackLabel  # type: ignore[valid-type]


class SearchResult(BaseModel):
    """Other keys are ignored, so that a search service's rows can be passed on as they are."""

    model_config = ConfigDict(strict=True)

    comp_name: str | None = Field(description="The name that was searched for.")
    url: str | None
    title: str | None = None
    description: str | None = None
    address: str | None = None
    rank: int | None = None


class SitesRequest(_Request):
    results: list[SearchResult] = Field(max_length=MAX_SITE_RESULTS, fail_fast=True)


class Prediction(BaseModel):
    label: Label | None
    probability: float | None
    reason: str | None = Field(description="blank, unknown, ruled_out or below_threshold.")
    probabilities: dict[str, float] | None = None


class Predictions(BaseModel):
    predictions: list[Prediction]


_explained: dict[str, Any] = {
    part.name: (part.type, ...) for part in fields(explanation.Explanation) if part.name != "text"
}
Explanation = create_model("Explanation", **_explained)


class Stored(BaseModel):
    id: int


class SiteVerdict(BaseModel):
    label: int | None = Field(description="1 for the organisation's own page, 0 for another.")
    probability: float | None = Field(description="That the page is its own.")
    reasons: str


class SiteVerdicts(BaseModel):
    predictions: list[SiteVerdict]


class DoubtfulRow(BaseModel):
    row: int = Field(description="Counted from 1 among the data rows.")
    text: str


class Review(BaseModel):
    rows: int
    text_columns: list[str]
    labels: list[tuple[Label | None, int]] = Field(description="Rows a label, commonest first.")
    corrected: int = Field(description="Rows whose text has feedback.")
    doubtful: list[DoubtfulRow] = Field(description="Least certain first.")
    notes: list[str]


class Problem(BaseModel):
    detail: str


def json_body(schema: type[BaseModel]) -> dict[str, Any]:
    """OpenAPI for a body that the endpoint parses itself."""
    described = schema.model_json_schema()
    for definition in described.pop("$defs", {}).values():
        (rows,) = (field for field in described["properties"].values() if "items" in field)
        rows["items"] = definition
    return {
        "requestBody": {"required": True, "content": {"application/json": {"schema": described}}}
    }
