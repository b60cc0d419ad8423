"""The routes."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from importlib import resources
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Depends, FastAPI, Path, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.security import HTTPBearer
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp

import furiwake
from furiwake.description import describe
from furiwake.errors import FuriwakeError
from furiwake.labels import Label
from furiwake.serve import schemas
from furiwake.serve.classifying import Classifier, Lane
from furiwake.serve.gate import Gate
from furiwake.serve.guard import Guard
from furiwake.serve.live import LiveModel
from furiwake.serve.messages import Refusal, error_response, json_response, parsed
from furiwake.serve.metrics import CONTENT_TYPE, Metrics
from furiwake.serve.options import Options
from furiwake.serve.schemas import json_body
from furiwake.serve.uploads import MEDIA_TYPES, Upload, as_file, review_upload, sort_upload

_PAGE_TYPES = {
    "html": "text/html",
    "css": "text/css",
    "js": "text/javascript",
    "svg": "image/svg+xml",
}
_BINARY = {"schema": {"type": "string", "format": "binary"}}
_FILE_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _BINARY}}}
_FILE_ANSWER: dict[int | str, Any] = {200: {"content": {kind: {} for kind in MEDIA_TYPES.values()}}}

Format = Literal["csv", "tsv", "jsonl", "json", "parquet", "xlsx"]


async def _body(request: Request) -> bytes:
    body: bytes = request.scope["body"]
    return body


Body = Annotated[bytes, Depends(_body)]


async def _upload(
    body: Body,
    name: Annotated[str, Query(max_length=255, description="Its extension tells the format.")] = "",
    text: Annotated[list[str] | None, Query(description="The text columns.")] = None,
    sheet: str | None = None,
    encoding: str | None = None,
) -> Upload:
    return Upload(body, name or "The file", text or (), sheet, encoding)


Uploaded = Annotated[Upload, Depends(_upload)]


def _download(content: bytes, stem: str, format: str) -> Response:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{format}"'}
    return Response(content, headers=headers, media_type=MEDIA_TYPES[format])


def _add_model_routes(api: APIRouter, live: LiveModel, classifier: Classifier) -> None:
    @api.post(
        "/classify",
        response_model=schemas.Predictions,
        openapi_extra=json_body(schemas.ClassifyRequest),
    )
    async def classify(body: Body) -> Response:
        """One prediction a text, in order."""
        return await classifier.answer(body)

    @api.post(
        "/explain",
        response_model=schemas.Explanation,
        openapi_extra=json_body(schemas.ExplainRequest),
    )
    async def explain(body: Body) -> Response:
        """The evidence for a text's label, as spans counted in code points."""
        model = (await live.current()).model

        def work() -> Response:
            return json_response(model.explain(parsed(body, schemas.ExplainRequest).text).to_dict())

        return await classifier.lane_for(len(body)).run(work)

    @api.get("/model")
    async def model() -> Response:
        """The labels and settings, which file is served, and how much feedback is in force."""
        served = await live.current()
        feedback = {
            "enabled": live.takes_feedback,
            "corrections": served.corrections,
            "refused": list(served.refused),
            "revision": served.revision,
        }
        file = {"sha256": served.file_digest, "problem": live.file_problem}
        return json_response({**describe(served.model), "file": file, "feedback": feedback})


def _add_feedback_routes(api: APIRouter, live: LiveModel, lane: Lane) -> None:
    @api.post("/feedback", openapi_extra=json_body(schemas.FeedbackRequest))
    async def correct(body: Body) -> schemas.Stored:
        """Give a text's right label. It is on disk and in effect when the answer comes."""
        given = await asyncio.to_thread(parsed, body, schemas.FeedbackRequest)
        return schemas.Stored(id=await live.correct(given.text, given.label))

    @api.delete("/feedback/{id}")
    async def undo(id: Annotated[int, Path(ge=0, le=schemas.MAX_ID)]) -> schemas.Stored:
        """Take a correction back. An earlier one for the same text is then in force again."""
        await live.undo(id)
        return schemas.Stored(id=id)

    @api.get("/feedback", responses=_FILE_ANSWER)
    async def export(
        format: Format = "jsonl",
        last: Annotated[int | None, Query(ge=1, description="Only the newest so many.")] = None,
    ) -> Response:
        """The corrections in force, oldest first, as training rows: id, date, text, label."""

        def work() -> bytes:
            with live.store.snapshot() as snapshot:
                return as_file(snapshot.training_rows(last), format)

        return _download(await lane.run(work), "feedback", format)


