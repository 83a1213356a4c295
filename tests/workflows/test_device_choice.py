import pytest

from mepesd_gui.records.evidence import Queued
from mepesd_gui.workflows.device_choice import gains_on_statistics


@pytest.mark.parametrize(
    ("count", "file_format", "side", "size", "workers", "gains"),
    [
        (200, "PNG", 700, 800_000, 8, True),
        (20, "PNG", 700, 800_000, 8, False),
        (20, "PNG", 700, 800_000, 1, True),
        (20, "PNG", 4000, 25_000_000, 8, False),  # only four tiles of each are read
        (5000, "PNG", 700, 800_000, 64, False),
        (5000, "PNG", 1400, 300_000, 8, False),  # screenshots
        (5000, "PNG", 700, 300_000, 8, False),  # grey photos
        (50_000, "PNG", 64, 5000, 8, False),  # icons
        (5000, "JPEG", 700, 800_000, 8, False),
    ],
)
def test_auto_opens_a_gpu_only_for_enough_lossless_colour_photos(count, file_format, side, size, workers, gains):
    file = Queued("", 1, "photo", file_format, side * side, size, "", "", ())
    assert gains_on_statistics([file] * count, workers) == gains
