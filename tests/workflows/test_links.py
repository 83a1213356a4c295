import json
from datetime import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.case.file import open_case
from mepesd_gui.checks.jpeg import f5, silenteye
from mepesd_gui.cli.main import main
from mepesd_gui.evidence.chats.times import read_times
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.file_query import FileQuery
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.links import HeldCopy, Link, LinkKind
from mepesd_gui.records.pairs import PAIR_CHECK, Pair
from mepesd_gui.report.link_graph import lay_out
from mepesd_gui.workflows.archive_members import archive_members
from mepesd_gui.workflows.files import case_files, query_files
from mepesd_gui.workflows.links import case_links
from tests.support.importing import packed, sql
from tests.support.linked_cases import hiding, made_up_case

TEXT, OTHER = "Meet at the café at nine", b"Something else entirely"


def links_of(tmp_path, *findings):
    """One file for each finding, each with a holder of its own."""
    names = [f"{number}.png" for number in range(len(findings))]
    files = [(f"user-{number}", name, "") for number, name in enumerate(names)]
    found = {name: [each] for name, each in zip(names, findings, strict=True)}
    return [each.kind for each in case_links(made_up_case(tmp_path / "case.mepesd", files, found)).links]


def test_the_command_prints_each_kind_and_no_key(tmp_path, capsys):
    files = [("ana", "1.png", "13/01/2021, 09:00"), ("ben", "2.png", "02/01/2021, 09:00"), ("cy", "2.png", "")]
    files += [("dan", "3.png", ""), ("ana", "meme.png", ""), ("dan", "meme.png", "")]
    findings = {"1.png": [hiding(TEXT.encode(), passphrase="hunter2")]}
    findings["2.png"] = [hiding(f"{TEXT}\r\n".encode("utf-16"), "openstego", passphrase="hunter2")]
    case = made_up_case(tmp_path / "case.mepesd", files, findings)
    hashes = {row.file.path: row.file.sha256 for row in case_files(case)}
    with open_case(case, write=True) as opened, opened.transaction():
        pair = Pair(hashes["ana/1.png"], hashes["dan/3.png"], True)
        opened.results.pairs.replace_findings({pair: Finding(PAIR_CHECK, "a changed copy", chance=0.001)})
    main(["links", str(case), "--json"])
    three = {"users": ["ana", "ben", "cy"], "files": ["ana/1.png", "ben/2.png", "cy/2.png"]}
    assert json.loads(capsys.readouterr().out)["links"] == [
        {"kind": "payload", **three},
        {"kind": "key", **three},
        {"kind": "carrier", "users": ["ben", "cy"], "files": ["ben/2.png", "cy/2.png"]},
        {"kind": "original", "users": ["ana", "dan"], "files": ["ana/1.png", "dan/3.png"]},
    ]
    main(["links", str(case)])
    text = capsys.readouterr().out
    assert (
        "ana, ben, cy and dan are each tied to someone else, by 4 links in all." in text
        and "dan is tied only by holding an unchanged original" in text
        and "dan/3.png (original)" in text
        and "hunter2" not in text
    )
    assert [each.path for each in case_links(case).opened] == three["files"]
    assert text.index("02/01/2021") < text.index("13/01/2021") and "café" not in text
    assert len(query_files(case, FileQuery("CAFÉ nine"), 0).ids) == 3

    sql(case, "UPDATE files SET excluded = 'privileged' WHERE path = 'ana/1.png'")
    assert [each.kind for each in case_links(case).links] == ["carrier"]


def test_a_link_counts_every_file_that_it_lists(tmp_path):
    files = [("ana", "1.png", ""), ("ana", "2.png", ""), ("ben", "2.png", "")]
    case = made_up_case(tmp_path / "case.mepesd", files, {"2.png": [hiding(OTHER)]})
    hashes = {row.file.path: row.file.sha256 for row in case_files(case)}
    with open_case(case, write=True) as opened, opened.transaction():
        pair = Pair(hashes["ana/2.png"], hashes["ana/1.png"], True)
        opened.results.pairs.replace_findings({pair: Finding(PAIR_CHECK, "a changed copy", chance=0.001)})
    assert (
        case_links(case).links[-1].about.endswith("1 changed copy of it. With their exact copies, that makes 3 files.")
    )


