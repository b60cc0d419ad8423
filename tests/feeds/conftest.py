from threading import Thread

import pytest
from feeds.publisher import FOOD, MONEY, SPORT, Publisher

import furiwake


@pytest.fixture
def publisher():
    with Publisher() as server:
        Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def teach():
    """A tiny real model that gives these labels to sport, food and money, in that order."""

    def train(*labels):
        texts = [SPORT, FOOD, MONEY][: len(labels)]
        return furiwake.train(texts, labels, method="multinomial", calibrate=False)

    return train


@pytest.fixture(scope="session")
def model(teach):
    return teach("スポーツ", "グルメ", "経済")


@pytest.fixture(scope="session")
def model_file(model, tmp_path_factory):
    path = tmp_path_factory.mktemp("feeds") / "tiny.furiwake"
    model.save(path)
    return path
