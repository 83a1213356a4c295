"""The second stage, on readings drawn from the shipped references themselves."""

from dataclasses import replace
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.findings import CheckResults, Finding, Weight
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.measurements import Measurement
from mepesd_gui.records.methods import ADAPTIVE, LSB_REPLACEMENT
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.provenance import Provenance
from mepesd_gui.scoring import budget, sampling
from mepesd_gui.scoring.null_mixture import median_along
from mepesd_gui.scoring.scorer import Grouping, Scorer
from mepesd_gui.scoring.simulated_cases import SimulatedCases
from mepesd_gui.scoring.stratum import Part, scorers, shipped_engines
from mepesd_gui.scoring.tails import log_t_tail
from mepesd_gui.scoring.verdicts import judge
from mepesd_gui.statistics.learned.statistic import detector_for

GENERAL, KNOWN = detector_for(ModelSet(), "grey").references_for("grey")
[SERVICE] = [each for each in detector_for(ModelSet(), "jpeg").references_for("jpeg-coarse") if each.table]
CHECKED = CheckResults(ran=("a check",))
REPLACEMENT = np.array([2.0, 0.0])  # what the family's payload adds to weighted stego
_ids = count()


def user(key, images=60, amount=0.0, offset=0.0, folder="photos"):
    rng = np.random.default_rng(key)
    vectors = rng.multivariate_normal(KNOWN.mean + amount * KNOWN.shifts[0] + offset, KNOWN.within, images)
    shifts = {ADAPTIVE.at(step): {"learned": step * KNOWN.shifts[0]} for step in ADAPTIVE.trained_steps}
    shifts |= {LSB_REPLACEMENT.at(step): {"weighted-stego": step * REPLACEMENT} for step in (0.25, 1, 2, 4)}
    room = {ADAPTIVE.method: 8192, LSB_REPLACEMENT.method: 8192}
    held = []
    for number, vector in enumerate(vectors):
        name, readings = f"{key}-{number}", {"learned": vector, "weighted-stego": rng.normal(size=2)}
        measured = Measurement(name, "grey", True, 1.0, readings, room=room, shifts=shifts if number < 6 else {})
        held.append(HeldImage(next(_ids), f"{folder}/{name}.png", name, measured, CHECKED))
    return held


def moved(image, name, shift):
    readings = image.measurement.readings
    return replace(image, measurement=replace(image.measurement, readings=readings | {name: readings[name] + shift}))


def with_finding(image, **fields):
    return replace(image, checks=replace(CHECKED, findings=(Finding("a check", "a trace", **fields),)))


def judged(users, power=None):
    return judge(dict(enumerate(users)), ModelSet(), 0.05, Monitor(), with_power=power)


def verdicts(users, power=None):
    return list(judged(users, power).users.values())


def test_the_guilty_are_leads_and_the_rest_are_cleared():
    found = verdicts([user(key, amount=float(key < 3)) for key in range(14)])
    assert [each.verdict for each in found] == ["lead"] * 3 + ["nothing-found"] * 11
    assert found[0].family == "s-uniward" and found[5].caught["s-uniward"] <= 0.4
    claim = found[5].in_every_image["s-uniward"]
    assert (claim.images, claim.bytes) == (60, np.ceil(claim.payload * 8192))


def test_innocent_cases_rarely_show_a_lead():
    cases = [verdicts([user((case, key), 20) for key in range(8)], ()) for case in range(40)]
    assert sum(any(each.verdict == "lead" for each in case) for case in cases) <= 3


def test_other_sources_rarely_make_a_lead():
    offsets = np.random.default_rng(0).multivariate_normal(GENERAL.mean - KNOWN.mean, GENERAL.between, 20)
    peers = [user(key) for key in range(9)]
    found = [verdicts([user(100 + key, 200, offset=offset), *peers], ())[0] for key, offset in enumerate(offsets)]
    assert sum(each.verdict == "lead" for each in found) <= 1


