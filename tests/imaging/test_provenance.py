import csv
import io
import json
from dataclasses import asdict
from functools import cache
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import ExifTags, Image

from mepesd_gui.checks import running as checking
from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import walk
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.imaging.provenance import writers
from mepesd_gui.imaging.provenance.family import source_family
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.provenance import Provenance
from mepesd_gui.report.file_tables import as_csv, as_json, as_text
from mepesd_gui.scoring.parts import writer_weight
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.user_detail import user_detail
from tests.support import FIXTURES
from tests.support.importing import add
from tests.support.samples import encoded, photo, write

CARRIERS = FIXTURES / "jpeg_carriers"
OWN_TABLE = 1 + np.add.outer(np.arange(8), np.arange(8)) // 2


def blank(table, width, height, across=2, down=2):
    def part(columns, rows):
        return Component(np.broadcast_to(np.int16(0), (-(-rows // 8), -(-columns // 8), 8, 8)), table)

    return Jpeg((part(width, height), *[part(-(-width // across), -(-height // down))] * 2))


@pytest.mark.parametrize(
    ("picture", "family"),
    [
        (blank(standard_table(87), 961, 1280), "Telegram"),
        (blank(standard_table(96), 500, 333, 1, 1), "Flickr"),
        (blank(standard_table(95), 1620, 2160), "VK"),
        (blank(standard_table(95), 4032, 3024), "camera"),
        (blank(OWN_TABLE, 3000, 2500, 2, 1), "camera"),
        (blank(standard_table(95), 3000, 2500), ""),
        (blank(standard_table(75), 4032, 3024), ""),
        (blank(OWN_TABLE, 4032, 3024, 1, 1), ""),
        (blank(OWN_TABLE, 8, 8), ""),
    ],
)
def test_families(picture, family):
    assert source_family(picture) == family


def segment(marker, body):
    return bytes([0xFF, marker]) + (len(body) + 2).to_bytes(2) + body


def exif(size=(96, 96), model="=Snap <b>1"):
    tags = Image.Exif()
    tags[ExifTags.Base.Model] = model
    tags[ExifTags.IFD.Exif] = {ExifTags.Base.ExifImageWidth: size[0], ExifTags.Base.ExifImageHeight: size[1]}
    return tags.tobytes()


def saved(size=(96, 96), **options):
    return encoded(photo(0, mode="RGB").resize(size), "JPEG", **options)


def laid_out(data, order, *metadata):
    """The same coded data under other segments. `order` lists groups of their places: Q Q F H H H H, then R."""
    *segments, scan = [each for each in walk(data).all if each.marker < 0xE0]
    groups = ([segments[int(place)] for place in group] for group in order.split())
    coding = [segment(group[0].marker, b"".join(each.body(data) for each in group)) for group in groups]
    return b"".join([data[:2], *metadata, *coding, data[scan.start :]])


@cache
def by_camera(tags=None):
    return laid_out(saved(qtables=[OWN_TABLE.ravel().tolist()] * 2), "01 2 3456", segment(0xE1, tags or exif()))


def again(data, **options):
    return encoded(Image.open(io.BytesIO(data)), "JPEG", exif=exif(), **options)


def told(data):
    found = writers.provenance_of(ImageFile(data))
    return found.kind, found.name, found.foreign_tables


LIBJPEG, UNKNOWN = ("rewritten", "libjpeg or its kin", False), ("unknown", "", False)
META = segment(0xED, b"Photoshop 3.0\0 FBMD01000a")
FILES = {
    "camera": (by_camera, ("camera", "=Snap <b>1", False)),
    "EXIF of another size": (lambda: by_camera(exif((4000, 3000))), UNKNOWN),
    "saved again with its EXIF": (lambda: again(by_camera()), LIBJPEG),
    "and with its tables": (lambda: again(by_camera(), quality="keep"), (*LIBJPEG[:2], True)),
    "EXIF put back in front": (lambda: laid_out(saved(), "0 1 2 3 4 5 6", segment(0xE1, exif())), UNKNOWN),
    "EXIF put on Go's file": (lambda: laid_out(saved(), "01 2 3456", segment(0xE1, exif())), UNKNOWN),
    "Go": ((CARRIERS / "jsteg-go-noise.jpg").read_bytes, ("rewritten", "Go's encoder", False)),
    "PixelKnot": ((CARRIERS / "pixelknot.jpg").read_bytes, ("rewritten", "an encoder like PixelKnot's", False)),
    "Go at its quality": (
        lambda: laid_out(saved((96, 80), quality=90), "01 2 3456"),
        ("rewritten", "Go's encoder", False),
    ),
    "F5": ((CARRIERS / "f5-key-stegosuite.jpg").read_bytes, ("rewritten", "James R. Weeks's Java encoder", False)),
    "Steghide": ((CARRIERS / "steghide.jpg").read_bytes, LIBJPEG),
    "a copied comment": (lambda: saved(comment="Lavc59"), LIBJPEG),
    "VK": (lambda: laid_out(saved(restart_marker_blocks=5), "0 1 2 3 5 4 6 7"), ("service", "VK", False)),
    "Telegram": (lambda: saved((1280, 64), quality=87, progressive=True, dpi=(72, 72)), ("service", "Telegram", False)),
    "only its quality and size": (lambda: saved((1280, 64), quality=87, progressive=True), LIBJPEG),
    "Facebook": (lambda: saved(progressive=True, extra=META), ("service", "Facebook or Instagram", False)),
    "only its metadata": (lambda: saved(extra=META), LIBJPEG),
}


@pytest.mark.parametrize("name", FILES)
def test_a_writer_is_named_only_where_the_coding_agrees(name):
    make, expected = FILES[name]
    assert told(make()) == expected


@pytest.mark.parametrize(
    ("side", "quality", "weight"),
    [(1280, 75, 5), (2048, 80, 5), (1080, 95, 5), (1280, 80, 1), (1280, 87, 1), (1200, 75, 1)],
    ids=["WhatsApp", "WhatsApp, large", "VK", "Telegram", "Telegram, finer", "any program"],
)
def test_a_librarys_file_weighs_more_where_its_service_writes_another_layout(side, quality, weight):
    assert writer_weight(writers.provenance_of(ImageFile(saved((side, 64), quality=quality)))) == weight


TOOL_OF = {"f5": "F5", "jsteg-go": "jsteg for Go", "jsteg": "Jsteg", "f5stegojs": "f5stegojs", "jphide": "JPHide"}
TOOL_OF |= {each.lower(): each for each in ("Steghide", "OutGuess", "PixelKnot", "SilentEye", "stegpy")}


@pytest.mark.parametrize("path", sorted(CARRIERS.glob("*.jpg")), ids=lambda path: path.name)
def test_each_tool_is_among_the_possible_writers_of_its_carrier_whatever_the_metadata(path):
    tool, data = TOOL_OF[max(filter(path.name.startswith, TOOL_OF), key=len)], path.read_bytes()
    stripped = data[:2] + data[next(each.start for each in walk(data).all if each.marker < 0xE0) :]
    found = [
        writers.provenance_of(ImageFile(each)) for each in (data, stripped, data[:2] + segment(0xE1, exif()) + data[2:])
    ]
    assert found[0].tools == found[1].tools == found[2].tools and all(tool in each.words for each in found)
    assert tool in found[0].tools


def test_no_tool_writes_a_cameras_or_a_services_own_layout():
    for name in ("camera", "VK", "Telegram", "Facebook"):
        assert writers.provenance_of(ImageFile(FILES[name][0]())).tools == ()


def test_provenance_reads_back_as_it_was_stored_by_this_release_or_an_earlier_one():
    found = writers.provenance_of(ImageFile((CARRIERS / "pixelknot.jpg").read_bytes()))
    assert Provenance(**json.loads(json.dumps(asdict(found)))) == found
    assert found.words.endswith("; ordinary programs share this layout with F5, PixelKnot and jsteg for Go")
    assert Provenance(kind="rewritten", name="mozjpeg").words == "rewritten by mozjpeg"


@given(st.lists(st.tuples(st.integers(2, 700), st.integers(0, 255)), max_size=4))
def test_damaged_headers_raise_nothing(changes):
    data = bytearray(by_camera())
    for place, value in changes:
        data[place] = value
    file = ImageFile(bytes(data))
    assert (writers.provenance_of(file) is None) == (file.jpeg is None)


def test_results_stored_without_provenance_are_made_again_but_not_the_slow_searches(monkeypatch):
    before = [checking.check_pass(slow, ()) for slow in (False, True)]
    monkeypatch.setattr(writers, "VERSION", 0)
    assert checking.check_pass(False, ()) != before[0] and checking.check_pass(True, ()) == before[1]


def test_a_case_shows_provenance_and_makes_no_lead_of_it(tmp_path):
    files = {"ana/own.jpg": by_camera(), "ana/copy.jpg": again(by_camera(), quality="keep")}
    add(case := tmp_path / "case.mepesd", write(tmp_path / "evidence", files))
    analyse(case, AnalysisSettings(workers=1, searches=0), Monitor())
    rows = case_files(case)
    listed = json.loads(as_json(rows))["files"]
    assert all(each["status"] == "nothing-found" and not each["findings"] for each in listed)
    kinds = {Path(each["path"]).stem: each["provenance"]["kind"] for each in listed}
    assert kinds == {"own": "camera", "copy": "rewritten"}
    words = "as a camera writes it; its EXIF names “=Snap <b>1”"
    assert words in {each["provenance_detail"] for each in csv.DictReader(io.StringIO(as_csv(rows)))}
    assert f"[{words}]" in as_text(rows, with_provenance=True)
    assert "as a camera writes it (1)" in user_detail(case, 1).sources["JPEG provenance"]
