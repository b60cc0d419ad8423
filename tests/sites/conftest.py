import pytest
from sites.search_servers import KEYS, SearchServer

from furiwake import sites
from furiwake.sites.search import client


@pytest.fixture(autouse=True)
def settings(monkeypatch, tmp_path):
    for variable, value in {**KEYS, "LC_ALL": "C.UTF-8", "NO_PROXY": "127.0.0.1"}.items():
        monkeypatch.setenv(variable, value)
    monkeypatch.setenv("FURIWAKE_SEARCHES", str(tmp_path / "searches"))
    monkeypatch.setattr(client, "RETRY_PAUSES", (0.0, 0.0, 0.0))


@pytest.fixture
def serve():
    servers = []

    def start(service="brave"):
        servers.append(SearchServer(service))
        return servers[-1]

    yield start
    for server in servers:
        server.shutdown()
        server.server_close()


@pytest.fixture
def find(tmp_path):
    def run(server, names, **options):
        options = {"cache": tmp_path / "searches", "rate": 1000, "endpoint": server.url} | options
        return sites.find(names, server.service, **options)

    return run
