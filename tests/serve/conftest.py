import shutil

import pytest
from serve.service import LABELS, TEXTS, Service

import furiwake


@pytest.fixture(scope="session")
def small_model():
    return furiwake.train(TEXTS, LABELS)


@pytest.fixture
def model_file(small_model, tmp_path):
    small_model.save(tmp_path / "small.furiwake")
    return tmp_path / "small.furiwake"


@pytest.fixture(scope="session")
def _shared(small_model, tmp_path_factory):
    folder = tmp_path_factory.mktemp("service")
    small_model.save(folder / "small.furiwake")
    running = Service(folder, folder / "small.furiwake")
    yield running
    running.stop()
    shutil.rmtree(folder)


@pytest.fixture
def service(_shared):
    """One server for many tests, each of which finds it without feedback."""
    yield _shared
    _shared.undo_all()


@pytest.fixture
def start(tmp_path):
    """Start a server of the test's own."""
    started = []

    def starting(model, *options, **more):
        started.append(Service(tmp_path, model, *options, **more))
        return started[-1]

    yield starting
    for running in started:
        running.stop()