def _service_users(table, keys, offset=0.0):
    """JPEG users who are drawn from the reference of a known service, whatever their table says."""
    for key in keys:
        rng = np.random.default_rng(key)
        vectors = rng.multivariate_normal(SERVICE.mean + offset, SERVICE.within, 30)
        images = [
            Measurement(f"{key}-{n}", "jpeg", True, 1.0, {"learned": each}, 70, table) for n, each in enumerate(vectors)
        ]
        yield Part(key, SERVICE.stratum, images, [""] * len(images), 0.0, False)


def _learned_log_p(parts):
    found = scorers(parts, ModelSet(), set(), budget.Budget(len(parts), 100, 0.05))
    return {part.user: scorer.engines["learned"].pooled(part.readings["learned"])[0] for part, scorer in found}


def test_a_services_narrow_reference_holds_only_for_files_with_its_table():
    [own], [other] = (list(_service_users(table, [0], SERVICE.shifts[0])) for table in (SERVICE.table, "another"))
    assert _learned_log_p([own])[0] < _learned_log_p([other])[0] - 2


def test_a_services_users_are_compared_only_with_each_other():
    own, strangers = list(_service_users("one", range(8))), list(_service_users("another", range(8, 30), 1.0))
    among_all = _learned_log_p(own + strangers)
    assert _learned_log_p(own) == {part.user: among_all[part.user] for part in own}
    assert among_all[0] != _learned_log_p(own[:1])[0]


def test_peers_who_share_no_table_vouch_for_nobody():
    unknown = 3 * np.random.default_rng(0).multivariate_normal(0 * SERVICE.mean, SERVICE.within)

    def log_p(tables):
        peers = [next(_service_users(table, [key], unknown)) for key, table in enumerate(tables[1:], 1)]
        return _learned_log_p([*_service_users(tables[0], [0], unknown + SERVICE.shifts[0]), *peers])[0]

    assert log_p(["one"] * 10) < log_p([str(number) for number in range(10)]) - 2


def test_a_case_of_only_guilty_users_clears_nobody():
    assert "nothing-found" not in {each.verdict for each in verdicts([user(key, 30, amount=1) for key in range(8)])}


@pytest.mark.parametrize("carriers", [1, 3, 10, 20])
def test_blatant_files_are_named_and_head_the_case_however_many_there_are(carriers):
    held = [moved(each, "weighted-stego", [10, 0]) if n < carriers else each for n, each in enumerate(user(0, 20))]
    found = judged([held, *(user(key, 20) for key in range(1, 6))], ())
    first = sorted(found.files, key=lambda number: -found.files[number].score)[:carriers]
    assert set(first) == {each.id for each in held[:carriers]}
    assert {found.files[number].status for number in first} == {"suspected"}
    lead = found.users[0]
    assert (lead.verdict, lead.family, lead.carriers) == ("lead", "lsb-replacement", carriers)
    assert set(lead.named) == {each.path for each in held[:carriers]}


def test_a_few_files_make_a_lead_together_where_none_does_alone():
    quiet = [moved(each, "weighted-stego", -each.measurement.readings["weighted-stego"]) for each in user(0, 40)]

    def lead(carriers):
        held = [moved(each, "weighted-stego", [4.4, 0]) if n < carriers else each for n, each in enumerate(quiet)]
        return verdicts([held, *(user(key, 20) for key in range(1, 10))], ())[0]

    assert lead(1).verdict != "lead"
    assert (lead(3).verdict, lead(3).basis, lead(3).carriers, len(lead(3).named)) == ("lead", "few", 0, 3)


def test_one_strange_image_makes_no_lead():
    held = user(0, 20)
    held[0] = moved(held[0], "learned", 40 * np.random.default_rng(1).multivariate_normal(0 * KNOWN.mean, KNOWN.within))
    assert verdicts([held], ())[0].verdict != "lead"


