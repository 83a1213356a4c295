"""The likeliest files come first, and what they show is there before the analysis ends."""

import json
from itertools import groupby

import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.imaging.header import read_header
from mepesd_gui.records import progress
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import Cancelled
from mepesd_gui.records.evidence import Queued
from mepesd_gui.records.progress import Monitor, Plan
from mepesd_gui.workflows import passes
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.work_order import likeliest_first
from tests.support.evidence_files import JPEG_CARRIER
from tests.support.importing import add, images
from tests.support.samples import encoded, write


def queued(name, arrangement="usual", pixels=10**6, containers=()):
    return Queued(name, 1, f"photos/{name}", "JPEG", pixels, pixels // 5, "", arrangement, containers)


def test_a_file_unlike_its_neighbours_comes_first_and_then_the_cheapest():
    files = [*(queued(str(number)) for number in range(20)), queued("small", pixels=10**5), queued("odd", "other")]
    assert list(likeliest_first(files, {"0", "small", "odd"})) == ["odd", "small", "0"]


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "BMP"])
def test_files_as_a_library_writes_them_come_before_icons_and_other_odd_files(kind):
    arrangement = read_header(encoded(Image.new("RGB", (64, 64)), kind)).arrangement
    files = [queued("icon", "rare", 32 * 32), queued("odd", "other"), *(queued(each, arrangement) for each in "ab")]
    assert list(likeliest_first(files, {each.sha256 for each in files})) == ["a", "b", "odd", "icon"]


@given(st.lists(st.tuples(st.sampled_from("abc"), st.integers(1, 10**7), st.sampled_from(["", "x", "y", "xz"]))))
def test_every_file_comes_once_and_containers_stay_together(drawn):
    files = {str(number): queued(str(number), *each) for number, each in enumerate(drawn)}
    order = likeliest_first(files.values(), files)
    assert sorted(order) == sorted(files)
    runs = [outer for outer, _ in groupby(files[name].containers[:1] for name in order) if outer]
    assert len(runs) == len(set(runs))


def test_the_time_left_weighs_the_work_of_all_stages_and_ignores_the_start(monkeypatch):
    plan, clock = Plan(), iter([100, 110])
    monkeypatch.setattr(progress.time, "monotonic", lambda: next(clock))
    plan.to_do = {"first": 13, "later": 30}
    plan.spend("first", 1)
    assert plan.seconds_left is None
    plan.spend("first", 2)
    assert plan.seconds_left == 200


def test_a_stages_own_pace_replaces_the_guess_at_its_cost(monkeypatch):
    plan, now = Plan(), 0
    monkeypatch.setattr(progress.time, "monotonic", lambda: now)
    plan.to_do = {"first": 1000, "ten times quicker than guessed": 1000}
    for stage, results, seconds in zip(list(plan.to_do), (100, 20), (10, 1), strict=True):
        for _ in range(results):
            now += seconds
            plan.spend(stage, 10)
    assert plan.seconds_left == pytest.approx(80)


@pytest.mark.parametrize("analysed_before", [False, True])
def test_a_stopped_analysis_shows_its_confirmed_files_and_clears_nobody(tmp_path, monkeypatch, mepesd, analysed_before):
    case, settings = tmp_path / "case.mepesd", AnalysisSettings(workers=1)
    root = write(tmp_path / "e", images("ana/1.jpg", "bo/2.jpg"))
    add(case, root)
    if analysed_before:
        analyse(case, settings, Monitor())
    add(case, write(root, {"bo/carrier.jpg": JPEG_CARRIER, "ana/3.jpg": images("1", "2", "3")["3"]}))
    monkeypatch.setattr(passes, "_COMMIT_SECONDS", 0)
    monitor = Monitor(lambda _: monitor.confirmed and monitor.cancel())
    with pytest.raises(Cancelled):
        analyse(case, settings, monitor)
    users = json.loads(mepesd("rank", case, "--json").stdout)["users"]
    assert [(each["name"], each["verdict"]) for each in users] == [("bo", "lead"), ("ana", "inconclusive")]
    first = json.loads(mepesd("files", case, "--json").stdout)["files"][0]
    assert (first["path"], first["status"], bool(first["findings"])) == ("bo/carrier.jpg", "confirmed", True)


def test_a_case_of_one_person_is_summed_up_in_the_singular(tmp_path, mepesd):
    add(case := tmp_path / "case.mepesd", write(tmp_path / "e", {"bo/carrier.jpg": JPEG_CARRIER}))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    summary = json.loads(mepesd("rank", case, "--json").stdout)["summary"]
    assert summary.startswith("The one person in this case is a lead. Hidden data is confirmed in 1 file.")
