"""Containers that are cut, damaged, encrypted or built to exhaust the machine cost only themselves."""

import io
import zipfile
from contextlib import suppress

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from mepesd_gui.evidence import reader_process
from mepesd_gui.evidence.containers import opening, streams
from mepesd_gui.evidence.containers.ewf import _Chunks
from mepesd_gui.evidence.containers.file_system import FileSystem, image_of
from mepesd_gui.evidence.reading import read_place
from mepesd_gui.evidence.walk import walk
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows import custody
from mepesd_gui.workflows.known_files import exclude_known
from mepesd_gui.workflows.ranking import overview
from tests.support.evidence_files import (
    ILKA,
    JPEG_CARRIER,
    android_backup,
    deflate64,
    iphone_backup,
    mail,
    mbox,
    sample,
    ufed_report,
)
from tests.support.importing import WAITING, add, held, image, images, names, owners, packed, reasons
from tests.support.outlook import pst
from tests.support.samples import write

PHOTOS = images("1.jpg", "2.jpg")
REPORT = ufed_report({"/DCIM/1.jpg": image()}, [("Tamsin", "1.jpg")])
WHOLE = {
    "x.docx": sample("minutes.docx"),
    "x.pdf": sample("minutes.pdf"),
    "x.eml": mail(ILKA, PHOTOS).as_bytes(),
    "x.mbox": mbox(mail(ILKA, PHOTOS)),
    "x.ab": android_backup(PHOTOS),
    "x.ufdr": packed(REPORT),
    "x.E01": sample("laptop.E01"),
    "x.dd": sample("ext4.dd"),
    "x.pst": pst("Ilka", "ilka@example.org", PHOTOS),
}
OLE = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1" + bytes(504)
BACKUP = iphone_backup({"HomeDomain/1.jpg": image()})
UNOPENED = {
    **{f"cut {name}": ({name: data[: len(data) * 2 // 3]}, "truncated|damaged") for name, data in WHOLE.items()},
    "lost segment": ({"x.E01": sample("segments.E01"), "x.E02": sample("segments.E02")}, "truncated|damaged"),
    "lost volume": ({"x.7z.002": b"x"}, "without the first"),
    "cut report": (REPORT | {"report.xml": REPORT["report.xml"][:-300]}, "damaged UFED report"),
    "cut manifest": (BACKUP | {"Manifest.db": BACKUP["Manifest.db"][:5000]}, "damaged iPhone backup"),
    "iPhone": (iphone_backup({"HomeDomain/1.jpg": image()}, "x"), "encrypted iPhone backup"),
    "Android": ({"x.ab": android_backup(PHOTOS, "x")}, "encrypted Android backup"),
    "Office": ({"x.docx": OLE}, "encrypted Office document"),
    "OpenDocument": ({"x.odt": packed({"META-INF/manifest.xml": b"<m:encryption-data/>"})}, "encrypted document"),
    "S/MIME": ({"x.eml": b"From: a@b\nContent-Type: application/pkcs7-mime\n\nAAAA"}, "encrypted mail"),
    "LUKS": ({"x.dd": b"LUKS\xba\xbe" + bytes(1 << 16)}, "encrypted with LUKS"),
    "old Word": ({"x.doc": OLE}, "no reader"),
}


@pytest.mark.parametrize("name", UNOPENED)
def test_what_cannot_be_opened_is_named_and_the_import_goes_on(case, tmp_path, name):
    contents, words = UNOPENED[name]
    write(tmp_path / "e/a", contents)
    said = add(case, write(tmp_path / "e", images("b/1.jpg")))
    assert any(word in said for word in words.split("|")) and reasons(case)["b/1.jpg"] == WAITING
    unopened = {row.user.name for row in overview(case).rows if row.uncovered.unopened}
    assert "b" not in unopened and unopened >= {
        "Ilka Varró" if name in ("cut x.eml", "cut x.mbox") else "a@b" if name == "S/MIME" else "a"
    }
    assert custody.verify(case, Monitor()).intact


@given(st.integers(0, 1 << 20), st.booleans())
@settings(max_examples=25)
def test_a_damaged_e01_never_passes_for_whole(tmp_path_factory, position, is_compressed):
    """Whatever byte is flipped, either every file is right, or the damage is named."""

    def read(contents):
        found = {}
        for entry in walk(write(tmp_path_factory.mktemp("e"), contents)):
            if entry.problem:
                raise EvidenceUnavailable(entry.problem)
            found[entry.parts] = None if entry.holds_files else read_place(entry.place)
        return found

    whole = {"x.E01": sample("laptop.E01")} if is_compressed else {f"x.E0{n}": sample(f"segments.E0{n}") for n in "123"}
    expected, damaged = read(whole), bytearray(whole["x.E01"])
    damaged[position % len(damaged)] ^= 1
    with suppress(EvidenceUnavailable):
        assert read(whole | {"x.E01": damaged}) == expected


def test_no_flipped_bit_of_a_compressed_e01_goes_unnoticed():
    """libewf does not test the checksum of a stream that still inflates."""
    whole = sample("laptop.E01")
    disk = _Chunks([io.BytesIO(whole)])
    offsets = range(0, 16 << 15, 1 << 15)
    expected, noticed = [disk.read(offset, 1 << 15) for offset in offsets], 0
    for position in range(2000, 6000, 40):
        disk = _Chunks([io.BytesIO(whole[:position] + bytes([whole[position] ^ 1]) + whole[position + 1 :])])
        for offset, chunk in zip(offsets, expected, strict=True):
            with suppress(EvidenceUnavailable):
                assert disk.read(offset, 1 << 15) == chunk
        noticed += len(disk.damaged)
    assert noticed


@given(st.sampled_from(["fat.dd", "ntfs.dd", "ext4.dd", "exfat.dd"]), st.integers(0, len(JPEG_CARRIER) - 1))
@settings(max_examples=12)
def test_a_file_in_a_gap_of_its_disk_is_never_read_wrongly(name, position):
    disk = sample(name)
    gap = (disk.rindex(JPEG_CARRIER) + position) // 4096 * 4096

    def read(offset, count):
        if gap <= offset < gap + 4096:
            raise EvidenceUnavailable("a gap")
        return disk[offset : min(offset + count, gap if offset < gap else len(disk))]

    for media in (streams.view(read, len(disk)), io.BytesIO(disk[:gap])):
        with suppress(OSError):
            volume = FileSystem(image_of(media), 0)
            for member in (each for each in volume.members() if each.name.endswith("holiday.jpg")):
                with pytest.raises((EvidenceUnavailable, OSError)):
                    volume.open(member.number, member.name).read()


def test_a_damaged_e01_is_named_and_its_holder_is_not_cleared(case, tmp_path):
    segments = {f"a/x.E0{number}": sample(f"segments.E0{number}") for number in (1, 2, 3)}
    start = JPEG_CARRIER[:999]
    said = add(case, write(tmp_path / "e", {name: data.replace(start, start[::-1]) for name, data in segments.items()}))
    assert "a/x.E01: damaged E01 image: " in said and overview(case).unopened
    assert reasons(case).get("a/x.E01/home/ilka/holiday.jpg") != WAITING


def test_a_fault_that_shows_only_when_a_file_is_hashed_is_named(case, tmp_path):
    zipped = packed({"a/1.jpg": image() + bytes(9000) + b"end"}, method=zipfile.ZIP_STORED).replace(b"end", b"and")
    assert "1 file could not be read: a/1.jpg (unreadable" in add(case, write(tmp_path, {"e.zip": zipped}) / "e.zip")


def test_a_backup_opens_when_it_is_imported_again_with_its_password(case, tmp_path):
    root = write(tmp_path / "phone", iphone_backup({"HomeDomain/1.jpg": image()}, "x"))
    add(case, root)
    add(case, root, passwords=("y", "x"))
    assert reasons(case)["HomeDomain/1.jpg"] == WAITING and not overview(case).unopened


def test_a_cut_archive_or_disk_clears_nobody_who_has_files_in_it(case, tmp_path):
    cut = packed(images("a/1.jpg", "b/1.jpg", "b/2.jpg"), "tar")[:4200]
    root = write(tmp_path / "e", {"e.tar": cut, "disk.dd": sample("fat.dd")[: 1 << 20]})
    add(case, root / "e.tar", root / "disk.dd")
    unopened = {row.user.name: bool(row.uncovered.unopened) for row in overview(case).rows}
    assert unopened == dict.fromkeys(["a", "b", "disk", "ilka", "osric"], True)


@pytest.mark.parametrize("name", WHOLE)
@settings(max_examples=8)
@given(st.lists(st.tuples(st.integers(0, 60_000), st.integers(1, 255)), min_size=1, max_size=20))
def test_no_flipped_bytes_stop_the_reading(tmp_path_factory, name, flips):
    damaged = bytearray(WHOLE[name])
    for position, bits in flips:
        damaged[position % len(damaged)] ^= bits
    read = []
    for entry in walk(write(tmp_path_factory.mktemp("e"), {f"a/{name}": damaged, "b/1.jpg": image()})):
        try:
            read.append(None if entry.holds_files else read_place(entry.place))
        except EvidenceUnavailable as error:
            assert str(error)
    assert read[-1] == image()


class _Unseekable:
    """zipfile then writes each member's sizes after its data, as phones and servers do."""

    def __init__(self):
        self.data = bytearray()

    def write(self, data):
        self.data += data
        return len(data)

    def flush(self): ...


@given(st.integers(0, 4000), st.booleans(), st.sampled_from([zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED]))
def test_a_zip_that_is_cut_anywhere_gives_its_whole_members_and_no_others(tmp_path_factory, end, streamed, method):
    contents = {"1.jpg": image() + packed({"secret.txt": b"x"}), "2.jpg": image(1), "3.jpg": image(2)}
    target = _Unseekable() if streamed else io.BytesIO()
    with zipfile.ZipFile(target, "w", method) as archive:
        for name, data in contents.items():
            archive.writestr(name, data)
    whole = bytes(target.data) if streamed else target.getvalue()
    ends = [*(info.header_offset for info in archive.infolist()[1:]), archive.start_dir]
    first, *entries = walk(write(tmp_path_factory.mktemp("e"), {"a.zip": whole[:end]}))
    assert bool(first.problem or first.remark) == (end < len(whole))
    assert [entry.parts[-1] for entry in entries] == list(contents)[: len(entries)]
    complete = sum(each <= end for each in ends)
    assert [read_place(entry.place) for entry in entries[:complete]] == list(contents.values())[:complete]


def test_deflate64_is_read(case, tmp_path):
    data = image() + bytes(200_000)
    add(case, write(tmp_path, {"e.zip": deflate64("a/1.jpg", data)}) / "e.zip")
    assert read_place(held(case)[0][1].place) == data


def test_nested_containers_share_one_allowance(case, tmp_path, monkeypatch, own_reader):
    monkeypatch.setattr(limits, "INFLATION_ALLOWANCE", 4 << 20)
    written, write_some = [], streams._Spool.write
    monkeypatch.setattr(streams._Spool, "write", lambda self, data: written.append(write_some(self, data)) or len(data))
    inner = packed({"zeros": bytes(3 << 20)}, "tar.gz")
    add(case, write(tmp_path / "e", {"a/x.zip": packed({f"{number}.tgz": inner for number in range(4)})}))
    assert sum(written) <= 4 << 20
    assert sum("100 times its size" in reason for reason in reasons(case).values()) == 3


@pytest.mark.parametrize("kind", ["zip", "7z", "tar.gz"])
def test_a_container_is_opened_once_however_many_members_it_has(case, tmp_path, monkeypatch, own_reader, kind):
    opened, open_one = [], opening._Nest._opened
    monkeypatch.setattr(opening._Nest, "_opened", lambda self, steps: opened.append(steps) or open_one(self, steps))
    box = mbox(*(mail(ILKA, PHOTOS) for _ in range(40)))
    add(case, write(tmp_path, {f"e.{kind}": packed({"Inbox": box}, kind)}) / f"e.{kind}")
    assert len(held(case)) == 80 and [len(steps) for steps in opened if len(steps) < 2] == [0, 1]


HANG = """exec('''
import time
from mepesd_gui.evidence import reader_process
reader_process.limits.DECODE_SECONDS = 0.05
reader_process._watched(time.sleep, 60)
''')"""


def test_a_file_that_crashes_or_hangs_the_reader_costs_only_itself():
    work = ["1", "__import__('os')._exit(1)", "2", HANG, "3"]
    assert list(reader_process.each_in_reader(eval, work, lambda _: "lost")) == [1, "lost", 2, "lost", 3]


@pytest.mark.real_data
@pytest.mark.parametrize(
    ("name", "people", "words"),
    [
        ("phone-file-system-tar/phone.tar", {"phone": 4}, "one phone"),
        ("zip-deflate64/e.zip", {"ilka": 2, "osric": 2}, ""),
        ("zip-cut-short/e.zip", {"ilka": 2, "osric": 2}, "damaged"),
        ("zip-cut-holding-a-zip/cut.zip", {"ana": 2, "bob": 2}, "damaged"),
        ("7z-volumes/e.7z.001", {"ilka": 2, "osric": 2}, ""),
        ("7z-one-member-encrypted/e.7z", {"ilka": 2, "osric": 0}, "1 of which"),
    ],
)
def test_the_odd_evidence_by_itself_and_in_its_folder(tmp_path, data, name, people, words):
    for number, root in enumerate([path := data / "odd-evidence" / name, path.parent]):
        assert words in add(case := tmp_path / f"{number}.mepesd", root)
        waiting = [owner for owner, file in held(case) if file.not_analysed == WAITING]
        assert {each: waiting.count(each) for each in names(case)} == people


@pytest.mark.real_data
@pytest.mark.parametrize("name", ["rds3.db", "vics-one-line.json"])
def test_the_odd_hash_lists(case, data, name):
    add(case, data / "odd-evidence/hash-lists/people")
    assert exclude_known(case, data / "odd-evidence/hash-lists" / name, Monitor()).startswith("Excluded 3 known files")


def test_a_folder_that_holds_one_archive_is_read_as_that_only_if_it_has_several_folders(case, tmp_path):
    assert "holds only e.zip" in add(case, write(tmp_path / "x", {"e.zip": packed(images("a/1.jpg", "b/1.jpg"))}))
    add(case, write(tmp_path / "y", {"c.zip": packed(images("sent/1.jpg", "got/1.jpg", "1.jpg"))}))
    assert sorted(set(owners(case).values())) == ["a", "b", "c"]
