"""Comparing two files, and finding which to compare."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageEnhance, ImageFilter, ImageOps

from mepesd_gui.checks.pairs.candidates import NEIGHBOURS, candidates, same_pictures
from mepesd_gui.checks.pairs.coefficients import coefficients_of
from mepesd_gui.checks.pairs.comparing import compare, locate
from mepesd_gui.checks.pairs.findings import EITHER_CHANCE, PAIR_CHANCE, findings
from mepesd_gui.checks.pairs.key import key_of
from mepesd_gui.checks.pairs.prediction import prediction_errors
from mepesd_gui.embedding import hill, juniward
from mepesd_gui.embedding.simulator import changes_from_costs
from mepesd_gui.imaging.blocks import Component, forward_dct, plane_to_blocks
from mepesd_gui.imaging.encode import with_luminance
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import walk
from mepesd_gui.records.pairs import GRID, TOLD, Difference, PictureKey
from tests.support.pairs import SIZE, in_jpeg, in_pixels
from tests.support.samples import encoded, photo

MASTER = photo(1, SIZE, "RGB")
JPEG, PNG = encoded(MASTER, "JPEG", quality=85), encoded(MASTER)


def opened(data):
    return Image.open(io.BytesIO(data))


def compared(first, second):
    return compare(ImageFile(first), ImageFile(second))


def proposed(*files):
    return candidates({str(number): key_of(ImageFile(data)) for number, data in enumerate(files)})


def with_noise(image, deviation):
    noise = np.random.default_rng(0).normal(0, deviation, np.shape(image))
    return Image.fromarray(np.rint(np.asarray(image) + noise).clip(0, 255).astype(np.uint8))


@pytest.mark.parametrize(
    ("method", "named"), [("j-uniward", "J-UNIWARD"), ("uerd", "UERD"), ("nsf5", "F5"), ("steghide", "Steghide")]
)
def test_a_hundred_bytes_in_a_jpeg_show_beside_the_original(method, named):
    carrier = in_jpeg(JPEG, method)
    found = compared(JPEG, carrier)
    assert proposed(JPEG, carrier) == [("0", "1")]
    assert named in found.words and not found.like_noise and found.odds > (TOLD if method == "nsf5" else -TOLD)
    assert compared(carrier, JPEG) == Difference(found.changes, found.words, pytest.approx(-found.odds))
    assert 0 < locate(ImageFile(JPEG), ImageFile(carrier)).sum() <= 64 * found.changes


def textured(size=SIZE):
    """Noise, so that neither the values nor the blocks' energies tell anything."""
    noise = np.random.default_rng(0).normal(128, 25, (*size[::-1], 3))
    return Image.fromarray(noise.clip(0, 255).astype(np.uint8))


def by_costs(data, costs, seed=0):
    cover = ImageFile(data).jpeg.luminance.coefficients
    return with_luminance(data, changes_from_costs(cover, 800, costs).sample(cover, np.random.default_rng(seed)))


@pytest.mark.parametrize("by_libjpeg", [False, True])
def test_j_uniward_shows_its_cover_by_the_places_alone(by_libjpeg):
    original = encoded(textured((320, 640)).convert("L"), "JPEG", quality=97)
    part = ImageFile(original).jpeg.luminance
    if by_libjpeg:
        part = Component(forward_dct(np.asarray(opened(original)) - 128.0) / part.table, part.table)
    found = coefficients_of(ImageFile(original), ImageFile(by_costs(original, juniward.costs(part))))
    assert abs(found.likelihoods.odds_by_values) < TOLD < found.difference().odds


@pytest.mark.parametrize("seed", range(4))
def test_other_costs_do_not_blame_the_original(seed):
    part = ImageFile(JPEG).jpeg.luminance
    costs = plane_to_blocks(hill.costs(part.rounded_pixels())).mean(axis=(2, 3), keepdims=True) * part.table
    likelihoods = coefficients_of(ImageFile(JPEG), ImageFile(by_costs(JPEG, costs, seed))).likelihoods
    assert likelihoods.odds_by_places() > -3


def test_block_boundaries_show_which_file_uerd_changed():
    original = encoded(MASTER.filter(ImageFilter.GaussianBlur(1)), "JPEG", quality=85)
    assert compared(original, in_jpeg(original, "uerd")).odds > TOLD


def test_a_faint_filter_in_busy_blocks_is_better_explained_by_rounding():
    grey = MASTER.convert("L")
    sharper = np.asarray(grey.filter(ImageFilter.SHARPEN), float) - np.asarray(grey)
    edited = np.asarray(grey) + np.sign(sharper) * (abs(sharper) > np.quantile(abs(sharper), 0.995))
    files = [encoded(each, "JPEG", quality=92) for each in (grey, Image.fromarray(edited.clip(0, 255).astype("u1")))]
    assert coefficients_of(*map(ImageFile, files)).likelihoods.gain() < 0


