"""stegpy's JPEG mode: one, two or four bits in the magnitude of every AC coefficient, zeros included."""

from collections.abc import Iterator, Sequence

import numpy as np

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.jpeg.bits import packed
from mepesd_gui.checks.payloads import kind_of
from mepesd_gui.checks.stegpy_message import read_message
from mepesd_gui.imaging.blocks import ZIGZAG
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Jpeg
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding

_DEPTHS = (1, 2, 4, 2)  # bits in each coefficient, by the first coefficient's magnitude


def _magnitudes(jpeg: Jpeg, count: int) -> Array:
    """The first `count`: a component at a time, each block in zigzag order."""
    parts = []
    for component in jpeg.components:
        blocks = component.coefficients.reshape(-1, 64)[: max(0, -(-count // 63))]
        parts.append(np.abs(blocks[:, ZIGZAG[1:]]).astype(np.uint8).ravel()[:count])
        count -= len(parts[-1])
    return np.concatenate(parts)


class StegpyJpeg(Check):
    name = "stegpy-jpeg"
    label = "stegpy, in JPEG"

    def applies_to(self, file: ImageFile) -> bool:
        return file.jpeg is not None

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        if (jpeg := file.jpeg) is None:
            return
        depth = _DEPTHS[abs(int(jpeg.luminance.coefficients[0, 0, 0, 1])) % len(_DEPTHS)]

        def read(count: int) -> bytes:
            magnitudes = _magnitudes(jpeg, 1 + count * 8 // depth)[1:, None]
            magnitudes = magnitudes[: len(magnitudes) - len(magnitudes) % (8 // depth)]
            return packed(np.unpackbits(magnitudes, axis=1, count=depth, bitorder="little").ravel(), "little")

        if message := read_message(read, passphrases):
            kind = "encrypted message" if message.encrypted else "header and payload"
            yield Finding(
                self.name,
                f"stegpy's {kind}, at {depth} of the lowest bits of each AC coefficient",
                payload=message.payload,
                payload_bytes=message.payload_size,
                payload_kind="" if message.payload is None else kind_of(message.payload),
                reproduce="stegpy FILE" + " -p" * message.encrypted,
                passphrase=message.passphrase,
            )
