"""The prompt that NovelAI, and extensions of other image generators, write into the lowest bits of their pictures."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from mepesd_gui.checks.payloads import inflate, is_text
from mepesd_gui.checks.payloads.file_types import whole_file
from mepesd_gui.checks.payloads.program_data import is_a_record
from mepesd_gui.checks.pixels import routes
from mepesd_gui.checks.pixels.commands import pixels_command
from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.findings import Weight

HEADER = re.compile(rb"stealth_(?:png|rgb)(?:info|(comp))(....)", re.DOTALL)  # then the length in bits
_HEADER_BYTES = 19
_SETTINGS = re.compile(rb"Steps: \d+, |Postprocess \w+")  # AUTOMATIC1111's, after the words of the prompt


def _judged(content: bytes) -> tuple[str, Weight]:
    if found := whole_file(content):
        return f"{found[0].description} in place of a generator's prompt", Weight.TRACE
    if is_text(content) and (is_a_record(content) or _SETTINGS.search(content)):
        return "a generator's prompt and settings", Weight.NOTE
    return "a generator's mark, then something other than its settings", Weight.UNEXPLAINED


class GeneratorPrompt(SampleCheck):
    name = "generator-prompt"
    label = "An image generator's prompt in the low bits"
    needs = "RGB"

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        for channels in (each for each in ("A", "RGB") if each in samples.channels):
            stream = Stream(samples, Layout(channels), routes.COLUMNS)
            if header := HEADER.match(stream.read(_HEADER_BYTES)):
                end = _HEADER_BYTES + int.from_bytes(header[2]) // 8
                stored = stream.read(end)[_HEADER_BYTES:]
                content = (header[1] and inflate(stored)) or stored
                what, weight = _judged(content)
                command = pixels_command(file.header.format, stream)
                finding = self.recovered(f"{what}, {stream.description}", content, command)
                yield Trace(replace(finding, weight=weight), partial(stream.mask, _HEADER_BYTES + len(stored)))
