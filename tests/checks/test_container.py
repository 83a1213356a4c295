import base64
import gzip
import io
import shlex
import shutil
import struct
import subprocess
import sys
import zipfile
import zlib

import numpy as np
import pytest
from PIL import Image

from mepesd_gui.checks.container.camouflage import Camouflage
from mepesd_gui.checks.container.every_byte import EveryByte
from mepesd_gui.checks.container.parts import INFLATE, parts_of
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight
from tests.support.containers import (
    CAMERA_FILES,
    COVERS,
    JPEG,
    MESSAGE,
    PICTURE,
    PNG,
    ZIP,
    box,
    camera_jpeg,
    chunk,
    mutated,
    noise,
    png_of,
    video,
    with_chunks,
    with_segments,
)
from tests.support.samples import HEIC, encoded, photo

PDF = b"%PDF-1.4\n1 0 obj<<>>endobj\n" + noise(400) + b"\nstartxref\n9\n%%EOF\n"
INNOCENT = COVERS | CAMERA_FILES
ROWS = np.asarray(PICTURE.convert("L"))


def findings(data):
    file, check = ImageFile(data), EveryByte()
    return list(check.find(file, ("",))) if check.applies_to(file) else []


def recovered(data):
    return [each.payload for each in findings(data) if each.weight == Weight.TRACE]


def weights(data):
    return [each.weight for each in findings(data)]


def suspect(data):
    return [each for each in weights(data) if each != Weight.NOTE]


def assert_covered_once(data):
    if layout := ImageFile(data).layout:
        assert [0, *(each.end for each in layout.spans)] == [*(each.start for each in layout.spans), len(data)]
        assert all(each.size > 0 for each in layout.spans)


@pytest.mark.parametrize("name", INNOCENT)
def test_what_ordinary_software_writes_is_explained(name):
    assert_covered_once(INNOCENT[name])
    assert suspect(INNOCENT[name]) == [] and not ImageFile(INNOCENT[name]).damaged


@pytest.mark.parametrize("name", INNOCENT)
def test_what_follows_it_is_not(name):
    for payload in (ZIP, PDF, gzip.compress(MESSAGE), MESSAGE):
        if payload is not MESSAGE or name != "decimal PGM":
            assert recovered(INNOCENT[name] + payload) == [payload]
    assert suspect(INNOCENT[name] + noise(100, 1)) == [Weight.UNEXPLAINED]


@pytest.mark.parametrize("name", ["JPEG", "progressive JPEG", "JPEG with restarts"])
@pytest.mark.parametrize("payload", [ZIP, MESSAGE], ids=["archive", "text"])
def test_data_before_the_end_marker_comes_back_exactly(name, payload):
    data = COVERS[name][:-2] + payload + COVERS[name][-2:]
    assert recovered(data) == [payload]
    assert ImageFile(data).jpeg.digest() == ImageFile(COVERS[name]).jpeg.digest()


def in_sub_blocks(content):
    return b"".join(
        bytes([len(part)]) + part for part in (content[at : at + 255] for at in range(0, len(content), 255))
    )


def in_bmp_gap(payload):
    cover = COVERS["BMP"]
    return cover[:10] + struct.pack("<I", 54 + len(payload)) + cover[14:54] + payload + cover[54:]


def in_bmp_rows(payload):
    cover = encoded(Image.new("L", (9, len(payload))), "BMP")
    rows = b"".join(bytes(9) + payload[at : at + 3].ljust(3, b"\0") for at in range(0, 3 * len(payload), 3))
    return cover[: -len(rows)] + rows


def in_webp_chunk(payload):
    body = COVERS["WEBP"][8:] + b"note" + struct.pack("<I", len(payload)) + payload + bytes(len(payload) % 2)
    return b"RIFF" + struct.pack("<I", len(body)) + body


PLACES = {
    "private segment": lambda payload: with_segments(JPEG, 0xE9, payload),
    "several segments": lambda payload: with_segments(JPEG, 0xE9, payload[:70], payload[70:]),
    "between segments": lambda payload: JPEG[:20] + payload + JPEG[20:],
    "before a gain map": lambda payload: JPEG + payload + CAMERA_FILES["gain map"][len(JPEG) :],
    "before Samsung's records": lambda payload: JPEG + payload + CAMERA_FILES["Samsung"][len(JPEG) :],
    "after padding": lambda payload: JPEG + bytes(500) + payload,
    "after a length": lambda payload: PNG + struct.pack("<I", len(payload)) + payload,
    "private chunk": lambda payload: with_chunks(chunk(b"stEG", payload)),
    "several chunks": lambda payload: with_chunks(chunk(b"stEG", payload[:70]), chunk(b"stEG", payload[70:])),
    "overfull known chunk": lambda payload: with_chunks(chunk(b"gAMA", payload)),
    "IDAT after the stream": lambda payload: png_of(ROWS, 8, 0, 101, after_stream=payload),
    "an extra IDAT": lambda payload: with_chunks(chunk(b"IDAT", payload)),
    "after the last row": lambda payload: png_of(ROWS, 8, 0, 101, surplus=payload),
    "base64 comment": lambda payload: with_segments(JPEG, 0xFE, base64.encodebytes(payload)),
    "base64 in EXIF": lambda payload: camera_jpeg(base64.b64encode(payload)),
    "base64 in zTXt": lambda payload: with_chunks(chunk(b"zTXt", b"a\0\0" + zlib.compress(base64.b64encode(payload)))),
    "GIF extension": lambda payload: COVERS["GIF"][:-1] + b"!\x77" + in_sub_blocks(payload) + b"\0;",
    "BMP gap": in_bmp_gap,
    "BMP rows": in_bmp_rows,
    "WebP chunk": in_webp_chunk,
    "TIFF tag": lambda payload: encoded(PICTURE, "TIFF", tiffinfo={65000: payload}),
    "free box": lambda payload: HEIC + box(b"free", payload),
}