def header(check, words):
    return Finding(check, words, payload_bytes=100)


@pytest.mark.parametrize(
    "findings",
    [
        [hiding(b"test")] * 2,
        [hiding(bytes(500))] * 2,
        [hiding(OTHER, weight=Weight.NOTE)] * 2,
        [hiding(OTHER, weight=Weight.UNEXPLAINED)] * 2,
        [hiding(each, "steghide", passphrase="") for each in (OTHER, TEXT.encode())],
        [hiding(each, "f5", passphrase=f5.DEFAULT_KEY) for each in (OTHER, TEXT.encode())],
        [hiding(each, "silenteye-jpeg", passphrase=silenteye.DEFAULT_KEY) for each in (OTHER, TEXT.encode())],
        [header("stegosuite-seeds", "under a key whose characters sum to 934")] * 2,
        [header("steghide-seeds", f"scattered by seed 0000000{digit}") for digit in "12"],
    ],
)
def test_what_proves_nothing_ties_nobody(tmp_path, findings):
    assert links_of(tmp_path, *findings) == []


@pytest.mark.parametrize(
    "text",
    [
        *("2020-12-31T23:59:00", "2021-01-01T01:59:00.123+02:00", "01.01.2021 00:59:00 UTC+01:00"),
        *("Thu, 31 Dec 2020 18:59:00 -0500", "Thursday, December 31, 2020 11:59 PM", "Dec 31, 2020 11:59:00 pm"),
        *("12/31/20, 11:59 PM", "31/12/2020, 23:59:00", "31.12.20, 23.59", "31/12/20 11:59 p. m.", "31-Dec-20 23:59"),
        *(
            "2020/12/31 下午11:59",
            "2020. 12. 31. 오후 11:59",
            "31/12/2563 23:59",
            "٣١/١٢/٢٠٢٠، ١١:٥٩ م",
            "23:59, 31/12/2020",
        ),
    ],
)
def test_an_exports_time_is_read(text):
    assert read_times([text]) == {text: (datetime(2020, 12, 31, 23, 59), False)}


def test_a_chat_settles_its_own_order_of_day_and_month():
    assert read_times(["1/2/21, 10:00", "1/13/21, 10:00"])["1/2/21, 10:00"] == (datetime(2021, 1, 2, 10), False)
    assert read_times(["1/2/21, 10:00", "3/2/21, 10:00"])["1/2/21, 10:00"] == (datetime(2021, 2, 1, 10), True)
    assert not read_times(["yesterday", "99/99/99 99:99"])


@given(st.lists(st.tuples(st.sampled_from(LinkKind), st.sets(st.integers(0, 30), min_size=1, max_size=6)), max_size=25))
def test_nothing_in_the_graph_overlaps(shared):
    copies = [HeldCopy(0, str(user), "", "", "", "", "") for user in range(31)]
    links = [Link(kind, "", tuple(copies[user] for user in sorted(users))) for kind, users in shared]
    graph = lay_out(enumerate(links, 1))
    between = {number: each for number, each in enumerate(links, 1) if len(each.users) > 1}
    assert sorted(number for hub in graph.hubs for number in hub.numbers) == list(between)
    assert set(graph.people) == {user for each in between.values() for user in each.users}
    sides = ([each for each in graph.people.values() if each.on_left == side] for side in (True, False))
    for column in (graph.hubs, *sides):
        rows = [-0.5, *sorted(each.y for each in column), graph.rows + 0.5]
        assert all(below - above > 0.999 for above, below in zip(rows, rows[1:], strict=False))


@pytest.mark.parametrize(("packing", "kind"), [("zip", "zip"), ("7z", "7z"), ("tar", "tar"), ("tar.gz", "gz")])
def test_a_recovered_archive_is_listed(packing, kind):
    archive = packed({"plans/план.txt": b"12345", "b": b""}, packing)
    assert [each[:2] for each in archive_members(archive, kind)] == [("plans/план.txt", 5), ("b", 0)]
    with pytest.raises(UnusableImage, match="damaged"):
        archive_members(archive[:40], kind)
