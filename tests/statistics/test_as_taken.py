"""A camera's own file is read as a sample, and any other JPEG in full."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest
from PIL import ExifTags, Image

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import with_luminance
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.domains import AS_TAKEN, JPEG
from mepesd_gui.scoring.calibration import Calibration
from mepesd_gui.statistics.measure import FIRST_PASS, RE_EMBEDDING, Request, measure
from mepesd_gui.statistics.strata import strata_of
from tests.support.samples import encoded, photo

REQUEST = Request.of(FIRST_PASS, 0, ModelSet())
TABLE = b"\xff\xdb"


@cache
def by_a_library():
    rows = [np.hstack([photo(6 * row + column, (288, 288), "RGB") for column in range(6)]) for row in range(4)]
    exif = Image.Exif()
    exif[ExifTags.Base.Model] = "A camera"
    return encoded(Image.fromarray(np.vstack(rows)), "JPEG", quality=92, exif=exif)


def as_a_camera_writes(data):
    """With EXIF in the place of the library's own segment."""
    original = by_a_library()
    return original[:2] + original[original.index(b"\xff\xe1") : original.index(TABLE)] + data[data.index(TABLE) :]


def test_only_the_cameras_own_layout_is_sampled():
    whole, sampled = measure(by_a_library(), REQUEST), measure(as_a_camera_writes(by_a_library()), REQUEST)
    assert set(whole.readings) - set(sampled.readings) == {"learned"}
    assert strata_of([sampled]) == [AS_TAKEN] != strata_of([whole])
    assert set(Calibration(ModelSet()).battery(JPEG, AS_TAKEN, "").filters) == set(sampled.readings)
    assert sampled.room == pytest.approx(whole.room, rel=0.5)


def test_a_hider_who_imitates_the_layout_is_still_seen():
    stego = embed("outguess", decode(by_a_library()), 0.5, np.random.default_rng(0))
    found = measure(as_a_camera_writes(with_luminance(by_a_library(), stego.luminance.coefficients)), REQUEST)
    assert found.as_taken and found.readings["sign-test"][0] > 6


def test_a_sample_is_re_embedded_only_for_the_statistics_that_read_it():
    data = as_a_camera_writes(by_a_library())
    shifts = measure(data, replace(REQUEST, work=RE_EMBEDDING), measure(data, REQUEST).readings).shifts
    assert {(target.method, *moved) for target, moved in shifts.items()} == {
        ("steghide", "exchange-rate"),
        ("outguess", "sign-test"),
    }