def test_folders_are_judged_apart():
    def score(folder):
        sent = [moved(each, "weighted-stego", [3.5, 0]) for each in user(0, 3, folder=folder)]
        sent += [moved(each, "weighted-stego", [3.5, 0]) for each in user(2, 3, folder=folder)]
        return verdicts([[*sent, *user(1, 24, folder="received")]], ())[0].score

    assert score("sent") > score("received") + 0.3 and score("sent") > budget.threshold(1, 0.05)


def test_a_files_score_does_not_depend_on_its_owners_verdict():
    held = user(0, 20)
    plain, accused = judged([held], ()), judged([[with_finding(held[0]), *held[1:]]], ())
    assert accused.users[0].verdict == "lead" != plain.users[0].verdict
    assert all(plain.files[each.id] == accused.files[each.id] for each in held[1:])


@pytest.mark.parametrize(
    ("finding", "status", "checks", "verdict"),
    [
        ({}, "confirmed", "found", "lead"),
        ({"chance": 1e-6}, "confirmed", "found", "lead"),
        ({"chance": 2e-3 / 120}, "suspected", "incomplete", "lead"),
        ({"chance": 1e-2}, "nothing-found", "incomplete", "inconclusive"),
        ({"weight": Weight.UNEXPLAINED}, "nothing-found", "incomplete", "inconclusive"),
        ({"weight": Weight.NOTE}, "nothing-found", "clean", "nothing-found"),
    ],
)
def test_a_finding_counts_by_its_weight_and_its_chance_in_the_whole_case(finding, status, checks, verdict):
    held = user(1)
    found = judged([[with_finding(held[0], **finding), *held[1:]], user(2)], (0,))
    assert (found.files[held[0].id].status, found.users[0].checks, found.users[0].verdict) == (status, checks, verdict)


def test_confirmed_people_rank_above_any_statistics():
    gif = with_finding(HeldImage(next(_ids), "a.gif", "gif", skip_reason="no detector for GIF"))
    proven, blatant = verdicts([[gif], user(1, 200, amount=3)], ())
    assert proven.verdict == blatant.verdict == "lead" and proven.score > blatant.score


@pytest.mark.parametrize(("unjudged", "verdict"), [(6, "nothing-found"), (7, "inconclusive")])
def test_nine_in_ten_images_must_be_covered(unjudged, verdict):
    heics = [HeldImage(next(_ids), f"{n}.heic", f"heic {n}", None, CHECKED, "no detector") for n in range(unjudged)]
    [found] = verdicts([user(1) + heics])
    assert (found.verdict, found.checks) == (verdict, "clean")


def test_too_little_is_inconclusive_with_a_reason():
    drawn = [replace(each, measurement=replace(each.measurement, photograph=False)) for each in user(1)]
    few, drawings = verdicts([user(0, 2), drawn])
    assert few.verdict == drawings.verdict == "inconclusive"
    assert "too few images" in few.reason and "screenshots" in drawings.reason


@pytest.mark.parametrize("images", [3, 5, 10, 30])
def test_what_would_have_been_caught_is_caught_and_never_claimed_while_it_is_there(images):
    caught = []
    for key in range(8):
        held = user((images, key), images)
        if not (payload := verdicts([held])[0].caught.get("lsb-replacement")):
            continue  # alone in a case, 1 innocent in 20 may be a lead
        [planted] = verdicts([[moved(each, "weighted-stego", REPLACEMENT * payload / 0.1) for each in held]])
        caught.append(planted.verdict == "lead")
        assert caught[-1] or (planted.caught["lsb-replacement"] or 1) > payload
    assert sum(caught) >= 6 and np.mean(caught) >= 0.8


