from functools import cache

import pytest
from scale.archive import accuracy, articles, columns

import furiwake
from furiwake.training import corpus as training_corpus


@pytest.fixture(scope="session")
def rows():
    return articles(2000)


@pytest.fixture(scope="session")
def in_memory(rows):
    return furiwake.train(*columns(rows), method="multinomial")


@pytest.fixture
def small_shards(monkeypatch):
    """The generated rows then make about eight shards."""
    monkeypatch.setattr(training_corpus, "SHARD_CHARACTERS", 40_000)


@pytest.fixture(scope="session")
def accuracy_in_memory(corpus):
    @cache
    def measure(name):
        model = furiwake.train(*corpus(name, "train"), calibrate=False)
        return accuracy(model, *corpus(name, "test"))

    return measure