def _add_table_routes(api: APIRouter, live: LiveModel, lane: Lane) -> None:
    def corrections() -> dict[bytes, Label]:
        if not live.takes_feedback:
            return {}
        with live.store.snapshot() as snapshot:
            return snapshot.labels_by_digest()

    @api.post("/tables/sort", openapi_extra=_FILE_BODY, responses=_FILE_ANSWER)
    async def sort_table(
        upload: Uploaded,
        format: Format | None = None,
        corrected: Annotated[bool, Query(description="Add each row's feedback label.")] = False,
    ) -> Response:
        """The table with its predictions added, by default in its own format."""
        model, chosen = (await live.current()).model, format or upload.format
        content = await lane.run(
            lambda: sort_upload(upload, model, chosen, corrections() if corrected else None)
        )
        return _download(content, "sorted", chosen)

    @api.post("/tables/review", openapi_extra=_FILE_BODY, response_model=schemas.Review)
    async def review_table(
        upload: Uploaded, limit: Annotated[int, Query(ge=1, le=1000)] = 100
    ) -> Response:
        """The table's rows by label, and its least certain texts that have no feedback yet."""
        model = (await live.current()).model
        return await lane.run(
            lambda: json_response(review_upload(upload, model, limit, corrections()))
        )


def _add_sites_route(api: APIRouter, site_model: str | None) -> None:
    lane = Lane()

    @cache
    def judge() -> Any:
        return furiwake.sites.load(site_model)

    if site_model:
        judge()

    def work(body: bytes) -> Response:
        try:
            model = judge()
        except FuriwakeError as missing_extra:
            raise Refusal(404, str(missing_extra)) from None
        columns = model.predict(map(vars, parsed(body, schemas.SitesRequest).results))
        rows = zip(columns["predicted"], columns["probability"], columns["reasons"], strict=True)
        keys = list(schemas.SiteVerdict.model_fields)
        return json_response({"predictions": [dict(zip(keys, row, strict=True)) for row in rows]})

    @api.post(
        "/sites", response_model=schemas.SiteVerdicts, openapi_extra=json_body(schemas.SitesRequest)
    )
    async def sites(body: Body) -> Response:
        """Which search results are the organisation's own pages. Needs the `sites` extra."""
        return await lane.run(work, body)


def _add_public_routes(app: FastAPI) -> list[str]:
    """The page and the health check, which tell nothing about the model. Gives their paths."""
    files = {
        "/" if file.name == "index.html" else f"/page/{file.name}": (file.read_bytes(), kind)
        for file in (resources.files("furiwake.serve") / "page").iterdir()
        if (kind := _PAGE_TYPES.get(file.name.rpartition(".")[2]))
    }

    async def page(request: Request) -> Response:
        content, kind = files[request.scope["path"]]
        return Response(content, media_type=kind)

    for path in files:
        app.add_api_route(path, page, methods=["GET", "HEAD"], include_in_schema=False)

    @app.head("/healthz", include_in_schema=False)
    @app.get("/healthz")
    async def health() -> dict[str, str]:
        """Answers once a model is being served."""
        return {"status": "ok"}

    return [*files, "/healthz"]


def create_app(options: Options, live: LiveModel | None = None) -> ASGIApp:
    """The service as an ASGI application. Its server must run the lifespan protocol."""
    served = live or LiveModel(options)
    metrics = Metrics(served)
    classifier = Classifier(served, metrics)

    @asynccontextmanager
    async def lifespan(_: FastAPI) -> AsyncIterator[None]:
        watching = asyncio.create_task(served.watch())
        yield
        watching.cancel()
        served.close()

    async def answer_error(_: Request, error: Exception) -> Response:
        return error_response(error)

    handled = HTTPException, RequestValidationError, FuriwakeError, Exception
    app = FastAPI(
        title="furiwake",
        version=furiwake.__version__,
        lifespan=lifespan,
        # FastAPI's own pages load scripts from other hosts, and its telemetry records bad input.
        docs_url=None,
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        exception_handlers=dict.fromkeys(handled, answer_error),
        responses={"4XX": {"model": schemas.Problem, "description": "Refused, with the cause."}},
    )
    # The guard checks the token; this only puts it in the description.
    api = APIRouter(dependencies=[Depends(HTTPBearer(auto_error=False))] if options.token else [])
    _add_model_routes(api, served, classifier)
    _add_feedback_routes(api, served, Lane())
    _add_table_routes(api, served, Lane())
    _add_sites_route(api, options.sites_model)

    @api.get("/metrics", response_class=Response, responses={200: {"content": {"text/plain": {}}}})
    def prometheus_metrics() -> Response:
        return Response(metrics.exposition(), media_type=CONTENT_TYPE)

    app.include_router(api)
    guard = Guard(options.token, _add_public_routes(app), ["/tables/sort", "/tables/review"])
    return Gate(app, guard, metrics, {"/classify": classifier.answer})
