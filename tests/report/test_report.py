"""The PDF, the files that go with it, and the hand-over to other programs."""

import csv
import hashlib
import io
import json
import shlex
import shutil
import sqlite3
import zipfile
from collections import Counter
from contextlib import closing
from dataclasses import replace
from itertools import product
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from pypdf import PdfReader
from PySide6.QtWidgets import QLineEdit

from mepesd_gui.case.file import open_case
from mepesd_gui.cli.commands import build_parser
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.release import program_version
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.results import Amount
from mepesd_gui.report import pdf
from mepesd_gui.report.custody_files import hash_list
from mepesd_gui.report.measured import measured
from mepesd_gui.report.sections import exhibits, rates, summary
from mepesd_gui.workflows import hand_over
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.case_record import verified_record
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.report_pictures import figures
from tests.support import FIXTURES
from tests.support.importing import add
from tests.support.samples import encoded, fingerprint, jpeg_users, photo, write

MESSAGE, PASSPHRASE = "Meet at the old mill at noon #panic() *bring* the <b>maps</b> and tell nobody", "open sesame"
TEXT, ARCHIVE = "ana/text.png", "=bo/archive.jpg"


def run(*arguments):
    """The command line, in this process."""
    options = build_parser().parse_args([str(each) for each in arguments])
    assert options.run(options, Monitor()) == 0


def with_text(image):
    """As Stegano writes it. The picture is stored upside down."""
    bits, values = np.unpackbits(np.frombuffer(f"{len(MESSAGE)}:{MESSAGE}".encode(), np.uint8)), np.array(image)
    values.flat[: len(bits)] = values.flat[: len(bits)] & 254 | bits
    exif = Image.Exif()
    exif[0x0112] = 3
    return encoded(Image.fromarray(values), "PNG", exif=exif)


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    case, archive = tmp_path_factory.mktemp("reported") / "case.mepesd", io.BytesIO()
    with zipfile.ZipFile(archive, "w") as packed:
        packed.writestr("plan.txt", "the plan")
    carriers = {TEXT: with_text(photo(9, (128, 128), "RGB")), ARCHIVE: encoded(photo(8), "JPEG") + archive.getvalue()}
    add(case, write(jpeg_users(case.parent / "e", ("ana", "=bo", "cy"), 2), carriers | {"cy/list.txt": b"milk"}))
    analyse(case, AnalysisSettings(workers=1), Monitor())
    with open_case(case, write=True) as opened, opened.transaction():  # as if a passphrase had opened the text
        opened._db.execute(
            "UPDATE file_findings SET passphrase = ?, reproduce = ? WHERE check_name = 'stegano'",
            [PASSPHRASE, f"reveal -p {shlex.quote(PASSPHRASE)} FILE"],
        )
    return case


@pytest.fixture
def case(original, tmp_path):
    return shutil.copyfile(original, tmp_path / "case.mepesd")


@pytest.fixture
def record(case):
    return verified_record(case, Monitor())


def report(case, *options):
    run("report", case, case.with_name("r.pdf"), "--no-images", *options)
    return [" ".join(page.extract_text().split()) for page in PdfReader(case.with_name("r.pdf")).pages]


def table(path):
    return {row["path"]: row for row in csv.DictReader(io.StringIO(path.read_text("utf-8-sig")))}


def sha256(path):
    return hashlib.sha256(path.read_bytes()).hexdigest()


def test_the_report_says_what_was_found_and_keeps_its_secrets(original, case, tmp_path):
    pages = report(case)
    text = " ".join(pages)
    assert "2 of the 3 people are leads. Hidden data is confirmed in 2 files." in pages[0]
    assert "1 not examined)" in pages[0] and "Steghide message is not ruled out" in pages[0]
    assert "bpnzAC" not in pages[0] and "bpp" not in pages[0]
    assert "chose no exhibits" in text and "reveal -p PASSPHRASE FILE" in text and "Signature" in pages[-1]
    assert hashlib.sha256(MESSAGE.encode()).hexdigest() in text and sha256(original.parent / "e" / TEXT) in text
    assert "old mill" not in text and "sesame" not in text and "50 4b 03 04" not in text
    assert "Exact checks look for" in text and f"MEPESD {program_version()} ran the analysis" in text
    assert "Another version" not in text
    assert str(original.parent) not in text and "Source Item 1" in text
    assert all(sha256(tmp_path / name) in text for name in ("r-manifest.csv", "r-audit-log.json"))
    assert json.loads((tmp_path / "r-audit-log.json").read_text())["entries"][-1]["hash"] in text


