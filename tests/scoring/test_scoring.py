"""The second stage, on the readings of real photographs."""

from dataclasses import replace
from functools import cache
from itertools import count

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from threadpoolctl import threadpool_limits

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import COARSE, JPEG
from mepesd_gui.records.findings import CheckResults, Finding, Weight
from mepesd_gui.records.held import HeldImage
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.provenance import Provenance
from mepesd_gui.scoring import budget
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.scoring.parts import parts_of
from mepesd_gui.scoring.re_embedding import ReEmbedding
from mepesd_gui.scoring.scorer import cohorts
from mepesd_gui.scoring.search_order import search_order
from mepesd_gui.scoring.simulated_cases import SimulatedCases
from mepesd_gui.scoring.verdicts import judge
from mepesd_gui.statistics.measure import FIRST_PASS, RE_EMBEDDING, Request, measure_picture
from tests.support.samples import encoded, photo

CALIBRATION, REQUEST = Calibration(ModelSet()), Request.of(FIRST_PASS, 0, ModelSet())
CHECKED, SEARCH = CheckResults(ran=("a check",)), "steghide-seeds"
ORIGINAL, FOREIGN = Provenance("camera"), Provenance("rewritten", foreign_tables=True)
PHOTOS, USERS = 20, 10
_ids = count()


@pytest.fixture(autouse=True)
def _one_thread():
    with threadpool_limits(1):
        yield


@cache
def measured(number, method="", payload=0.0, re_embedded=False, quality=70):
    picture = decode(encoded(photo(number, (280, 280), "RGB").resize((400, 400)), "JPEG", quality=quality))
    picture = embed(method, picture, payload, keyed_rng(number)) if method else picture
    found = measure_picture(picture, REQUEST)
    later = measure_picture(picture, replace(REQUEST, work=RE_EMBEDDING), found.readings) if re_embedded else found
    return replace(found, shifts=later.shifts)


def user(key, method="", payload=0.0, images=PHOTOS, folder="photos", power=False, quality=70):
    found = [measured(PHOTOS * key + at, method, payload, power and at < 10, quality) for at in range(images)]
    return [HeldImage(next(_ids), f"{folder}/{each.digest}.jpg", each.digest, each, CHECKED) for each in found]


def others(count=USERS - 1):
    return [user(key) for key in range(1, count + 1)]


def moved(image, name, shift):
    readings = image.measurement.readings
    return replace(image, measurement=replace(image.measurement, readings=readings | {name: readings[name] + shift}))


def checked(held, **fields):
    return [replace(each, checks=replace(CHECKED, **fields)) for each in held]


def with_finding(image, **fields):
    return checked([image], findings=(Finding("a check", "a trace", **fields),))[0]


def judged(users):
    return judge(dict(enumerate(users)), CALIBRATION, 0.05, Monitor())


def verdicts(users):
    return list(judged(users).users.values())


@pytest.mark.parametrize(("method", "payload"), [("j-uniward", 0.4), ("steghide", 0.5), ("outguess", 0.5)])
def test_a_hider_is_the_only_lead_and_the_family_is_named(method, payload):
    hider, *rest = verdicts([user(0, method, payload), *others()])
    assert (hider.verdict, hider.family) == ("lead", method) and all(each.verdict != "lead" for each in rest)


def test_an_innocent_is_cleared_and_what_would_have_been_caught_is_caught():
    innocent = verdicts([user(0, power=True), *others()])[0]
    assert innocent.verdict == "nothing-found" and {"j-uniward", "outguess"} <= set(innocent.in_every_image)
    for method, amount in innocent.in_every_image.items():
        assert amount.images == PHOTOS
        assert verdicts([user(0, method, amount.payload), *others()])[0].verdict == "lead"


def test_a_case_of_only_guilty_users_clears_nobody():
    guilty = [user(key, "j-uniward", 0.4, 8, power=key == 0) for key in range(8)]
    assert verdicts(guilty)[0].verdict != "nothing-found"


