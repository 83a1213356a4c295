"""imgsteg: a length, then a code for each character, in place of the blue values of the first pixels."""

from collections.abc import Iterator, Sequence
from functools import partial

from mepesd_gui.checks.payloads import recognise
from mepesd_gui.checks.pixels.likeness import chance_as_picture
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.imaging.image_file import ImageFile, Samples

_COMMAND = 'python -c "import sys; from imgsteg import imgsteg; print(imgsteg.Decrypt(sys.argv[1]).message)" FILE'
_LONGEST_WORD = 12  # on average. Dark blue values are all letters, but they have no spaces.
_PLACES = 1000  # as the bit streams' rarer layouts have, since dark pictures are common


class Imgsteg(SampleCheck):
    name = "imgsteg"
    label = "imgsteg"

    def applies_to(self, file: ImageFile) -> bool:
        samples = file.samples
        return samples is not None and samples.channels == "RGB" and samples.is_grey_or_rgb_bytes

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        size, stream = int(samples.values[0, 0, 2]), Stream(samples, Layout("c", 8))
        message = stream.read(1 + size)[1:]
        if len(message) < size or b"\0" in message or _LONGEST_WORD * message.count(b" ") < size:
            return
        if (found := recognise(message)) and found.length == size:
            detail = "imgsteg's length, then text, in place of the blue values of the first pixels"
            finding = self.recovered(detail, message, _COMMAND, _PLACES * chance_as_picture(stream, 1, found))
            yield Trace(finding, partial(stream.mask, 1 + size))
