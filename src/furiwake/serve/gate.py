"""What every request passes through: the guard, the size limit, the error handling, the metrics."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping
from time import perf_counter

from starlette.responses import Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from furiwake.serve.guard import MAX_REQUEST_BYTES, SECURITY_HEADERS, Guard, too_large
from furiwake.serve.messages import Refusal, error_response, log_fault
from furiwake.serve.metrics import Metrics

_BODY_SECONDS = 120

Shortcut = Callable[[bytes], Awaitable[Response]]


async def _read_body(receive: Receive) -> bytes:
    chunks, size = [], 0
    try:
        async with asyncio.timeout(_BODY_SECONDS):
            while (message := await receive())["type"] == "http.request":
                chunks.append(message.get("body", b""))
                size += len(chunks[-1])
                if size > MAX_REQUEST_BYTES:
                    raise too_large()
                if not message.get("more_body"):
                    return b"".join(chunks)
    except TimeoutError:
        pass
    raise Refusal(408, "The whole body did not arrive in time.")


class Gate:
    """Posts to a path in `shortcuts` skip the framework, which costs more than classifying does.

    Other endpoints find the body in `scope["body"]`.
    """

    def __init__(
        self, app: ASGIApp, guard: Guard, metrics: Metrics, shortcuts: Mapping[str, Shortcut]
    ) -> None:
        self._app, self._guard, self._metrics, self._shortcuts = app, guard, metrics, shortcuts

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self._app(scope, receive, send)
        if scope["type"] != "http":
            return
        start, status = perf_counter(), 0
        method, path = scope["method"], scope["path"]
        shortcut = self._shortcuts.get(path) if method == "POST" else None

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                message["headers"] = [*message["headers"], *SECURITY_HEADERS]
            await send(message)

        try:
            self._guard.check(method, path, dict(scope["headers"]))
            scope["body"] = body = await _read_body(receive)
            answer = await shortcut(body) if shortcut else self._app
            await answer(scope, receive, sending)
        except Exception as error:
            response = error_response(error)
            if response.status_code >= 500:
                log_fault(error)
            if not status:
                await response(scope, receive, sending)
        # Only declared routes become metric labels: a path is the client's own text.
        route = path if shortcut else getattr(scope.get("route"), "path", "other")
        self._metrics.count_request(route, status, perf_counter() - start)