def test_peers_share_a_table_and_a_source():
    def has_peers(users):
        parts = [part for held in users for part in parts_of(held)]
        found = cohorts(parts, CALIBRATION, budget.Budget(len(users), 0.05, len(users), 1))
        return next(each.scorer.null is not each.scorer.measured for each in found if 0 in each.places)

    other_table = [replace(each, measurement=replace(each.measurement, table="another")) for each in user(0)]
    across = CALIBRATION.battery(JPEG, COARSE, user(0)[0].measurement.table).filters["learned"].across
    strange = [moved(each, "learned", 2 * np.linalg.pinv(across)[0]) for each in user(0)]
    assert has_peers([user(0), *others()]) and not has_peers([user(0), *others(5)])
    assert not has_peers([other_table, *others()]) and not has_peers([strange, *others()])


@pytest.mark.parametrize("carriers", [1, 3, 20])
def test_blatant_files_are_named_and_head_the_case_however_many_there_are(carriers):
    held = [moved(each, "sign-test", [12, 0, 0]) if n < carriers else each for n, each in enumerate(user(0))]
    found = judged([held, *others(5)])
    first = sorted(found.files, key=lambda number: -found.files[number].score)[:carriers]
    assert set(first) == {each.id for each in held[:carriers]}
    assert {found.files[number].status for number in first} == {"suspected"}
    lead = found.users[0]
    assert (lead.verdict, lead.family, lead.carriers) == ("lead", "outguess", carriers)
    assert set(lead.named[:carriers]) == {each.path for each in held[:carriers]} and len(lead.named) <= carriers + 1


def test_folders_are_judged_apart():
    def score(folder):
        sent = [moved(each, "sign-test", [2.5, 0, 0]) for each in user(0, images=6, folder=folder)]
        return verdicts([[*sent, *user(1, folder="received"), *user(2, folder="received")]])[0].score

    assert score("sent") > score("received") + 0.3 and score("sent") > budget.threshold(1, 0.05)


def test_a_files_result_depends_on_neither_its_owners_verdict_nor_their_rank():
    held = user(0)
    plain, accused = judged([held, user(1)]), judged([[with_finding(held[0]), *held[1:]], user(1)])
    outranked = judged([held, user(1, "steghide", 0.5)])
    assert accused.users[0].verdict == "lead" != plain.users[0].verdict
    assert all(plain.files[each.id] == accused.files[each.id] == outranked.files[each.id] for each in held[1:])


def test_a_search_that_finds_no_key_overrules_the_steghide_statistic():
    held = checked([moved(each, "exchange-rate", 60) for each in user(0)], searchable=(SEARCH,))
    before, after = judged([held]), judged([checked(held, searchable=(SEARCH,), ran=(SEARCH,))])
    assert (before.users[0].verdict, before.users[0].family) == ("lead", "steghide")
    assert after.users[0].verdict != "lead" and {each.status for each in after.files.values()} == {"nothing-found"}
    assert all(set(each.scores) == {"outguess", "j-uniward", "nsf5"} for each in after.files.values())


def test_rewriting_raises_a_rank_and_makes_no_lead():
    originals = [checked(each, provenance=ORIGINAL) for each in others()]
    own, rewritten = (verdicts([checked(user(0), provenance=each), *originals]) for each in (ORIGINAL, FOREIGN))
    assert rewritten[0].score > max(own[0].score + 0.9, *(each.score for each in rewritten[1:]))
    assert rewritten[0].verdict != "lead"


@settings(max_examples=10)
@given(st.lists(st.tuples(st.sampled_from([None, ORIGINAL, FOREIGN]), st.integers(1, PHOTOS)), min_size=2, max_size=8))
def test_the_shares_of_the_budget_sum_to_one_whoever_wrote_the_files(folders):
    held = [checked(user(key, images=n, folder=str(key)), provenance=by) for key, (by, n) in enumerate(folders)]
    users = [held[0] + held[1], *held[2:]]
    parts = [part for each in users for part in parts_of(each)]
    limits, pooled, files = budget.Budget.of(parts, len(users), 0.05), 0, 0
    for scorer in (each.scorer for each in cohorts(parts, CALIBRATION, limits)):
        pooled += (
            np.exp(scorer.pooled_shares).sum() * np.exp([*map(limits.log_pooled_share, scorer.group_weights)]).sum()
        )
        files += np.exp(scorer.file_shares).sum() * np.exp(limits.log_file_share) * scorer.weights.sum()
    assert (pooled + files) / len(users) + budget.WEAK_TRACE_SHARE == pytest.approx(1)


def test_the_statistics_abstain_outside_the_qualities_that_they_were_calibrated_on():
    found = judged([user(0, images=6, quality=12)])
    assert {(each.status, each.score) for each in found.files.values()} == {("nothing-found", None)}
    assert all("calibrated" in each.reason for each in (found.users[0], *found.files.values()))


