"""stego-lsb (Steganography by ragibson): a little-endian length, then the file, in the low bits of every channel."""

from collections.abc import Iterator, Sequence
from functools import partial

from mepesd_gui.checks.pixels.counted import Counted, counted_payload
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.imaging.image_file import ImageFile, Samples

_DEFAULT_DEPTH = 2
_DEPTHS = (_DEFAULT_DEPTH, 1, 3, 4, 5, 6, 7, 8)


class StegoLsb(SampleCheck):
    name = "stego-lsb"
    label = "stego-lsb"
    version = 4

    def applies_to(self, file: ImageFile) -> bool:
        return file.samples is not None and len(file.samples.channels) > 1  # it fails on a single channel

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        for depth in _DEPTHS:
            stream = Stream(samples, Layout(samples.channels, depth))
            width = -((samples.values.size * depth).bit_length() // -8)  # as many bytes as the capacity in bits needs
            size = int.from_bytes(stream.read(width), "little")
            if found := counted_payload(stream, width, size):
                yield self._trace(stream, width, found)

    def _trace(self, stream: Stream, width: int, found: Counted) -> Trace:
        depth = stream.layout.depth
        finding = self.recovered(
            f"a length as stego-lsb writes it, then {found.description}, {stream.description}",
            found.payload,
            f"stegolsb steglsb -r -i FILE -o payload -n {depth}",
            found.chance * 2 * (1 if depth == _DEFAULT_DEPTH else len(_DEPTHS) - 1),
        )
        return Trace(finding, partial(stream.mask, width + len(found.payload)))