def test_payloads_and_passphrases_are_included_one_by_one(case):
    text = " ".join(report(case, "--include-payloads"))
    assert MESSAGE in text and "50 4b 03 04" in text and "sesame" not in text
    text = " ".join(report(case, "--include-passphrases"))
    assert f"-p '{PASSPHRASE}'" in text and "old mill" not in text


def test_the_examiner_chooses_exhibits_and_concludes(case):
    run("mark", case, ARCHIVE, "cy/list.txt", "--exhibit", "--note", "#seen *twice*")
    run("mark", case, ARCHIVE, "--tags", "key")
    run("conclude", case, "= My view\nIt was hidden.")
    text = " ".join(report(case))
    assert f"Exhibit 1: {ARCHIVE}" in text and "Exhibit 2: cy/list.txt" in text and f": {TEXT}" not in text
    assert text.count("#seen *twice*") == 2 and "= My view It was hidden." in text and "tail -c" in text
    run("mark", case, ARCHIVE, "--no-exhibit")
    assert [row.file.path for row in case_files(case) if row.note.exhibit] == ["cy/list.txt"]
    with pytest.raises(MepesdError, match="Say what to record"):
        run("mark", case, ARCHIVE)


def test_a_report_replaces_only_its_own_companions(case, tmp_path):
    write(tmp_path, {"r-manifest.csv": b"mine"})
    report(case), report(case)
    assert {path.name for path in tmp_path.glob("r-*")} == {"r-manifest.csv", "r-2-manifest.csv", "r-2-audit-log.json"}
    (tmp_path / "r.pdf").rename(tmp_path / "served.pdf")
    served = sha256(tmp_path / "r-2-audit-log.json")
    assert "r-3-audit-log.json" in report(case)[-1]
    assert (tmp_path / "r-manifest.csv").read_bytes() == b"mine" and sha256(tmp_path / "r-2-audit-log.json") == served


def test_the_picture_marks_the_pixels_where_they_are_shown(case):
    row = next(row for row in case_files(case) if row.file.path == TEXT)
    _, (rgb, caption) = figures(case, row.file, row.findings, None)
    orange = rgb[..., 0] != rgb[..., 2]
    assert orange[-1].all() and not orange[:100].any() and "drawn thicker" in caption


def test_a_case_from_the_first_release_claims_no_checks(tmp_path):
    with closing(sqlite3.connect(tmp_path / "old.mepesd")) as old:
        old.executescript((FIXTURES / "format-1.sql").read_text("utf-8"))
    pages = report(tmp_path / "old.mepesd")
    text = " ".join(pages)
    assert "earlier release" in pages[0] and "Exact checks look for" not in text
    assert "MEPESD 0.1.0 ran the analysis (run 1 " in text and "Another version, which the footer names, wrote" in text
    assert f"MEPESD {program_version()}" in pages[0]


def test_page_one_gives_amounts_only_for_whom_they_hold(record):
    def unseen(*amounts):
        rows = [
            replace(row, result=replace(row.result, verdict="inconclusive", caught=caught, in_every_image=every))
            for row, (caught, every) in zip(record.overview.rows, amounts, strict=True)
        ]
        return " ".join(summary.describe(replace(record, overview=replace(record.overview, rows=rows))).unseen)

    small, large = ({"j-uniward": Amount(0.4, count, 20)} for count in (300, 2400))
    jpeg, both = {"j-uniward": 0.4}, {"j-uniward": 0.4, "s-uniward": None}
    said = unseen((jpeg, small), (jpeg, large), (both, small))
    first, second, third = (row.user.name for row in record.overview.rows)
    assert f"For {first}, {second} and {third}, about 300 bytes to 2.4 kB hidden in every JPEG photo" in said
    assert "J-UNIWARD would have been detected at least 8 times in 10" in said and "lossless" not in said
    said = unseen((jpeg, small), (both, {}), (both, {}))
    assert f"For {second} and {third}, who are not leads, carefully hidden data is not" in said


def test_rates_are_those_of_the_cases_kinds(record):
    shown = rates.describe(record, Counter({"jpeg-coarse": 5}))
    wanted = [(each["what"], each["result"]) for each in measured()["rates"] if each["kind"] in ("any", "jpeg-coarse")]
    [(_, images, *results)] = shown.by_kind
    assert images == "5 images" and sorted([*zip(shown.heads, results, strict=True), *shown.rows]) == sorted(wanted)
    assert set(rates.KINDS) - {each["kind"] for each in measured()["rates"]} <= {"jpeg-crushed"}
    assert rates.describe(record, Counter({"new": 1})).unmeasured == "No rate was measured for: new (1 image here)."


