"""What ordinary software, disks and pictures leave is never confirmed, and a hider who imitates it stays visible."""

import base64
import gzip
import io
import json
import struct
import zipfile

import numpy as np
import pytest
from PIL import Image

from mepesd_gui.checks.payloads.program_data import is_programs_data
from mepesd_gui.checks.pixels.converted_jpeg import NOISE_CHANCE
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Weight
from mepesd_gui.scoring.budget import CONFIRMING_CHANCE
from tests.support.containers import (
    CAMERA_FILES,
    JPEG,
    MESSAGE,
    PICTURE,
    PNG,
    ZIP,
    camera_jpeg,
    chunk,
    noise,
    video,
    with_chunks,
    with_segments,
)
from tests.support.hidden_bits import saved, write_bits
from tests.support.plain_pictures import KINDS, plain_picture
from tests.support.samples import encoded, photo

TRACE, UNEXPLAINED, NOTE = Weight.TRACE, Weight.UNEXPLAINED, Weight.NOTE
TABLE = struct.pack("<200I", *range(200))
RECORD = json.dumps({"prompt": "a lighthouse at dusk, in oils", "steps": 28, "seed": 1234567}).encode()
ONCE_MISREAD = (1227, 2993, 3431, 3946, 5206, 5901, 7168, 8710, 12417, 14469)  # seeds of plain pictures


def findings(data):
    return run_checks(ImageFile(data)).findings


def listed(data):
    return [(each.weight, data[slice(*each.span)] if each.left_in_file else each.payload) for each in findings(data)]


def weights(data):
    return {each.weight for each in findings(data)}


def zipped(**members):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def filled(data, block=512):
    return data + bytes(-len(data) % block)


def converted(mode="RGB"):
    return np.asarray(Image.open(io.BytesIO(encoded(photo(1, (320, 240), mode), "JPEG"))))


def test_no_flat_smooth_or_periodic_picture_is_read_as_a_payload():
    for seed in (*range(600), *ONCE_MISREAD):
        assert findings(saved(plain_picture(np.random.default_rng(seed), KINDS[seed % len(KINDS)]))) == (), seed


