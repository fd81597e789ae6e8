import shutil

import numpy as np
import pytest
from matplotlib.colors import to_hex

import qcut
from benchmarks import rooms as plans
from qcut.viz.colours import PALETTE
from tests.viz.browser import Browser


@pytest.fixture(scope="module")
def browser(tmp_path_factory):
    program = shutil.which("chromium") or shutil.which("google-chrome")
    if program is None:
        pytest.skip("needs Chromium on the PATH")
    running = Browser(program, tmp_path_factory.mktemp("profile"))
    yield running
    running.close()


@pytest.fixture
def show(browser, tmp_path):
    def open_report(found, **options):
        found.report(tmp_path / "report.html", **options)
        browser.open(tmp_path / "report.html")

    yield open_report
    assert browser.complaints() == []
    assert browser.requests() == [(tmp_path / "report.html").as_uri()]


def colour_at(browser, canvas, across, down):
    place = f"{canvas}.width * {across}, {canvas}.height * {down}"
    channels = browser.value(f"[...{canvas}.getContext('2d').getImageData({place}, 1, 1).data]")
    return to_hex(np.divide(channels, 255))


def search(browser, text):
    browser.value("wanted.select()")
    browser.call("Input.insertText", text=text)
    browser.press("#wanted", "Enter", 13, text="\r")
    return browser.text("#answer")[0]


def test_the_page_shows_the_map_the_timeline_and_the_bottlenecks(browser, show, rooms, rooms_log):
    show(rooms, log=rooms_log)
    assert browser.text("h2") == ["6 segments, joined by 6 doors"]
    assert browser.text("[data-state] td:nth-child(2)") == list(map(str, rooms.bottlenecks))
    top_left = rooms.label([(3, 18)])[0]
    assert colour_at(browser, "map", 0.1, 0.1) == PALETTE[top_left]
    assert colour_at(browser, "timeline", 0, 0) == PALETTE[rooms.labels[rooms_log.visits[0]]]
    browser.point("#map", 0.1, 0.1)
    assert browser.text("#tooltip")[0].startswith(f"(3, 18): segment {top_left}, ")
    browser.point("label:has([value=visits])", click=True)
    assert colour_at(browser, "map", 0.1, 0.1) not in PALETTE


def test_the_slider_moves_through_the_hierarchy(browser, show, rooms):
    show(rooms)
    browser.press("#level", "ArrowLeft", 37)
    assert browser.text("h2")[0].startswith("5 segments")
    assert browser.text("[data-state] td:nth-child(2)") == list(map(str, rooms.at(5).bottlenecks))
    assert f"segment {rooms.at(5).label([(31, 20)])[0]}," in search(browser, "31,20")
    browser.press("#level", "Home", 36)
    assert "Candidate cuts" in browser.text("h3")
    browser.point("#own", click=True)
    assert browser.text("h2")[0].startswith("6 segments")


def test_names_stay_text(browser, show, hostile):
    show(hostile)
    assert browser.value("document.querySelectorAll('img, b').length") == 0
    assert {"</script><b>", '"><img src=x>', "{{ 7 * 7 }}"} <= set(browser.text("svg text"))
    assert search(browser, "<img").startswith('"><img src=x>: segment ')
    assert search(browser, "absent") == "No state has that name."


def test_a_page_of_100_000_states_stays_small_and_answers(browser, show, tmp_path):
    random = np.random.default_rng(0)
    plan = plans.square_of_rooms(random, 100_000)
    counts = plans.walk_counts(random, plans.successors(plan), steps_per_state=20)
    graph = qcut.TransitionGraph.from_counts(counts, states=np.argwhere(plan != plans.WALL))
    found = qcut.Segmentation.from_labels(graph, plans.regions(plan).clip(0))
    show(found)
    assert graph.n_states > 100_000
    assert (tmp_path / "report.html").stat().st_size < 4e6
    assert browser.value("document.querySelectorAll('*').length") < 40_000
    assert search(browser, "200 ,200").startswith(
        f"(200, 200): segment {found.label([(200, 200)])[0]},"
    )
    browser.point("#map")
    assert browser.text("#tooltip")[0].startswith("(200, 200): ")