@pytest.mark.parametrize(
    ("finding", "status", "checks", "verdict"),
    [
        ({}, "confirmed", "found", "lead"),
        ({"chance": 1e-6}, "confirmed", "found", "lead"),
        ({"chance": 2e-3 / (USERS * PHOTOS)}, "suspected", "incomplete", "lead"),
        ({"chance": 1e-2}, "nothing-found", "incomplete", "inconclusive"),
        ({"weight": Weight.UNEXPLAINED}, "nothing-found", "incomplete", "inconclusive"),
        ({"weight": Weight.NOTE}, "nothing-found", "clean", "nothing-found"),
    ],
)
def test_a_finding_counts_by_its_weight_and_its_chance_in_the_whole_case(finding, status, checks, verdict):
    held = user(0, power=True)
    found = judged([[with_finding(held[0], **finding), *held[1:]], *others()])
    assert (found.files[held[0].id].status, found.users[0].checks, found.users[0].verdict) == (status, checks, verdict)


def test_a_traces_chance_grows_with_the_number_of_checks():
    def status(checks):
        finding = Finding("0", "a trace", chance=5e-4)
        [image] = checked(user(0, images=1), findings=(finding,), ran=tuple(map(str, range(checks))))
        return judged([[image]]).files[image.id].status

    assert [status(checks) for checks in (1, 4, 20)] == ["confirmed", "suspected", "nothing-found"]


def test_confirmed_people_rank_above_any_statistics():
    gif = with_finding(HeldImage(next(_ids), "a.gif", "gif", skip_reason="no detector for GIF"))
    proven, blatant = verdicts([[gif], user(0, "outguess", 0.5)])
    assert proven.verdict == blatant.verdict == "lead" and proven.score > blatant.score


@pytest.mark.parametrize(("unjudged", "verdict"), [(2, "nothing-found"), (3, "inconclusive")])
def test_nine_in_ten_images_must_be_covered(unjudged, verdict):
    heics = [HeldImage(next(_ids), f"{n}.heic", f"heic {n}", None, CHECKED, "no detector") for n in range(unjudged)]
    found = verdicts([user(0, power=True) + heics, *others()])[0]
    assert (found.verdict, found.checks) == (verdict, "clean")


def test_too_little_is_inconclusive_with_a_reason():
    drawn = [replace(each, measurement=replace(each.measurement, photograph=False)) for each in user(1)]
    few, drawings = verdicts([user(0, images=2), drawn])
    assert few.verdict == drawings.verdict == "inconclusive"
    assert "too few images" in few.reason and "screenshots" in drawings.reason


@settings(max_examples=8)
@given(order=st.permutations(range(USERS)), copies=st.integers(1, 3))
def test_scores_depend_on_neither_order_nor_duplicates(order, copies):
    users = [user(0), *others()]
    plain, shuffled = verdicts(users), verdicts([users[key][::-1] * copies for key in order])
    assert [each.score for each in shuffled] == pytest.approx([plain[key].score for key in order])


def test_the_threshold_counts_users_and_the_rate():
    assert budget.threshold(1, 0.1) == pytest.approx(1) and budget.threshold(100, 0.01) == pytest.approx(4)


def first_searched(users, files):
    by_user = dict(enumerate(users))
    return set(search_order(by_user, judge(by_user, CALIBRATION, 0.05, Monitor(), final=False))[:files])


def test_the_one_file_that_a_rare_search_applies_to_comes_early():
    held = checked([each for person in others(3) for each in person], searchable=(SEARCH,))
    for place in (0, 1, 2):
        rare = checked([held[place]], searchable=(SEARCH, "a rare search"))
        assert rare[0].sha256 in first_searched([held[:place] + rare + held[place + 1 :]], 3)


def test_searches_that_found_nothing_do_not_change_which_files_come_first():
    held = checked(user(1), searchable=(SEARCH,))
    first = first_searched([held], 8)
    after = [checked([each], searchable=(SEARCH,), ran=(SEARCH,))[0] if each.sha256 in first else each for each in held]
    assert first_searched([after], 8) == first