def test_an_encoder_that_starts_from_pixels_wrote_the_original():
    original = encoded(textured(), "JPEG", quality=98, comment="Lavc60")
    segments = walk(original).all
    frame, scan = (next(each for each in segments if each.marker == marker) for marker in (0xC0, 0xDA))
    cuts = (0, frame.start), (frame.end, scan.start), (frame.start, frame.end), (scan.start, None)
    by_ffmpeg = b"".join(original[start:end] for start, end in cuts)  # its frame comes last
    carrier = in_jpeg(original, "j-uniward")
    assert compared(by_ffmpeg, carrier).odds - compared(original, carrier).odds > TOLD


def test_the_channels_are_predicted_by_how_they_go_together_in_each_part():
    random = np.random.default_rng(0)
    texture = random.integers(-40, 41, (*SIZE[::-1], 1))
    ways = np.where(np.arange(SIZE[0])[:, None] < SIZE[0] // 2, [1, 1, -1], [1, -1, 1])
    values = (128 + texture * ways).astype(np.uint8)
    errors, variances = prediction_errors(values, values, random.integers(values.shape, size=(50, 3)).T)
    assert np.median(abs(errors)) < 0.1 and np.median(variances) < 0.1


@pytest.mark.parametrize("level", [1, 254])
def test_steps_beside_black_or_white_are_not_taken_for_one_sided(level):
    values = np.array(MASTER)
    values[: SIZE[1] * 2 // 3] = level
    original = Image.fromarray(values)
    carrier = in_pixels(original, "lsb-matching")
    assert compared(encoded(original), carrier).odds > TOLD
    assert compared(carrier, encoded(original)).odds < -TOLD


def test_steps_that_follow_the_level_give_nothing():
    random, values = np.random.default_rng(0), np.asarray(MASTER)
    ways = np.where(values // 8 % 2, 1, -1) * (random.random(values.shape) < 0.002)
    assert compared(PNG, encoded(Image.fromarray((values + ways).clip(0, 255).astype(np.uint8)))) is None


@pytest.mark.parametrize("method", ["s-uniward", "lsb-matching", "lsb-replacement"])
@pytest.mark.parametrize("original", [PNG, JPEG], ids=["lossless", "converted"])
def test_a_hundred_bytes_in_pixels_show_and_are_drawn_exactly(method, original):
    carrier = in_pixels(opened(original), method)
    differing = np.asarray(opened(original)) != np.asarray(opened(carrier))
    found = compared(original, carrier)
    assert proposed(original, carrier) == [("0", "1")]
    assert (found.changes, found.like_noise) == (differing.sum(), False)
    assert found.odds > (-TOLD if (method, original) == ("s-uniward", PNG) else TOLD)
    assert compared(carrier, original).odds == pytest.approx(-found.odds)
    assert np.array_equal(locate(ImageFile(original), ImageFile(carrier)), differing.any(axis=2))


def test_a_converter_may_turn_the_picture_upright_and_decode_it_in_its_own_way():
    (exif := Image.Exif())[274] = 6
    original = encoded(MASTER, "JPEG", quality=85, exif=exif)
    with opened(original) as image:
        image.draft("YCbCr", SIZE)
        y, cb, cr = image.split()
        blocky = (each.reduce(2).resize(SIZE, Image.Resampling.NEAREST) for each in (cb, cr))
        y, cb, cr = np.array([y, *blocky], float) - np.reshape([0, 128, 128], (3, 1, 1))
    offsets = np.dstack([1.402 * cr, -0.344136 * cb - 0.714136 * cr, 1.772 * cb])
    other = Image.fromarray((y[..., None] + np.floor(offsets + 0.5)).clip(0, 255).astype(np.uint8)).rotate(
        -90, expand=True
    )
    assert compared(original, encoded(other)) is None
    for decoded in (ImageOps.exif_transpose(opened(original)), other):
        carrier = in_pixels(decoded, "lsb-matching")
        assert proposed(original, carrier) and compared(original, carrier).odds > TOLD
        assert locate(ImageFile(original), ImageFile(carrier)).shape == SIZE


def test_another_decoder_may_differ_in_few_pixels():
    original = encoded(MASTER, "JPEG", quality=85, subsampling=0)
    values = np.asarray(opened(original))
    brighter = np.random.default_rng(0).choice([-1, 0, 1], (*values.shape[:2], 1), p=[0.004, 0.992, 0.004])
    other = Image.fromarray((values + brighter).clip(0, 255).astype(np.uint8))
    assert compared(original, encoded(other)) is None
    assert compared(original, in_pixels(other, "lsb-matching")).odds > TOLD


def captioned(image):
    ImageDraw.Draw(image := image.copy(), "RGBA").text((20, 60), "For sale", (255, 255, 255, 4), font_size=40)
    return image


EDITS = {
    "none": lambda image: image,
    "faint caption": captioned,
    "brighter": lambda image: ImageEnhance.Brightness(image).enhance(1.004),
    "more contrast": lambda image: image.point(lambda value: round(128 + (value - 128) * 1.006)),
    "fewer levels": lambda image: image.point(lambda value: value // 2 * 2),
    "swapped levels": lambda image: image.point(lambda value: value ^ 1 if value % 6 < 2 else value),
    "softer": lambda image: image.filter(ImageFilter.GaussianBlur(0.15)),
    "sharper": lambda image: Image.blend(image, image.filter(ImageFilter.SHARPEN), 0.04),
    "grain": lambda image: with_noise(image, 1),
}


@pytest.mark.parametrize("edit", EDITS.values(), ids=EDITS)
def test_the_faintest_edits_give_nothing(edit):
    for quality in (75, 98):
        first = encoded(MASTER, "JPEG", quality=quality)
        assert compared(first, encoded(edit(MASTER), "JPEG", quality=quality)) is None
        assert compared(first, encoded(edit(opened(first)), "JPEG", quality=quality)) is None
    assert compared(PNG, encoded(edit(MASTER))) is None
    assert compared(JPEG, encoded(edit(opened(JPEG)))) is None


def test_saves_that_have_nearly_settled_give_nothing():
    saves = [encoded(MASTER.convert("L"), "JPEG", quality=97)]
    for _ in range(6):
        saves.append(encoded(opened(saves[-1]), "JPEG", quality=97))
        assert compared(*saves[-2:]) is None


def test_two_roundings_of_one_picture_give_nothing_and_faint_noise_is_named():
    random = np.random.default_rng(0)
    exact = np.asarray(MASTER) + random.uniform(-0.5, 0.5, np.shape(MASTER))
    roundings = [np.rint(exact + random.normal(0, 0.01, exact.shape)).clip(0, 255) for _ in range(2)]
    assert compared(*(encoded(Image.fromarray(each.astype(np.uint8))) for each in roundings)) is None
    assert compared(PNG, in_pixels(MASTER, "lsb-matching", 12_000)).like_noise


@settings(max_examples=12)
@given(
    st.integers(0, 2**32), st.sampled_from(["L", "LA", "P", "RGB", "RGBA", "1", "I;16", "CMYK"]), st.integers(62, 80)
)
def test_any_two_files_can_be_keyed_and_compared(seed, mode, side):
    random = np.random.default_rng(seed)
    image = Image.fromarray(random.integers(random.integers(1, 257), size=(side, 70, 3), dtype=np.uint8))
    changed = Image.fromarray(np.asarray(image) ^ (random.random((side, 70, 3)) < random.random() ** 3))
    kinds = [encoded(changed.convert("L" if mode == "I;16" else "RGB").convert(mode), "TIFF"), encoded(image)]
    kinds += [encoded(each.convert("L" if seed % 2 else "RGB"), "JPEG", quality=100) for each in (image, changed)]
    files = [file for data in kinds if key_of(file := ImageFile(data))]
    assert len(files) >= 3 if side >= 64 else not files
    for first in files:
        for second in files:
            assert (compare(first, second) is None) == (compare(second, first) is None)


def test_the_same_picture_with_other_metadata_is_one_picture():
    files = {"a": JPEG, "b": encoded(MASTER, "JPEG", quality=85, comment="x", progressive=True), "c": in_jpeg(JPEG)}
    assert same_pictures({name: key_of(ImageFile(data)) for name, data in files.items()}) == {
        "a": ["a", "b"],
        "c": ["c"],
    }


@given(st.randoms(), st.sampled_from([0, 0.05, 30]))
def test_a_crowd_proposes_few_pairs_whatever_its_order(random, spread):
    cells = np.random.default_rng(0).normal(128, spread, (300, 2, GRID, GRID)).astype("<f4")
    cells[1] = cells[0] + 0.001
    keys = [(f"{number:03}", PictureKey(640, 480, 1, "", 0, number, each)) for number, each in enumerate(cells)]
    pairs = candidates(dict(keys))
    random.shuffle(keys)
    assert pairs == candidates(dict(keys)) and len(pairs) <= NEIGHBOURS * len(keys)
    assert not spread or ("000", "001") in pairs


@given(st.floats(-20, 20), *[st.sets(st.integers(0, 2), min_size=1)] * 2)
def test_nobody_is_accused_who_may_hold_only_the_original(odds, first, second):
    holders = {"a": first, "b": second}
    held = {name: [(user, f"{user}/{name}") for user in users] for name, users in holders.items()}
    found = findings({("a", "b"): Difference(50, "", odds)}, {"a": ["a"], "b": ["b"]}, held)
    accused = set().union(*(holders[pair.sha256] for pair, each in found.items() if each.chance == PAIR_CHANCE))
    if abs(odds) >= TOLD:
        assert accused == (second if odds > 0 else first) and len(found) == 1
    else:
        assert accused <= first & second and (accused or first != second)
        assert len(found) == 2 and all("cannot be told" in each.detail for each in found.values())
        assert {each.chance for each in found.values()} <= {PAIR_CHANCE, EITHER_CHANCE}
