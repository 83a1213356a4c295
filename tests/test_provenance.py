import numpy as np
import pytest

from mepesd_gui.imaging.blocks import Component
from mepesd_gui.imaging.picture import Jpeg, standard_table
from mepesd_gui.imaging.provenance.family import source_family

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