def test_searches_begin_with_the_files_that_a_steghide_lead_rests_on():
    hider, rest = checked(user(0, "steghide", 0.5), searchable=(SEARCH,)), others()
    rest[0][:1] = checked(rest[0][:1], searchable=(SEARCH,), provenance=FOREIGN)
    assert first_searched([hider, *rest], PHOTOS) == {each.sha256 for each in hider}


def test_searches_then_take_high_scores_and_rewritten_files_among_originals():
    alike, camera = checked(user(1), searchable=(SEARCH,)), checked(user(2), provenance=ORIGINAL)
    alike[7], [camera[3]] = (
        moved(alike[7], "exchange-rate", 6),
        checked(camera[3:4], searchable=(SEARCH,), provenance=FOREIGN),
    )
    assert first_searched([alike, camera], 2) == {alike[7].sha256, camera[3].sha256}


def test_a_simulated_case_gets_the_scores_of_a_real_one():
    users = [user(0, "j-uniward", 0.4), *others()]
    parts = [part for each in users for part in parts_of(each)]
    cases = SimulatedCases(CALIBRATION.battery(JPEG, COARSE, parts[0].table), budget.Budget.of(parts, USERS, 0.05))
    simulated = cases.scores([cases.user(part.readings) for part in parts])
    assert simulated.tolist() == pytest.approx([each.score for each in verdicts(users)])


@given(st.floats(-3, 40), st.sampled_from([None, ORIGINAL, FOREIGN]))
def test_the_quick_test_of_single_files_agrees_with_their_p_values(shift, provenance):
    parts = parts_of(checked(user(0), provenance=provenance))
    [(scorer, scores)] = (
        (it.scorer, it.scores) for it in cohorts(parts, CALIBRATION, budget.Budget.of(parts, 30, 0.05))
    )
    scores = replace(scores, values=scores.values + shift * np.random.default_rng(0).random(scores.values.shape))
    passing = scorer.files(scores) - scorer.budget.log_file_share <= scorer.budget.log_limit
    assert np.array_equal(scores.values >= scorer.blatant_from(scores), passing)


def test_nobodys_result_depends_on_who_is_tested_in_the_same_go(monkeypatch):
    users = [user(0, "j-uniward", 0.4), user(0, power=True), user(1, power=True), user(0, images=6, power=True)]
    users += others()
    together = judged(users)
    monkeypatch.setattr("mepesd_gui.scoring.scorer._FILES_AT_ONCE", 1)
    alone = judged(users)
    assert together.users[1].power and together.files == alone.files
    for one, other in zip(together.users.values(), alone.users.values(), strict=True):
        assert one == replace(other, score=pytest.approx(other.score))


def test_peers_share_their_re_embeddings_and_nobody_else_does():
    people = dict(enumerate([*others(), user(0, quality=90, images=6)]))
    plan = ReEmbedding(people, CALIBRATION, 0, 0.05)
    every, reference = plan.of_every_family(), plan.of_the_reference({})
    assert (len({each.lender.sha256 for each in every}), len({each.lender.sha256 for each in reference})) == (16, 50)
    for number, held in people.items():
        lenders = [each.lender for each in every + reference if each.user == number]
        assert len({each.sha256 for each in lenders}) == len(held)
        assert {each.measurement.quality for each in lenders} == {held[0].measurement.quality}
    backwards = {number: held[::-1] for number, held in reversed(people.items())}
    turned = ReEmbedding(backwards, CALIBRATION, 0, 0.05).of_every_family()
    assert {(*each[:2], each.lender.sha256) for each in turned} == {(*each[:2], each.lender.sha256) for each in every}


@pytest.mark.parametrize(("strength", "images"), [(1.0, PHOTOS - 4), (0.01, 0)])
def test_more_images_are_re_embedded_only_if_the_largest_amount_may_be_caught(strength, images):
    plan, moves = ReEmbedding({0: user(0)}, CALIBRATION, 0, 0.05), measured(0, re_embedded=True).shifts
    shifts = {target: {name: strength * each for name, each in move.items()} for target, move in moves.items()}
    assert len(plan.of_the_reference({each[:2]: shifts for each in plan.of_every_family()})) == images


def test_an_unconfirmed_file_is_the_reason_even_among_too_few_images():
    first, second = user(0, images=2)
    [found] = verdicts([[with_finding(first, chance=0.3), second]])
    assert (found.verdict, found.reason) == ("inconclusive", "there is an unconfirmed finding in 1 of the files")
