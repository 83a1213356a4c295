"""Analyse one image of each common kind, so that numba has compiled what a first case needs.

`./run` does this when it sets up, as `python -m mepesd_gui.workflows.warm_up`. The self-test does it too.
"""

import io
import tempfile
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.embedding import tool_formats
from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.import_evidence import import_evidence
from mepesd_gui.workflows.ranking import overview

_MESSAGE = b"A message for the self-test, hidden as real tools hide one."


def _photo(name: str, side: int = 256) -> Image.Image:
    """Smooth shapes under a sensor's noise."""
    rng = keyed_rng(f"warm-up {name}")
    shapes = Image.fromarray(rng.integers(30, 226, (12, 12, 3), np.uint8)).resize(
        (side, side), Image.Resampling.BICUBIC
    )
    return Image.fromarray((np.asarray(shapes) + rng.normal(0, 4, (side, side, 1))).clip(0, 255).astype(np.uint8))


def _saved(image: Image.Image, kind: str) -> bytes:
    image.save(buffer := io.BytesIO(), kind)
    return buffer.getvalue()


def _files() -> dict[str, bytes]:
    colour = jpeg_bytes(_photo("colour"), 75)
    return {
        "plain/colour.jpg": colour,
        "plain/once a JPEG.png": _saved(Image.open(io.BytesIO(colour)), "PNG"),
        "plain/grey.jpg": jpeg_bytes(_photo("grey JPEG").convert("L"), 90),
        "plain/large.jpg": jpeg_bytes(_photo("large", 1200), 90),
        "plain/palette.gif": _saved(_photo("palette"), "GIF"),
        "plain/colour.bmp": _saved(_photo("bitmap"), "BMP"),
        **{f"plain/{mode}.png": _saved(_photo(mode).convert(mode), "PNG") for mode in ("L", "RGB", "RGBA")},
        "hider/stegano.png": tool_formats.stegano(_photo("Stegano"), _MESSAGE),
        "hider/jsteg.jpg": tool_formats.jsteg(jpeg_bytes(_photo("jsteg"), 90), _MESSAGE),
    }


def warm_up(monitor: Monitor) -> bool:
    """Whether the two carriers, and no other files, were confirmed."""
    files = _files()
    for picture in map(decode, (files["plain/colour.jpg"], files["plain/L.png"])):  # as the demo embeds
        embed(DOMAINS[picture.domain].reference.method, picture, 0.4, keyed_rng("warm-up"))
    with tempfile.TemporaryDirectory(prefix="mepesd-") as folder:
        case, evidence = Path(folder, "case.mepesd"), Path(folder, "evidence")
        for name, data in files.items():
            (evidence / name).parent.mkdir(parents=True, exist_ok=True)
            (evidence / name).write_bytes(data)
        import_evidence(case, [evidence], monitor)
        # One worker, since each would compile the same code.
        analyse(case, AnalysisSettings(device="cpu", workers=1, searches=1, passphrases=("warm-up",)), monitor)
        return {row.user.name: row.result.confirmed for row in overview(case).rows} == {"plain": 0, "hider": 2}


if __name__ == "__main__":
    warm_up(Monitor())
