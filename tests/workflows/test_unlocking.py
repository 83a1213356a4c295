"""Locked files are opened with the case's own words, and a known key is tried on every other file."""

from email.message import EmailMessage

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.case.file import open_case
from mepesd_gui.checks.jpeg.steghide_sieve import ROWS
from mepesd_gui.checks.jpeg.steghide_stream import seed_of
from mepesd_gui.checks.keys import try_keys, try_words
from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.checks.running import run_checks
from mepesd_gui.embedding.tool_formats import stegano
from mepesd_gui.evidence.words import LONGEST, likely_words
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.keys import KEYED_CHECKS, is_locked, origin_of, supersedes
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import analyse, custody, unlocking
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.links import case_links
from mepesd_gui.workflows.work_order import UNLOCKING
from tests.support import FIXTURES
from tests.support.importing import add, image
from tests.support.linked_cases import in_this_process
from tests.support.samples import encoded, photo, write

KEY = "sunshine1"
WITH_A_KEY = sorted([*FIXTURES.glob("jpeg_carriers/*-key*"), *FIXTURES.glob("pixel_carriers/*-passphrase*")])
STEGHIDE, IN_A_BMP, OUTGUESS, STEGPY = (
    (FIXTURES / "jpeg_carriers" / name).read_bytes()
    for name in ("steghide-key.jpg", "steghide-key.bmp", "outguess-key.jpg", "stegpy-jpeg-key.jpg")
)


@pytest.fixture
def calls(monkeypatch):
    monkeypatch.setattr(CHECKS["steghide-seeds"], "rows", range(row := seed_of(KEY) % ROWS, row + 1))
    return in_this_process(monkeypatch)


@pytest.fixture
def case(tmp_path):
    return tmp_path / "case.mepesd"


def analysed(case, files=None, **settings):
    """By each file's name, its findings."""
    if files:
        add(case, write(case.parent / f"evidence-{len(list(case.parent.iterdir()))}", files))
    analyse.analyse(case, AnalysisSettings(**settings), Monitor())
    return {row.file.path.rpartition("/")[2]: row.findings for row in case_files(case) if row.findings}


def chat(*lines):
    return "\n".join(f"[31/12/2020, 23:{number:02}:00] {line}" for number, line in enumerate(lines)).encode()


def mail(text, attached=None):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "ana@example.org", "ben@example.org", "Photos"
    message.set_content(text, cte="base64")
    if attached:
        message.add_attachment(attached, "image", "jpeg", filename="1.jpg")
    return b"From ana Thu Dec 31 23:00:00 2020\n" + bytes(message) + b"\n"


def tried(calls, function):
    return [arguments for called, *arguments in calls if called is function]


@pytest.mark.parametrize("path", WITH_A_KEY, ids=lambda path: path.name)
def test_a_known_key_opens_every_tool_and_leaves_no_lock(path):
    opened = try_keys(path.read_bytes(), ["wrong", KEY], [])
    assert opened and all(each.passphrase == KEY and each.check in KEYED_CHECKS for each in opened)
    assert not any(KEY in each.detail + each.reproduce_without_passphrase for each in opened)
    for each in run_checks(ImageFile(path.read_bytes())).findings:
        assert each.check != opened[0].check or supersedes(opened[0], each)


@pytest.mark.parametrize(
    ("said", "word"),
    [
        ("see you at nine. The password is Tangerine, as always", "Tangerine"),
        ('use "open the gate" for it', "open the gate"),
        ("nice day, r3d-f0x! indeed", "r3d-f0x"),
        ("你好密码是abc12345。", "abc12345"),
        ("Pw: two words", "two words"),
        ("Tangerine", "tangerine"),
    ],
)
def test_a_likely_word_comes_early(said, word):
    assert word in list(likely_words([(said, "")]))[:8]


@given(st.text(st.characters(exclude_categories=()), max_size=200))
def test_any_text_gives_words_that_can_be_tried(text):
    assert all(0 < len(word) <= LONGEST and word.encode() for word in likely_words([(text, "")], with_phrases=True))


@pytest.mark.parametrize(
    ("carrier", "settings", "unlocks"),
    [
        (STEGHIDE, {"searches": 7}, True),  # only the search finds it
        (OUTGUESS, {"passphrases": (KEY,), "searches": 0}, True),
        (OUTGUESS, {"passphrases": (KEY,), "put_off_searches": True}, False),
        (image(99), {"searches": 0}, False),
    ],
    ids=["a seed", "a passphrase", "put off", "innocent"],
)
def test_the_time_left_includes_the_trying_of_keys(case, calls, monkeypatch, carrier, settings, unlocks):
    others = {f"ana/{number}.jpg": encoded(photo(number, (64, 64)), "JPEG") for number in range(6)}
    add(case, write(case.parent / "evidence", {"ana/carrier.jpg": carrier, **others}))
    monkeypatch.setattr("mepesd_gui.workflows.passes._COMMIT_SECONDS", 0)
    planned = []
    monitor = Monitor(lambda progress: planned.append((progress.stage, monitor.plan.to_do.get(UNLOCKING, 0))))
    analyse.analyse(case, AnalysisSettings(**settings), monitor)
    stages, seconds = zip(*planned, strict=True)
    assert bool(tried(calls, try_keys)) == any(seconds) == unlocks
    if unlocks:
        assert seconds[(start := stages.index(UNLOCKING)) - 1] > seconds[start] / 2 > 0


