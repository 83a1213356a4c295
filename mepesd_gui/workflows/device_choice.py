"""Whether `--device auto` opens a GPU for an analysis. `python -m benchmarks gpu` measures where one gains."""

from collections.abc import Iterable

from mepesd_gui.imaging.tiles import VIEW_PIXELS
from mepesd_gui.records.evidence import Queued

_MOST_WORKERS = 8  # more would queue for the one device process
_BYTES_A_WORKER = 8e6  # of PNG in the tiles that are read: with far fewer, the work ends before a device has paid
_SEARCHES_A_WORKER = 4
_PHOTOGRAPH_BYTES = 1.0  # a pixel: grey photos, drawings and screenshots compress further


def gains_on_statistics(unmeasured: Iterable[Queued], workers: int) -> bool:
    """It gains on lossless colour photos, and about breaks even on grey ones and JPEGs. Before decoding, only a PNG's
    size tells that it is such a photo."""
    photos = (file for file in unmeasured if file.format == "PNG" and file.size > _PHOTOGRAPH_BYTES * file.pixels)
    read = sum(file.size * min(VIEW_PIXELS / file.pixels, 1) for file in photos if file.pixels >= VIEW_PIXELS / 4)
    return workers <= _MOST_WORKERS and read >= _BYTES_A_WORKER * workers


def gains_on_searches(files: int, workers: int) -> bool:
    return files >= _SEARCHES_A_WORKER * workers