def test_unchosen_files_stop_at_the_stated_number(record):
    many = replace(record, files=record.carriers * 10)
    assert len(exhibits.shown_files(many)) == exhibits.MOST_UNCHOSEN
    assert "first 12 of the 20 confirmed" in exhibits.describe(many, [], ReportOptions()).about


@given(st.text(min_size=1), st.sampled_from(["-p", "-k", "--key"]))
def test_no_command_keeps_its_passphrase(passphrase, option):
    finding = Finding("", "", reproduce=f"tool {option} {shlex.quote(passphrase)} FILE", passphrase=passphrase)
    assert finding.reproduce_without_passphrase == f"tool {option} PASSPHRASE FILE"


@given(st.lists(st.text(max_size=40).map(lambda name: name * 20), max_size=4))
def test_a_hash_list_has_one_short_line_a_file(names):
    lines = hash_list(("a" * 32, name) for name in names).splitlines()
    assert len(lines) == len(names) and all(line.startswith(b"a" * 32 + b"  ") and len(line) < 510 for line in lines)


@pytest.fixture
def handed(case, tmp_path):
    run("mark", case, TEXT, "--exhibit", "--note", "=cmd()")
    run("export", case, tmp_path / "out")
    return tmp_path / "out"


def test_the_hand_over(original, handed):
    files, listed, evidence = (
        table(handed / "files.csv"),
        json.loads((handed / "files.json").read_text()),
        original.parent / "e",
    )
    assert [files[TEXT][key] for key in ("status", "exhibit", "note")] == ["confirmed", "1", "'=cmd()"]
    assert {(row["detector"], row["ranking"]) for row in files.values()} == {(listed["detector"], listed["ranking"])}
    assert files[f"'{ARCHIVE}"]["user"] == "'=bo" and len(listed["files"]) == len(files) == 9
    for row in table(handed / "manifest.csv").values():
        assert (row["sha256"], row["verified"]) == (sha256(Path(row["source"])), "matches")
    sums = dict(reversed(line.split("  ")) for line in (handed / "SHA256SUMS").read_text().splitlines())
    assert sums == {path.name: sha256(path) for path in handed.iterdir() if path.name != "SHA256SUMS"}
    assert set((handed / "confirmed-md5.txt").read_text().splitlines()) == {
        f"{hashlib.md5((evidence / path).read_bytes()).hexdigest()}  {path}" for path in (TEXT, ARCHIVE)
    }
    assert not any(secret in path.read_bytes() for path in handed.iterdir() for secret in (b"old mill", b"sesame"))


def test_the_exported_log_checks_without_the_program(handed):
    previous, entries = "", json.loads((handed / "audit-log.json").read_text())["entries"]
    for entry in entries:
        fields = [entry[key] for key in ("time", "actor", "action", "detail", "state")]
        previous = hashlib.sha256(json.dumps([previous, *fields]).encode()).hexdigest()
        assert previous == entry["hash"]
    assert entries[-1]["action"] == "verified"


def test_the_graph_links_each_status_to_its_file(handed):
    nodes = json.loads((handed / "case.jsonld").read_text())["@graph"]
    by_id = {node["@id"]: node for node in nodes}
    links = [link for node in nodes for value in node.values() if isinstance(value, list) for link in value]
    assert len(by_id) == len(nodes) and all(link["@id"] in by_id for link in links if len(link) == 1)
    confirmed = [by_id[node["uco-core:object"][0]["@id"]] for node in nodes if node.get("uco-core:tag") == "confirmed"]
    assert {file["uco-core:hasFacet"][0]["uco-observable:filePath"] for file in confirmed} == {TEXT, ARCHIVE}


def test_a_hand_over_overwrites_nothing(original, case, handed, tmp_path):
    write(tmp_path, {"mine/suspected-md5.txt": b"mine"})
    before = fingerprint(tmp_path), fingerprint(original.parent)
    for folder in (handed, tmp_path / "mine", original.parent / "e/new"):
        with pytest.raises(MepesdError, match="never overwritten|inside the evidence"):
            run("export", case, folder)
    assert (fingerprint(tmp_path), fingerprint(original.parent)) == before


def test_changed_evidence_is_named_and_gets_no_md5(original, case, tmp_path, capsys):
    shutil.copytree(original.parent / "e", tmp_path / "moved")
    (original.parent / "e").rename(original.parent / "away")
    try:
        run("relink", case, tmp_path / "moved")
    finally:
        (original.parent / "away").rename(original.parent / "e")
    (tmp_path / "moved" / TEXT).write_bytes(b"other")
    run("export", case, tmp_path / "out")
    assert "lack 1 changed or missing file" in capsys.readouterr().err
    assert TEXT not in (tmp_path / "out/confirmed-md5.txt").read_text()
    assert table(tmp_path / "out/manifest.csv")[TEXT]["verified"] == "changed since import"
    pages = report(case)
    assert "The evidence check failed" in pages[0] and "This file is changed since import" in " ".join(pages)


