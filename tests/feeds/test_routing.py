import json
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import pytest
from feeds.publisher import ATOM, FOOD, MONEY, SPORT, entries, item, reply, rss, story, titles
from filelock import FileLock
from hypothesis import given
from hypothesis import strategies as st

from furiwake.errors import FuriwakeError
from furiwake.feeds import route
from furiwake.feeds.channels import empty_channels
from furiwake.feeds.entries import Entry, Feed
from furiwake.feeds.routing import LOCK_FILE, STATE_FILE
from furiwake.feeds.state import State


@pytest.fixture
def site(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def run(tmp_path, site, model):
    """Route one feed file for each list of items, and give the headlines of each channel."""

    def route_files(*feeds, model=model, **options):
        paths = [tmp_path / f"{number}.xml" for number in range(len(feeds))]
        for path, items in zip(paths, feeds, strict=True):
            path.write_bytes(rss(*items))
        assert not route(paths, site, model, **options).failed
        return titles(site)

    return route_files


def test_items_reach_their_channels_and_doubtful_ones_are_unsorted(run):
    items = [story(title, n) for n, title in enumerate([SPORT, FOOD, MONEY, "が", "xyz"], 1)]
    assert run(items) == {
        "スポーツ": [SPORT],
        "グルメ": [FOOD],
        "経済": [MONEY],
        "unsorted": ["xyz", "が"],
    }
    assert run(items, min_probability=0)["unsorted"] == ["xyz"]


def test_a_second_run_touches_nothing(run, site):
    def published():
        return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in site.glob("[!.]*")}

    items = [story(SPORT, 1), item(FOOD), item(MONEY, link="https://example.com/money")]
    run(items)
    before = published()
    run(items)
    assert len(before) == 5
    assert published() == before


def test_entries_have_what_atom_requires(run, site):
    run([story(SPORT, 2), item("", description=SPORT)])
    bare, linked = entries(site / "スポーツ.xml")
    assert linked.find(f"{ATOM}link").get("href") == "https://example.com/2"
    assert linked.findtext(f"{ATOM}published") == "2024-01-02T00:00:00Z"
    assert bare.findtext(f"{ATOM}title") == bare.findtext(f"{ATOM}content") == SPORT
    assert bare.findtext(f"{ATOM}id") != linked.findtext(f"{ATOM}id")
    assert datetime.fromisoformat(bare.findtext(f"{ATOM}updated")) <= datetime.now(UTC)


def test_old_items_stay_up_to_the_limit_of_their_own_channel(run):
    run([story(FOOD, 1), story(f"{SPORT}2", 2), story(f"{SPORT}3", 3)], keep=2)
    assert run([story(f"{SPORT}4", 4)], keep=2) == {
        "スポーツ": [f"{SPORT}4", f"{SPORT}3"],
        "グルメ": [FOOD],
    }


def test_dropped_items_do_not_return_even_after_an_empty_answer(run):
    undated = [item(f"{SPORT}{n}") for n in range(4)]
    first = run(undated, keep=2)
    assert first == {"スポーツ": [f"{SPORT}0", f"{SPORT}1"]}
    run([])
    assert run(undated) == first


def test_memory_lasts_while_a_story_is_listed_and_a_month_beyond():
    state, start = State(created=""), datetime(2024, 1, 1, tzinfo=UTC)

    def new_on(day, *headlines):
        now = start + timedelta(days=day)
        state.subscribe(["feed"], now)
        state.stories.clear()
        return len(
            state.take_in(Feed("", [Entry(h, "", "", "", "") for h in headlines]), "feed", now)
        )

    assert [new_on(0, "a"), new_on(400, "a"), new_on(429), new_on(429, "a")] == [1, 0, 0, 0]
    new_on(460)
    assert state.subscriptions["feed"].seen == {}
    state.subscribe([], start + timedelta(days=491))
    assert state.subscriptions == {}


def test_a_future_date_counts_as_now(run, site):
    run([item(SPORT, pubDate="01 Jan 2999 00:00:00 GMT")])
    [entry] = entries(site / "スポーツ.xml")
    assert datetime.fromisoformat(entry.findtext(f"{ATOM}published")) <= datetime.now(UTC)


def test_one_story_in_two_feeds_appears_once(run):
    tracked = item(f"速報 {SPORT}", link="http://EXAMPLE.com/1/?utm_source=rss", guid="other")
    feeds = [story(SPORT, 1), item(FOOD)], [tracked, item(FOOD)]
    assert run(*feeds) == run(*feeds) == {"スポーツ": [SPORT], "グルメ": [FOOD]}


@pytest.mark.parametrize("shared", [{"guid": "same"}, {"link": "https://example.com/"}])
def test_different_stories_may_share_an_id_or_a_link(run, shared):
    assert run([item(SPORT, **shared), item(FOOD, **shared)]).keys() == {"スポーツ", "グルメ"}


def test_serial_numbers_belong_to_their_feed(run):
    assert run([item(SPORT, guid=1)], [item(FOOD, guid=1)]).keys() == {"スポーツ", "グルメ"}


