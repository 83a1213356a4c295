"""The gaps that a messenger's two saves leave, and what fills them."""

import io

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image, ImageDraw, ImageFont

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.methods import Target
from mepesd_gui.statistics.filled_gaps import FilledGaps
from tests.support.samples import encoded, photo


def sent(first_quality=80, edit=lambda image: image, width=1280):
    image = Image.new("RGB", (width, 256))
    for number in range(5):
        image.paste(photo(number, (256, 256), "RGB").rotate(90 * number), (256 * number, 0))
    once = Image.open(io.BytesIO(encoded(image, "JPEG", quality=first_quality))).convert("RGB")
    return decode(encoded(edit(once), "JPEG", quality=87))


def scores(picture):
    return FilledGaps().read(picture, None, 0)


@pytest.mark.parametrize(("method", "payload", "test"), [("j-uniward", 0.4, 0), ("uerd", 0.4, 0), ("nsf5", 0.2, 1)])
def test_embedding_fills_the_gaps_and_names_its_family(method, payload, test):
    found = scores(embed(method, sent(), payload, np.random.default_rng(0)))
    assert scores(sent()).max() < 1 and found[test] == found.max() > 3
    [twin] = FilledGaps().read_twins(sent(), [Target(method, payload)], None, 0).values()
    assert twin[test] == pytest.approx(found[test], abs=2.5)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(30, 100))
def test_no_other_first_save_looks_like_filled_gaps(quality):
    assert scores(sent(quality)).max() < 1


@pytest.mark.parametrize("quality", [40, 60, 66, 79])
def test_nor_do_those_that_share_most_of_the_gaps(quality):
    assert scores(sent(quality)).max() < 1


def test_a_caption_between_the_saves_is_not_embedding():
    def captioned(image):
        ImageDraw.Draw(image).text((30, 90), "At the lake", (200, 190, 40), ImageFont.load_default(60))
        return image

    assert scores(sent(edit=captioned)).max() < 1


def test_a_photo_of_another_size_is_not_read():
    assert not scores(embed("uerd", sent(width=1200), 0.4, np.random.default_rng(0))).any()