def detail(rgb):
    return np.abs(np.diff(rgb, 2, axis=1)).mean()


def pictures_in(pdf):
    return [[np.asarray(each.image.convert("RGB"), float) for each in page.images] for page in PdfReader(pdf).pages]


def test_the_lab_its_item_numbers_and_blurred_pictures_from_the_window(original, case, analyst, tmp_path):
    Image.new("RGB", (90, 30), (200, 0, 0)).save(tmp_path / "logo.png")
    analyst.open(case)
    analyst.menu("report")
    fields = {each.accessibleName(): each for each in analyst.dialog().findChildren(QLineEdit)}
    for name, text in {"Lab": "North #Lab*", "Logo": str(tmp_path / "logo.png"), "Item number of e": "JS/4"}.items():
        fields[name].setText(text)
    analyst.button("Blur").click()
    analyst.will_pick(tmp_path / "r.pdf")
    analyst.answer("Save as")
    text = " ".join(" ".join(page.extract_text().split()) for page in PdfReader(tmp_path / "r.pdf").pages)
    assert text.startswith("North #Lab*") and "Source Item JS/4" in text and "The pictures are blurred" in text
    assert str(original.parent) not in text and table(tmp_path / "r-manifest.csv")[TEXT]["item"] == "Item JS/4"
    logo, *shown = (each for page in pictures_in(tmp_path / "r.pdf") for each in page)
    assert (logo == (200, 0, 0)).all() and len(shown) == 2
    assert max(map(detail, shown)) < detail(np.asarray(photo(9, (128, 128), "RGB"), float)) / 3
    assert "Source Item JS/4" in " ".join(report(case, "--replace"))  # the case remembers it


@pytest.mark.parametrize(
    ("options", "error"),
    [(["--logo", "none.png"], "as the logo: No such file"), (["--logo", __file__], "not a whole PNG"),
     (["--item", "2=X"], "no evidence item 2")],
)  # fmt: skip
def test_a_bad_logo_or_item_is_refused_before_anything_is_written(case, tmp_path, options, error):
    with pytest.raises(MepesdError, match=error):
        report(case, *options)
    assert list(tmp_path.iterdir()) == [case]


def test_each_exhibit_keeps_to_one_page_and_long_commands_go_to_the_appendix(case):
    script, rows = f"python -c '{'print(1); ' * 60}' FILE", [row for row in case_files(case) if row.file.format]
    with open_case(case, write=True) as opened, opened.transaction():
        for row, number in product(rows[:4], range(6)):
            text = b"a line of the message\n" * 99
            found = Finding("stepic", f"text {number}", payload=text, payload_kind="txt", reproduce=script)
            opened.checks.add_finding(row.file.sha256, found)
    for number, row in enumerate(rows[:4], 1):
        run("mark", case, row.file.path, "--exhibit", "--note", f"The end of number {number}.")
    pages = report(case, "--include-payloads")
    for number in range(1, 5):
        assert f"The end of number {number}." in next(page for page in pages if f"Exhibit {number}:" in page)
    body, _, appendix = " ".join(pages).partition("Appendix: long commands")
    assert "print(1)" not in body and "Command 1 in the appendix" in body and appendix.count("python -c") == 1


def test_copies_of_a_carrier_are_read_once_for_the_hash_list(record, monkeypatch):
    read, carrier = [], record.carriers[0]
    monkeypatch.setattr(hand_over, "md5s_of", lambda files: (read.append(each) or "md5" for each in files))
    copies = [replace(carrier, file=replace(carrier.file, id=number)) for number in range(50)]
    found = hand_over._md5s(replace(record, files=copies, faults={0: "missing"}), Monitor())
    assert found == {carrier.file.sha256: "md5"} and [file.id for file in read] == [1]


def test_a_leads_heading_is_on_the_page_of_its_table(case, monkeypatch):
    documents, typeset = [], pdf.typeset
    monkeypatch.setattr(pdf, "typeset", lambda document: documents.append(document) or typeset(document))
    run("mark", case, "cy/0.jpg", "--exhibit")  # so that the carriers are listed under their holders
    report(case)
    [document] = documents
    for lines in range(0, 48, 2):  # which moves the leads down by about a page
        longer = replace(document, everyone=replace(document.everyone, grounds=[("cy", "a reason")] * lines))
        for page in PdfReader(io.BytesIO(typeset(longer))).pages:
            assert all("Status" in part for part in page.extract_text().split("Lead: ")[1:])