@pytest.mark.parametrize("seed", range(8))
def test_a_palette_of_sixteen_bit_colours_is_not_text(seed):
    """Read with the low bits first, the constant ones keep every byte among the printable characters."""
    rng = np.random.default_rng(seed)
    image = Image.fromarray(rng.integers(0, 74, (46, 66), np.uint8), "P")
    steps = np.array([8, 4, 8])
    image.putpalette((steps * rng.integers(0, 248 // steps, (74, 3)) + steps // 2).astype(np.uint8).tobytes())
    assert findings(encoded(image, "GIF", optimize=False)) == ()


def test_an_icon_whose_colour_spells_a_letter():
    icon = np.full((24, 24, 4), (0x98, 0x55, 0xDC, 255), np.uint8)
    icon[0, :12, 3] = 0x20, 0x31, 0x47, 0x5D, 0x62, 0x7A, 0x84, 0x9B, 0xA6, 0xB3, 0xC9, 0xDE
    assert findings(saved(icon)) == ()


@pytest.mark.parametrize("mode", ["RGB", "L"])
@pytest.mark.parametrize("steps", [(-1, 1), (1,), (-1,)])
@pytest.mark.parametrize("share", [0.003, 0.03, 0.1])
def test_faint_noise_in_a_converted_jpeg_cannot_confirm_even_a_lone_file(mode, steps, share):
    values, random = converted(mode), np.random.default_rng(0)
    noisy = values + random.choice(steps, values.shape) * (random.random(values.shape) < share)
    chances = [each.chance for each in findings(saved(noisy.clip(0, 255).astype(np.uint8)))]
    assert chances == [NOISE_CHANCE] or (not chances and (share, steps) != (0.03, (-1, 1)))
    assert NOISE_CHANCE >= CONFIRMING_CHANCE


def test_a_change_that_follows_the_colour_is_a_conversion():
    values, steps = converted(), np.random.default_rng(0).choice([-1, 0, 1], (9973, 3), p=[0.02, 0.96, 0.02])
    assert findings(saved((values + steps[values @ [65536, 256, 1] % 9973]).clip(0, 255).astype(np.uint8))) == ()


def test_a_key_that_overwrites_whole_pixels_is_no_noise():
    values, random = converted().copy(), np.random.default_rng(0)
    chosen = random.random(values.shape[:2]) < 0.02
    values[chosen] = values[chosen] & 254 | random.integers(2, size=(chosen.sum(), 3))
    assert [each.chance < 1e-9 for each in findings(saved(values))] == [True]


@pytest.mark.parametrize(
    ("mark", "content", "weight"),
    [
        (b"pngcomp", RECORD, NOTE),
        (b"pnginfo", MESSAGE + b"Steps: 20, Sampler: Euler a", NOTE),
        (b"rgbcomp", RECORD, NOTE),
        (b"pngcomp", MESSAGE, UNEXPLAINED),
        (b"pngcomp", zipped(note=MESSAGE), TRACE),
    ],
    ids=["NovelAI", "plain", "in RGB", "a message", "an archive"],
)
def test_a_generators_prompt_in_the_low_bits(mark, content, weight):
    values, stored = np.array(PICTURE.convert("RGBA")), gzip.compress(content) if b"comp" in mark else content
    place = values.swapaxes(0, 1)[..., slice(3) if b"rgb" in mark else 3]
    write_bits(place, b"stealth_" + mark + (8 * len(stored)).to_bytes(4) + stored)
    assert listed(saved(values)) == [(weight, content)]


@pytest.mark.parametrize(
    ("data", "payload"),
    [
        (JPEG + video(frames=noise(40_000)), video(frames=noise(40_000))),
        (with_chunks(chunk(b"tEXt", b"prompt\0" + RECORD)), RECORD),
        (with_chunks(chunk(b"caBX", noise(500))), noise(500)),
        (with_chunks(chunk(b"mkTS", noise(500))), noise(500)),
        (with_chunks(chunk(b"edIt", TABLE)), TABLE),
        (with_chunks(chunk(b"edIt", RECORD)), RECORD),
        (with_chunks(chunk(b"edIt", packed := gzip.compress(RECORD))), packed),
        (with_segments(camera_jpeg(), 0xE5, TABLE + (tuning := zipped(gain=TABLE, lens=RECORD))), tuning),
    ],
    ids=["video", "prompt", "C2PA", "layers", "table", "record", "compressed record", "maker's archive"],
)
def test_what_software_embeds_is_a_note_with_its_payload(data, payload):
    assert listed(data) == [(NOTE, payload)]


def test_a_persons_files_in_a_makers_place_still_count():
    for archive in (zipped(note=MESSAGE), zipped(gain=TABLE, photo=JPEG), zipped(mimetype=RECORD), ZIP):
        assert listed(with_segments(camera_jpeg(), 0xE5, archive)) == [(TRACE, archive)]
        assert (UNEXPLAINED, archive) in listed(with_segments(camera_jpeg(), 0xE5, TABLE + archive))
    assert weights(with_chunks(chunk(b"edIt", TABLE + MESSAGE))) == {UNEXPLAINED}


@pytest.mark.parametrize(
    "mark", [b"http://www.example.com/gallery/", b"Made with Painter 4", base64.b64encode(noise(96))]
)
def test_a_programs_signature_after_the_image_confirms_nothing(mark):
    assert listed(PNG + mark) == [(UNEXPLAINED, mark)]


def test_nor_does_a_web_servers_complaint():
    complaint = b"\nWarning: Cannot modify header information, since headers were already sent in /www/a.php on line 7"
    assert listed(JPEG + complaint) == [(UNEXPLAINED, complaint)]


def test_a_compound_file_counts_only_if_it_is_a_document():
    start = b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
    assert is_programs_data(start + "SummaryInformation".encode("utf-16-le"))
    assert not is_programs_data(start + "WordDocument".encode("utf-16-le"))


def test_old_files_in_disk_slack_are_notes():
    for old in (ZIP, gzip.compress(MESSAGE), MESSAGE, PNG):
        data = filled(filled(filled(JPEG) + old) + noise(5000), 4096)
        assert weights(data) == {NOTE} and any(old in payload for _, payload in listed(data))


def test_a_cameras_buffer_after_its_last_picture_is_slack():
    data = CAMERA_FILES["listed picture"]
    preview = len(data) - data.rindex(b"\xff\xd8\xff")
    assert weights(data + noise(-preview % 4096)) == {NOTE}
    assert (TRACE, ZIP) in listed(data + noise(-preview % 4096) + ZIP)


def test_padding_to_a_sector_does_not_make_a_payload_slack():
    assert listed(filled(JPEG + ZIP, 16384)) == [(TRACE, ZIP)]
    assert listed(filled(filled(JPEG) + ZIP)) == [(UNEXPLAINED, ZIP)]
    assert (TRACE, ZIP) in listed(filled(JPEG + ZIP) + noise(512))


def test_extract_cuts_a_large_notes_payload_from_the_evidence(mepesd, tmp_path):
    (tmp_path / "motion.jpg").write_bytes(JPEG + (clip := video(frames=noise(40_000))))
    mepesd("scan", tmp_path / "motion.jpg", "--extract", tmp_path / "out")
    assert [each.read_bytes() for each in (tmp_path / "out").glob("*.mp4")] == [clip]


@pytest.mark.real_data
def test_the_shared_innocents(data):
    found = {path.name: findings(path.read_bytes()) for path in (data / "innocents").rglob("*.*")}
    assert {name: [each.chance for each in all_] for name, all_ in found.items() if all_} == {
        "ffmpeg-noise.png": [NOISE_CHANCE]
    }