@settings(max_examples=8)
@given(order=st.permutations(range(12)), copies=st.integers(1, 3))
def test_scores_depend_on_neither_order_nor_duplicates(order, copies):
    users = [user(key, 8) for key in range(12)]
    plain, shuffled = verdicts(users, ()), verdicts([users[key][::-1] * copies for key in order], ())
    assert [each.score for each in shuffled] == pytest.approx([plain[key].score for key in order])


@pytest.mark.parametrize("domain", DOMAINS.values(), ids=DOMAINS)
def test_the_shares_of_the_budget_sum_to_one(domain):
    assert pytest.approx(1) == budget.POOLED_SHARE + budget.FILE_SHARE + budget.FEW_SHARE + budget.WEAK_TRACE_SHARE
    scorer = Scorer(shipped_engines(ModelSet(), domain, domain.stratum(75)), Grouping(), budget.Budget(1, 1, 0.05))
    assert np.exp([scorer.pooled_shares, scorer.file_shares]).sum(axis=1) == pytest.approx([1, 1])


def test_the_threshold_counts_users_and_the_rate():
    assert budget.threshold(1, 0.1) == pytest.approx(1) and budget.threshold(100, 0.01) == pytest.approx(4)


@given(t=st.floats(0, 12), freedom=st.floats(5, 400))
def test_the_quick_tail_is_near_students(t, freedom):
    assert log_t_tail(np.array(t), freedom) == pytest.approx(stats.t.logsf(t, freedom), rel=0.08)


def test_searches_begin_with_high_scores_and_with_files_unlike_their_owners_others():
    def searchable(image):
        return replace(image, checks=replace(CHECKED, searchable=("slow",)))

    alike, camera = [searchable(each) for each in user(1, 20)], user(2, 20)
    alike[7], camera[3] = moved(alike[7], "weighted-stego", [9, 0]), searchable(camera[3])
    order = sampling.search_order({0: alike, 1: camera}, judged([alike, camera], ()))
    assert set(order[:2]) == {alike[7].sha256, camera[3].sha256} and len(order) == 21


def test_searches_begin_with_a_rewritten_file_among_originals():
    def by(image, kind, foreign_tables=False):
        provenance = Provenance(kind, foreign_tables=foreign_tables)
        return replace(image, checks=replace(CHECKED, searchable=("slow",), provenance=provenance))

    edits, photos = [by(each, "rewritten") for each in user(1, 20)], [by(each, "camera") for each in user(2, 20)]
    photos[3] = by(photos[3], "rewritten", True)
    assert sampling.search_order({0: edits, 1: photos}, judged([edits, photos], ()))[0] == photos[3].sha256


def test_a_simulated_case_is_calibrated_on_its_users_as_a_real_one_is():
    """Their common source lies where embedding would move them, so only peers show that they are innocent."""
    limits, rng = budget.Budget(20, 2000, 0.05), np.random.default_rng(0)

    def cases():
        return SimulatedCases(ModelSet(), DOMAINS["grey"], "grey", "", limits)

    def drawn(amount):
        vectors = rng.multivariate_normal(KNOWN.mean + amount * KNOWN.shifts[1], KNOWN.within, 100)
        return reused.user(np.column_stack([vectors, rng.normal(size=(100, 2))]))

    reused = cases()
    innocents, hider = [drawn(0.3) for _ in range(20)], drawn(2.0)
    assert reused.scores(innocents).max() < limits.threshold
    scores = reused.scores([hider, *innocents[1:]])
    assert scores[0] > limits.threshold > scores[1:].max()
    assert np.median(scores[1:]) < np.median([cases().scores([each])[0] for each in innocents[1:]])
    assert scores.tolist() == cases().scores([hider, *innocents[1:]]).tolist()


@given(st.integers(0, 999), st.integers(1, 9), st.sampled_from([-1, -2]))
def test_the_quick_median_is_numpys(seed, count, axis):
    values = np.random.default_rng(seed).normal(size=(2, count, count + 1))
    assert median_along(values, axis) == pytest.approx(np.median(values, axis, keepdims=True))