@pytest.mark.parametrize("place", PLACES)
@pytest.mark.parametrize("payload", [ZIP, MESSAGE], ids=["archive", "text"])
def test_a_payload_comes_back_from_any_place(place, payload):
    data = PLACES[place](payload)
    assert_covered_once(data)
    assert recovered(data) == [payload]


@pytest.mark.parametrize("place", [each for each in PLACES if each not in ("BMP rows", "base64 in EXIF")])
def test_encrypted_bytes_are_unexplained_and_confirm_nothing(place):
    assert set(suspect(PLACES[place](noise(600).replace(b"\xff", b"\xfe")))) == {Weight.UNEXPLAINED}


def test_an_archive_is_found_inside_what_a_camera_adds():
    assert recovered(JPEG + video(frames=noise(50) + ZIP)) == [ZIP]
    assert recovered(with_segments(camera_jpeg(), 0xE5, ZIP)) == [ZIP]
    assert weights(with_segments(camera_jpeg(), 0xE5, noise(600))) == [Weight.UNEXPLAINED]


def test_a_second_picture_is_weighed_by_what_it_shows():
    other = encoded(photo(2, mode="RGB"), "JPEG")
    assert weights(JPEG + encoded(PICTURE.resize((50, 33)), "JPEG")) == [Weight.NOTE]
    assert weights(JPEG + encoded(photo(2), "JPEG")) == [Weight.NOTE]
    assert recovered(JPEG + other) == recovered(PNG + other) == [other]
    assert weights(camera_jpeg() + other) == weights(camera_jpeg() + video(60)) == [Weight.UNEXPLAINED]


def test_a_list_of_credentials_is_a_message():
    note = b"user: sender-1\npassword: winter garden\nhost: files.example\nport: 22\n"
    assert recovered(camera_jpeg() + note) == [note]


def test_a_word_too_short_to_confirm_is_still_recovered():
    assert [(each.weight, each.payload) for each in findings(PNG + b"k3y9x")] == [(Weight.UNEXPLAINED, b"k3y9x")]


def test_camouflage_is_named_by_its_footer():
    footer = b"\2\0" + b" " * 255 + bytes.fromhex("74a454102297") + b" " * 14
    found = [list(Camouflage().find(ImageFile(PNG + noise(600) + each), ("",))) for each in (footer, footer[:-20])]
    assert [[each.weight for each in findings] for findings in found] == [[Weight.TRACE], []]


def test_long_comments_and_programs_records_confirm_nothing():
    for data in (
        with_segments(JPEG, 0xFE, MESSAGE * 30),
        JPEG + b'{"filter": "warm", "strength": 4, "edited": true}',
        JPEG + b"\r\n------WebKitFormBoundary7MA4YWxkTrZu0gW--\r\n",
        PNG + noise(90) + b'rdf:about="" xmp:CreatorTool="An editor"/></rdf:RDF></x:xmpmeta>',
        JPEG + b"exposure=120\ngain=3.5\nfocus=88\nlux index=301\n",
        JPEG + b"<html><body>The page was served in 3 ms</body></html>\n",
    ):
        assert weights(data) == [Weight.UNEXPLAINED]


@pytest.mark.skipif(not shutil.which("tail"), reason="needs a Unix shell")
@pytest.mark.parametrize("place", sorted(PLACES.keys() - {"after the last row", "BMP rows", "GIF extension"}))
def test_the_command_in_a_finding_gives_its_payload(place, tmp_path):
    """The other three places need zsteg or ExifTool."""
    (tmp_path / "FILE").write_bytes(data := PLACES[place](ZIP))
    (finding,) = (each for each in findings(data) if each.weight == Weight.TRACE)
    inflate = "import sys, zlib; sys.stdout.buffer.write(zlib.decompressobj().decompress(sys.stdin.buffer.read()))"
    command = finding.reproduce.replace(INFLATE, shlex.join([sys.executable, "-c", inflate]))  # qpdf may be absent
    assert subprocess.run(command, shell=True, cwd=tmp_path, capture_output=True).stdout == ZIP


def test_compressed_chunks_share_one_limit():
    data = with_chunks(*[chunk(b"zTXt", b"a\0\0" + zlib.compress(b"\1" * (6 << 20)))] * 40)
    assert sum(len(part.content) for part in parts_of(data, ImageFile(data).layout.spans)) < 17 << 20


@pytest.mark.parametrize("name", INNOCENT)
def test_mutated_files_are_laid_out_and_never_crash(name):
    random = np.random.default_rng(zlib.crc32(name.encode()))
    for _ in range(12):
        data = mutated(INNOCENT[name], random)
        assert_covered_once(data)
        assert all(0 <= each.span[0] < each.span[1] <= len(data) for each in findings(data) if each.span)


@pytest.mark.real_data
def test_real_carriers_and_real_clean_files(data):
    carriers = data / "carriers"
    assert recovered(appended := (carriers / "appended-zip.jpg").read_bytes()) == [appended[-2203:]]
    [archive] = recovered((carriers / "private-chunk.png").read_bytes())  # its date differs from the reference's
    with zipfile.ZipFile(io.BytesIO(archive)) as found, zipfile.ZipFile(carriers / "secret-for-png.zip") as hidden:
        assert found.read("accounts.csv") == hidden.read("accounts.csv")
    assert [len(each) for path in carriers.glob("zip-*") for each in recovered(path.read_bytes())] == [3118] * 3
    assert [path for path in (data / "formats").glob("*/*") if suspect(path.read_bytes())] == []
