"""Each kernel against a short plain-Python reference."""

import math
import re
from collections import Counter
from itertools import groupby

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from samples import LABELS, TEXTS, any_text
from scipy import optimize, sparse

import furiwake
from furiwake.features.analyzers import analyzer_named
from furiwake.features.folding import (
    DIGIT,
    HIRAGANA,
    LATIN,
    OTHER,
    SPACE,
    fold,
    fold_texts,
    script_of,
)
from furiwake.features.matrix import count_features
from furiwake.features.vocabulary import Vocabulary
from furiwake.methods.margin import Rows, descend

long_text = st.lists(any_text, max_size=12).map("".join)


def stands_alone(character):
    return script_of(character) not in (SPACE, LATIN, DIGIT)


def zeroed(text):
    return re.sub(r"\d", "0", text)


def grams_and_runs(text):
    yield from filter(stands_alone, text)
    pairs = (text[at : at + 2] for at in range(len(text) - 1))
    yield from (zeroed(pair) for pair in pairs if any(map(stands_alone, pair)))
    for script, letters in groupby(text, script_of):
        run = "".join(letters)
        shortest = {LATIN: 1, DIGIT: 1, HIRAGANA: 3, SPACE: math.inf, OTHER: math.inf}
        if len(run) >= shortest.get(script, 2):
            yield f"[{zeroed(run) if len(run) >= 5 else run}]"


def chars(text):
    if not text:
        return
    yield from grams_and_runs(text)
    yield from (f"tail:{character}" for character in text[-16:] if stands_alone(character))
    ends = (found.start() for found in re.finditer(r"\n|\Z", text))
    yield from (f"end:{zeroed(text[end - 3 : end])}" for end in ends if end >= 3)
    yield f"length:{2 ** (int(2 * math.log2(len(text) + 1)) / 2):.1f}"
    if "\n" in text or len(text) > 240:
        lead = (
            re.sub(r"\D?\d*\Z", "", text[:120], count=1)
            if text[120:121].isdecimal()
            else text[:120]
        )
        yield from (f"lead:{name}" for name in grams_and_runs(lead))


REFERENCES = {
    "chars": chars,
    "trigrams": lambda text: [text[at : at + 3] for at in range(len(text) - 2)],
    "whitespace": str.split,
}


@pytest.mark.parametrize("name", REFERENCES)
@settings(max_examples=150)
@given(texts=st.lists(any_text | long_text, max_size=4))
def test_extraction(name, texts):
    analyzer = analyzer_named(name)
    vocabulary, matrix = count_features(analyzer.prepare(texts), analyzer.rule)
    names = analyzer.names(vocabulary)
    for row, text in enumerate(texts):
        cells = slice(*matrix.starts[row : row + 2])
        found = zip(matrix.ids[cells], matrix.counts[cells], strict=True)
        assert {names[at]: count for at, count in found} == Counter(REFERENCES[name](fold(text)))


def test_no_digit_of_a_long_number_survives_the_cut_at_the_lead():
    analyzer = analyzer_named("chars")
    texts = ["あ" * before + "98765987\n本文" for before in range(108, 124)]
    vocabulary, _ = count_features(analyzer.prepare(texts), analyzer.rule)
    spelled = "".join(vocabulary.spellings.texts())
    assert "00000000" in spelled
    assert not set(spelled) & set("98765")


@given(st.sets(st.integers(1, 2**64 - 1), max_size=200), st.integers(0, 63))
def test_the_perfect_hash_finds_its_keys_and_no_others(keys, bit):
    known = np.array(sorted(keys), np.uint64)
    vocabulary = Vocabulary(known, fold_texts([""] * len(keys)))
    others = np.array([0, *({key ^ 1 << bit for key in keys} - keys)], np.uint64)
    assert vocabulary.find(known).tolist() == list(range(len(keys)))
    assert set(vocabulary.find(others).tolist()) == {len(keys)}


def test_a_vocabulary_outgrows_its_first_table():
    words = [f"w{number}" for number in range(200_000)]
    texts = [" ".join(words[start::50]) for start in range(50)] * 2
    analyzer = analyzer_named("whitespace")
    vocabulary, matrix = count_features(analyzer.prepare(texts), analyzer.rule)
    assert np.array(analyzer.names(vocabulary))[matrix.ids].tolist() == " ".join(texts).split()


@pytest.fixture(scope="module", params=["nbsvm", "multinomial", "presence", "gaussian"])
def model(request):
    labels = [f"{label}{row % 7}" for row, label in enumerate(LABELS)]  # More than one vector.
    return furiwake.train(TEXTS, labels, method=request.param)


@given(text=any_text, known=st.sampled_from(TEXTS), repeats=st.sampled_from([1, 2, 300]))
def test_scoring(model, text, known, repeats):
    scorer, text = model.state.scorer, text + known * repeats
    index = {name: at for at, name in enumerate(model.analyzer.names(scorer.vocabulary))}
    counts = Counter(index[name] for name in chars(fold(text)) if name in index)
    values = np.array(list(counts.values()), float)
    if model.method == "nbsvm":
        values = (1 + np.log(values)) / np.linalg.norm(1 + np.log(values))
    elif model.method == "presence":
        values[:] = 1
    planes = scorer.weights[:, list(counts), : len(model.labels)]
    expected = scorer.bias + sum(values ** (1 + at) @ plane for at, plane in enumerate(planes))
    assert model.scores([text])[0] == pytest.approx(expected, rel=1e-5, abs=1e-4)


@settings(max_examples=10)
@given(seed=st.integers(0, 1000), labels=st.sampled_from([2, 17]))
def test_the_solver_reaches_the_minimum(seed, labels):
    rng = np.random.default_rng(seed)
    values = sparse.csr_array((rng.random((30, 8)) * (rng.random((30, 8)) < 0.5)).astype("f"))
    truth, margins = rng.integers(0, labels, 30), rng.uniform(0.5, 2, labels)
    freedom = rng.uniform(0.1, 2, (9, labels)).astype("f")
    arrays = values.indptr.astype(np.int64), values.indices.astype(np.uint32), values.data
    rows = Rows(*arrays, truth, np.full(30, 0.7))
    orders = [rng.permutation(30) for _ in range(200)]
    weights, duals = np.zeros_like(freedom), None
    for number in range(len(orders)):  # One at a time, so that it does not stop when nearly there.
        passes = range(number, number + 1)
        weights, duals = descend(rows, orders.__getitem__, passes, weights, freedom, margins, duals)
    for label in (0, labels - 1):

        def loss(w, label=label):
            scores = values @ w[:-1] + w[-1]
            missed = np.where(truth == label, margins[label] - scores, 1 + scores).clip(min=0)
            return (w**2 / freedom[:, label]).sum() / 2 + 0.7 * (missed**2).sum()

        assert weights[:, label] == pytest.approx(optimize.minimize(loss, np.zeros(9)).x, abs=1e-3)
