import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from samples import LABELS, TEXTS

import furiwake
from furiwake import FuriwakeError
from furiwake.evaluation.crossvalidation import assign_folds, out_of_fold
from furiwake.settings import Settings

ROWS = st.lists(
    st.tuples(st.integers(0, 30), st.sampled_from("xyz"), st.none() | st.integers(0, 20)),
    max_size=40,
)


@given(ROWS, st.integers(2, 6))
def test_copies_and_groups_stay_on_one_side(rows, folds):
    numbers, labels, groups = zip((98, "x", 98), (99, "y", 99), *rows, strict=True)
    texts = [("ｶﾞ A{} ", "ガ a{}")[at % 2].format(number) for at, number in enumerate(numbers)]
    fold = assign_folds(texts, labels, folds, groups).tolist()
    for keys in (numbers, groups):
        sides = {(key, side) for key, side in zip(keys, fold, strict=True) if key is not None}
        assert len(sides) == len(set(keys) - {None})
    assert set(fold) == set(range(max(fold) + 1)) and 1 <= max(fold) < folds


def test_labels_are_spread_evenly_whatever_the_order_of_rows():
    texts, labels = [f"t{n}" for n in range(55)], ["common"] * 50 + ["rare"] * 5
    fold = assign_folds(texts, labels)
    assert sorted(fold[50:]) == [0, 1, 2, 3, 4]
    assert np.bincount(fold).tolist() == [11] * 5
    assert assign_folds(texts[::-1], labels[::-1]).tolist() == fold[::-1].tolist()
    paired = assign_folds(texts * 2, labels * 2)
    assert sorted(paired[50:55]) == [0, 1, 2, 3, 4]


def test_periods_run_forward_and_a_copy_dates_from_its_first_use():
    texts = [*"abcdefgh", "a"]
    dates = [f"2024-01-0{day}" for day in (1, 1, 3, 3, 5, 5, 7, 7, 9)]
    fold = assign_folds(texts, list("xyxyxyxyx"), 3, dates=dates)
    assert fold.tolist() == [-1, -1, 0, 0, 1, 1, 2, 2, -1]


def test_going_forward_never_learns_from_the_future():
    texts = ["old 1", "past 2", "new 3", "new 4", "new 5", "new 6"]
    labels, fold = list("xyzzzz"), np.array([-1, -1, 0, 0, 1, 1])
    settings = Settings.checked("multinomial", "whitespace")
    result = out_of_fold(texts, labels, settings, fold, forward=True)
    assert result.tested.tolist() == [False, False, True, True, True, True]
    assert result.winners.tolist() == [-1, -1, -1, -1, 2, 2]


@pytest.mark.parametrize("method", ["nbsvm", "complement"])
def test_each_fold_is_answered_as_by_a_model_trained_on_the_rest(method):
    texts, labels = [*TEXTS, "唯一の例", " ", "ラベルなし"], [*LABELS, "0 only", LABELS[0], None]
    fold = assign_folds(texts, labels, 3)
    result = out_of_fold(texts, labels, Settings.checked(method), fold)
    assert result.labels == sorted(set(labels) - {None})
    assert fold[-2:].tolist() == [-1, -1] and result.tested.tolist() == (fold >= 0).tolist()

    held = fold == fold[-3]
    rest = [np.array(column, object)[~held] for column in (texts, labels)]
    expected = furiwake.train(*rest, method=method).predict_proba(np.array(texts, object)[held])
    np.testing.assert_allclose(result.probabilities[held, 1:], expected, atol=1e-5)
    assert not result.probabilities[held, 0].any()

    quick = out_of_fold(texts, labels, Settings.checked(method), fold, quick=True)
    assert quick.winners.tolist() == result.winners.tolist()
    np.testing.assert_allclose(quick.probabilities[quick.tested].sum(axis=1), 1, atol=1e-5)


@pytest.mark.parametrize(
    ("texts", "options", "message"),
    [
        ("ab", {"folds": 1}, "at least 2 folds"),
        ("aＡ", {}, "same text"),
        ("  ", {}, "no rows"),
        ("ab", {"groups": [1, "1"]}, "one group"),
        ("ab", {"dates": [5, 5]}, "do not differ in date"),
        ("ab", {"dates": [1, 2], "groups": [1, 2]}, "not by both"),
        ("ab", {}, "No fold leaves two labels"),
    ],
)
def test_what_cannot_be_split_is_refused(texts, options, message):
    with pytest.raises(FuriwakeError, match=message):
        fold = assign_folds(list(texts), ["x", "y"], **options)
        out_of_fold(list(texts), ["x", "y"], Settings.checked(), fold)
