"""`POST /classify`, and where work is done so that large requests leave small ones alone."""

import asyncio
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, TypeVar

from starlette.responses import Response

from furiwake.errors import FuriwakeError
from furiwake.model import Model
from furiwake.serve.live import LiveModel
from furiwake.serve.messages import JSON, parsed
from furiwake.serve.metrics import Metrics
from furiwake.serve.schemas import MAX_PROBABILITIES, ClassifyRequest
from furiwake.tables.cells import json_text, utf8

_SMALL_BYTES = 1 << 16
# Handing over to a thread costs more than answering a request of up to this many texts x labels.
_SMALL_CELLS = 1000
_MEDIUM_BYTES = 1 << 19
_MEDIUM_CELLS = 20_000

_Result = TypeVar("_Result")


class Lane(ThreadPoolExecutor):
    """One thread for one kind of slow work. More would only take turns away from the event loop."""

    def __init__(self) -> None:
        super().__init__(1, "furiwake-work")

    async def run(self, work: Callable[..., _Result], *arguments: Any) -> _Result:
        return await asyncio.wrap_future(self.submit(work, *arguments))


class Classifier:
    def __init__(self, live: LiveModel, metrics: Metrics) -> None:
        self._live, self._metrics = live, metrics
        self._medium, self._large = Lane(), Lane()

    def lane_for(self, size: int, cells: int = 0) -> Lane:
        return self._medium if size <= _MEDIUM_BYTES and cells <= _MEDIUM_CELLS else self._large

    async def answer(self, body: bytes) -> Response:
        if len(body) <= _SMALL_BYTES:
            asked = parsed(body, ClassifyRequest)
        else:
            asked = await self.lane_for(len(body)).run(parsed, body, ClassifyRequest)
        model = (await self._live.current()).model
        cells = len(asked.texts) * len(model.state.labels)
        if cells > MAX_PROBABILITIES and asked.probabilities:
            raise FuriwakeError(
                f"The answer would hold over {MAX_PROBABILITIES:,} probabilities. "
                'Send fewer texts, or "probabilities": false.'
            )
        if len(body) <= _SMALL_BYTES and cells <= _SMALL_CELLS:
            content = self._encoded(model, asked)
        else:
            content = await self.lane_for(len(body), cells).run(self._encoded, model, asked)
        return Response(content, media_type=JSON)

    def _encoded(self, model: Model, asked: ClassifyRequest) -> bytes:
        """Encoded a piece at a time, as the encoder holds the interpreter's lock until it ends."""
        step = max(1, _SMALL_CELLS // len(model.state.labels))
        pieces = [
            utf8(json_text(self._predictions(model, asked, asked.texts[at : at + step]))[1:-1])
            for at in range(0, len(asked.texts), step)
        ]
        return b'{"predictions": [%b]}' % b", ".join(pieces)

    def _predictions(
        self, model: Model, asked: ClassifyRequest, texts: Sequence[str | None]
    ) -> list[dict[str, Any]]:
        rows = []
        for answer in map(model.classify, texts):
            label, probability, reason = answer.label, answer.probability, answer.reason
            if probability is not None and probability < asked.min_probability:
                label, probability, reason = None, None, "below_threshold"
            row: dict[str, Any] = {"label": label, "probability": probability, "reason": reason}
            if asked.probabilities:
                row["probabilities"] = answer.probabilities
            self._metrics.count_prediction(label)
            rows.append(row)
        return rows
