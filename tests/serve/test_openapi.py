"""Requests generated from the description, both valid and not, never get a 5xx."""

import schemathesis
from hypothesis import given, settings
from hypothesis import strategies as st
from schemathesis import GenerationMode
from schemathesis.checks import not_a_server_error
from schemathesis.specs.openapi.checks import response_schema_conformance, status_code_conformance

CHECKS = [not_a_server_error, status_code_conformance, response_schema_conformance]


def test_generated_requests_get_no_server_error(service):
    description = schemathesis.openapi.from_dict(service.get("/openapi.json").json())
    operations = [found.ok() for found in description.get_all_operations()]
    accepted = set()
    for operation in operations:
        modes = (
            list(GenerationMode) if operation.body or operation.query else [GenerationMode.POSITIVE]
        )

        @settings(max_examples=40)
        @given(st.one_of([operation.as_strategy(generation_mode=mode) for mode in modes]))
        def send(case):
            if case.call_and_validate(base_url=service.url, checks=CHECKS).status_code == 200:
                accepted.add(case.operation.label)

        send()
    posts = {
        f"POST /{name}" for name in ("classify", "explain", "feedback", "sites", "tables/sort")
    }
    assert posts | {"GET /model", "GET /healthz", "GET /metrics", "GET /feedback"} <= accepted
    assert "DELETE /feedback/{id}" in {operation.label for operation in operations}
