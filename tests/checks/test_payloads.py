import base64
import bz2
import gzip
import io
import lzma
import sqlite3
import tarfile
import wave
import zipfile
import zlib

import numpy as np
import py7zr
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

from mepesd_gui.checks.payloads import inflate, kind_of, recognise
from mepesd_gui.checks.payloads.file_types import SIGNATURE_PAIRS

NOISE = b"\x01" + np.random.default_rng(1).bytes(3000)
PROSE = "Meet me at the old bridge at nine, and bring the papers."


def written(write):
    buffer = io.BytesIO()
    write(buffer)
    return buffer.getvalue()


def zip_file(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.txt", PROSE)


def nested_zip_file(buffer):
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr("a.zip", written(zip_file))


def seven_zip_file(buffer):
    with py7zr.SevenZipFile(buffer, "w") as archive:
        archive.writestr(PROSE, "a.txt")


def tar_file(buffer):
    with tarfile.open(fileobj=buffer, mode="w") as archive:
        member = tarfile.TarInfo("a")
        member.size = len(NOISE)
        archive.addfile(member, io.BytesIO(NOISE))


def wav_file(buffer):
    with wave.open(buffer, "w") as sound:
        sound.setparams((1, 1, 8000, 0, "NONE", ""))
        sound.writeframes(NOISE[1:])


def picture(kind):
    return written(lambda buffer: Image.frombytes("RGB", (30, 30), NOISE).save(buffer, kind))


def database():
    connection = sqlite3.connect(":memory:")
    connection.execute("create table t (a)")
    return connection.serialize()


FILES = [
    ("zip", written(zip_file)),
    ("zip", written(nested_zip_file)),
    ("7z", written(seven_zip_file)),
    ("tar", written(tar_file)),
    ("wav", written(wav_file)),
    ("gz", gzip.compress(NOISE)),
    ("bz2", bz2.compress(NOISE)),
    ("xz", lzma.compress(NOISE, preset=0)),
    ("zlib", zlib.compress(NOISE)),
    ("png", picture("PNG")),
    ("jpg", picture("JPEG")),
    ("gif", picture("GIF")),
    ("bmp", picture("BMP")),
    ("webp", picture("WEBP")),
    ("pdf", picture("PDF")),
    ("sqlite", database()),
    ("zst", b"\x28\xb5\x2f\xfd\x20\xc8\x41\x06\x00" + NOISE[:200]),
    ("mp4", b"\0\0\0\x10ftypisom\0\0\0\0\0\0\0\x08moov\0\0\0\x6cmdat" + NOISE[:100]),
    ("pgp", b"\x8c\x0d\x04\x09\x03\x08" + NOISE[:9] + b"\xd2\x41\x01" + NOISE[:64]),
]


@pytest.mark.parametrize(("kind", "file"), FILES, ids=[kind for kind, _ in FILES])
def test_a_whole_file_is_measured_and_a_cut_one_is_not_a_file(kind, file):
    found = recognise(file + NOISE)
    assert (found.kind, found.length) == (kind, len(file))
    assert kind_of(file) == kind
    assert kind == "tar" or file.startswith(SIGNATURE_PAIRS, 4 * (kind == "mp4"))
    assert kind_of(file[: min(len(file) // 3, 1000)]) != kind


@pytest.mark.parametrize(
    "text",
    [
        PROSE.encode(),
        PROSE.upper().encode(),
        PROSE.encode("utf-16"),
        "Встретимся у старого моста в девять, принеси бумаги.".encode(),
        "今晚九点在老桥见面，把文件带来。".encode(),
        "قابلني عند الجسر القديم في التاسعة".encode(),
        "नौ बजे पुराने पुल पर मिलो".encode(),
        NOISE[:40].hex().encode(),
        b"=" * 70 + b"\n" + PROSE.encode() * 100,
    ],
    ids=range(9),
)
def test_text_in_any_script(text):
    found = recognise(text + b"\0\0" + NOISE)
    assert (found.kind, found.length) == ("txt", len(text))
    assert found.chance < 1e-9


def test_base64_ends_at_its_padding():
    encoded = base64.b64encode(NOISE[:100])
    found = recognise(encoded + b"k" + NOISE)
    assert (found.kind, found.length) == ("b64", len(encoded))


def test_noise_and_the_patterns_of_images_are_not_payloads():
    random = np.random.default_rng(2)
    streams = [random.bytes(64) for _ in range(3000)]
    streams += [b"U" * 999, b"I$\x92" * 99, b"wfUD3" * 99, bytes(range(40, 127)), bytes(999)]
    streams += [b"\xff\xfe" + random.bytes(64) for _ in range(40)]
    for _ in range(40):
        streams.append((108 + random.integers(-2, 3, 300).cumsum() // 2).astype(np.uint8).tobytes())
        streams.append((random.integers(0, 32, 300) | 0x60).astype(np.uint8).tobytes())
    assert [each for each in streams if (found := recognise(each)) and found.chance < 1e-9] == []


def test_inflating_stops_at_the_limit():
    assert inflate(gzip.compress(NOISE)) == NOISE
    assert inflate(zlib.compress(bytes(5000)), limit=4999) is None
    assert inflate(zlib.compress(NOISE)[:-5]) is None


def damaged(file, random):
    data = np.frombuffer(file, np.uint8)[: random.integers(8, 2 * len(file))].copy()
    data[random.integers(4, min(len(data), 80), 3)] = random.choice([0, 1, 127, 255], 3)
    return data.tobytes()


@given(st.integers(0, 2**32))
def test_damaged_files_never_crash_or_reach_past_the_end(seed):
    for _, file in FILES:
        found = recognise(data := damaged(file, np.random.default_rng(seed)))
        assert found is None or 0 < found.length <= len(data)