def test_a_link_reused_under_a_new_id_is_news_but_a_new_id_alone_is_not(run):
    run([item(SPORT, guid=1, link="https://example.com/today")])
    run([item(SPORT, guid=2, link="https://example.com/today")])
    latest = run([item(FOOD, guid=3, link="https://example.com/today")])
    assert latest == {"スポーツ": [SPORT], "グルメ": [FOOD]}


def test_an_edit_replaces_the_item(run):
    run([story(SPORT, 1)])
    assert run([story(f"訂正 {SPORT}", 1)]) == {"スポーツ": [f"訂正 {SPORT}"]}


def test_a_changed_model_sorts_old_items_again(run, site, teach):
    run([story(SPORT, 1), story(FOOD, 2)])
    (site / "経済.xml").write_bytes(b"<mine/>")
    assert run([], model=teach(1, 2)) == {"1": [SPORT], "2": [FOOD]}
    assert {path.stem for path in site.glob("*.xml")} == {"1", "2", "unsorted", "経済"}


def test_awkward_labels_get_files_of_their_own_inside_the_folder(run, site, teach):
    found = run([item(SPORT), item(FOOD), item(MONEY)], model=teach("../x", "CON", "unsorted"))
    assert {stem.rpartition("-")[0]: headlines for stem, headlines in found.items()} == {
        "_x": [SPORT],
        "CON": [FOOD],
        "unsorted": [MONEY],
    }
    assert {path.name for path in site.parent.iterdir()} == {"site", "0.xml"}


@given(st.sets(st.text(min_size=1) | st.sampled_from(["a", "A", "Unsorted", "nul", "𠮷" * 99])))
def test_file_names_are_portable_and_distinct(labels):
    names = [channel.file for channel in empty_channels(labels)]
    assert len({name.casefold() for name in names}) == len(labels) + 1
    for name in names:
        assert len(name.encode()) < 255
        assert not set(name.removesuffix(".xml")) & set('./\\:*?"<>| \0')
        assert name != "nul.xml"


@pytest.mark.parametrize("name", ["index.html", "経済.xml"])
def test_other_files_are_never_replaced(run, site, name):
    site.mkdir()
    (site / name).write_text("mine")
    with pytest.raises(FuriwakeError, match="not written by furiwake"):
        run([item(SPORT)])
    assert (site / name).read_text() == "mine"


@pytest.mark.parametrize(
    ("content", "cause"),
    [('{"version": 2}', "newer furiwake"), ("{", "damaged"), ("[]", "damaged")],
)
def test_unreadable_state_erases_nothing(run, site, content, cause):
    before = run([item(SPORT)])
    (site / STATE_FILE).write_text(content)
    with pytest.raises(FuriwakeError, match=cause):
        run([item(FOOD)])
    assert titles(site) == before
    assert (site / STATE_FILE).read_text() == content


def test_files_that_a_killed_run_did_not_write_are_rebuilt(run, site):
    before = run([item(SPORT)])
    for path in site.glob("[!.]*"):
        path.unlink()
    assert run([]) == before
    assert SPORT in (site / "index.html").read_text("utf-8")
    assert json.loads((site / STATE_FILE).read_bytes())["version"] == 1


def test_overlapping_runs_lose_nothing(publisher, site, model):
    urls = [publisher.serve(f"/{n}", rss(story(f"{SPORT}{n}", n))) for n in (3, 2, 1)]
    with ThreadPoolExecutor(3) as pool:
        list(pool.map(lambda url: route([url], site, model), urls))
    assert titles(site) == {"スポーツ": [f"{SPORT}{n}" for n in (3, 2, 1)]}


def test_a_run_gives_up_on_a_folder_that_stays_busy(run, site):
    site.mkdir()
    with FileLock(site / LOCK_FILE), pytest.raises(FuriwakeError, match="Another run"):
        run([item(SPORT)], timeout=0.01)


def test_requests_are_conditional_on_the_last_readable_answer(publisher, site, model):
    date = "Tue, 02 Jan 2024 00:00:00 GMT"
    answers = [
        reply(rss(item(SPORT)), ETag='"é1"', Last_Modified=date),
        reply(b"<rss>", ETag='"broken"'),
        reply(status=304),
    ]
    reports = [route([publisher.serve("/", page)], site, model).feeds[0] for page in answers]
    assert [(len(each.added), bool(each.error), each.unchanged) for each in reports] == [
        (1, False, False),
        (0, True, False),
        (0, False, True),
    ]
    assert [(sent["If-None-Match"], sent["If-Modified-Since"]) for sent in publisher.requests] == [
        (None, None),
        ('"é1"', date),
        ('"é1"', date),
    ]
    assert titles(site) == {"スポーツ": [SPORT]}


def test_a_bare_string_is_not_a_list_of_feeds(site, model):
    with pytest.raises(FuriwakeError, match="list of feeds"):
        route("feed.xml", site, model)