FAR = ("Ben: Try Sunshine1.", *(f"Ana: fine {n}" for n in range(9)), "Ana: <attached: 1.jpg>")


@pytest.mark.parametrize(
    ("files", "origin"),
    [
        (
            {"c/_chat.txt": chat(FAR[0], FAR[-1]), "c/1.jpg": STEGHIDE},
            "a message by Ben in “c” at 31/12/2020, 23:00:00",
        ),
        ({"c/_chat.txt": chat(*FAR), "c/1.jpg": STEGHIDE}, "_chat.txt”"),
        ({"in.mbox": mail(f"It is {KEY}.", STEGHIDE)}, "the mail that brought “"),
        ({"in.mbox": mail(f"It is {KEY}.") + mail("Here.", STEGHIDE)}, "the text of “in.mbox”"),
        ({"ana/1.jpg": STEGHIDE, f"ben/{KEY}.jpg": image()}, "the name of a file in the case"),
        ({"ana/1.jpg": STEGHIDE, "ben/2.png": stegano(photo(mode="RGB"), b"From now on we use sunshine1")}, "2.png”"),
        ({"c/_chat.txt": chat(f"{KEY}: {KEY}", FAR[-1]), "c/1.jpg": STEGHIDE}, "a name or a text in the case"),
    ],
)
def test_the_finding_says_where_the_passphrase_came_from(case, calls, files, origin):
    [finding] = analysed(case, files, searches=9)["1.jpg"]
    assert finding.passphrase == KEY and finding.payload_kind == "txt" and origin in origin_of(finding)
    assert KEY not in finding.detail + finding.reproduce_without_passphrase + str(custody.audit_log(case))


def test_a_seed_and_then_its_passphrase_reach_the_other_files(case, calls):
    found = analysed(case, {"ana/1.jpg": STEGHIDE, "ben/2.bmp": IN_A_BMP, "cy/3.jpg": OUTGUESS}, searches=0)
    assert not found and not tried(calls, try_keys)
    [first] = (row.file.id for row in case_files(case) if row.user == "ana")
    found = analysed(case, search_files=frozenset([first]))
    assert [is_locked(each) for name in ("1.jpg", "2.bmp") for each in found[name]] == [True, True]
    assert "the seed of “ana/1.jpg”" in found["2.bmp"][0].detail and "3.jpg" not in found
    assert [(each.kind, each.users) for each in case_links(case).links] == [("key", ("ana", "ben"))]

    found = analysed(case, {"dan/notes.txt": f"shopping\n{KEY}\n".encode(), "dan/4.jpg": image()})
    assert [each.passphrase for findings in found.values() for each in findings] == [KEY] * 3
    assert origin_of(found["3.jpg"][0]) == "the text of “dan/notes.txt”"
    assert ("key", ("ana", "ben", "cy")) in [(each.kind, each.users) for each in case_links(case).links]
    calls.clear()
    assert analysed(case) == found and not calls
    assert custody.verify(case, Monitor()).intact


def test_words_are_tried_within_the_limit_and_never_twice(case, calls, monkeypatch):
    monkeypatch.setattr(unlocking, "WORD_SECONDS", 1e-6)
    said = " ".join(f"word{number}" for number in range(9))
    files = {"c/_chat.txt": chat(f"Ana: {said} {KEY}", "Ana: <attached: 1.jpg>"), "c/1.jpg": STEGPY}
    [finding] = analysed(case, files)["1.jpg"]
    assert is_locked(finding) and case_links(case).words_left == 1
    [finding] = analysed(case)["1.jpg"]
    assert finding.passphrase == KEY and case_links(case).locked == 0
    assert [words[0] for _, _, words, _ in tried(calls, try_words)] == ["word0", "word8"]

    [again] = analysed(case, passphrases=("another",))["1.jpg"]  # the first pass runs again, and finds it locked
    assert again == finding


def test_a_file_that_no_word_opens_is_left_alone_afterwards(case, calls):
    steggy = (FIXTURES / "pixel_carriers/steggy-passphrase.png").read_bytes()
    files = {"c/_chat.txt": chat("Ana: Nothing to see", "Ana: <attached: 1.png>"), "c/1.png": steggy}
    assert any(map(is_locked, analysed(case, files)["1.png"])) and tried(calls, try_words)
    with open_case(case) as opened:
        [trials] = opened.checks.trials().values()
    assert trials.finished and trials.words > 3
    calls.clear()
    analysed(case)
    assert not calls
    [opened] = (each for each in analysed(case, passphrases=(KEY,))["1.png"] if each.check == "steggy")
    assert origin_of(opened) == "the examiner's list"


def test_a_file_with_no_trace_gets_the_words_near_it_only_amid_talk_of_a_password(case, calls):
    files = {"c/_chat.txt": chat(f"Ben: {KEY}", "Ana: <attached: 1.jpg>"), "c/1.jpg": STEGHIDE}
    assert not analysed(case, files, searches=0) and not tried(calls, try_words)
    said = ("Ana: Hi\nPassword?", f"Ben: {KEY}", "Ana: <attached: 2.jpg>", "Ben: <attached: 3.jpg>")
    found = analysed(case, {"d/_chat.txt": chat(*said), "d/2.jpg": OUTGUESS, "d/3.jpg": image()})
    assert {name: each.check for name, [each] in found.items()} == {"1.jpg": "steghide", "2.jpg": "outguess"}
    assert {row.result.status for row in case_files(case) if row.findings} == {"confirmed"}
    calls.clear()
    analysed(case)
    assert not calls
