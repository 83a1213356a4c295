"""Text or a whole file in any simple stream of an image's bits, from a tool that we do not know by name."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain
from math import log2
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.payloads import Recognised, inflate, recognise
from mepesd_gui.checks.payloads.file_types import may_start_file
from mepesd_gui.checks.payloads.text import fluency_bits, leading_text
from mepesd_gui.checks.pixels import generator_prompt, routes, steggy
from mepesd_gui.checks.pixels.commands import file_bytes_command, palette_command, pixels_command, samples_command
from mepesd_gui.checks.pixels.counted import counted_payload
from mepesd_gui.checks.pixels.framing import LENT_BY_NOISE, Payload, framed, length_without_patterns, stated_sizes
from mepesd_gui.checks.pixels.likeness import chance_as_picture
from mepesd_gui.checks.pixels.sample_check import LARGEST_CHANCE, SampleCheck, Trace, base64_content
from mepesd_gui.checks.pixels.stream_search import (
    BMP_LOOKS,
    ICON_LOOKS,
    LOOKS,
    ROW_LOOKS,
    Candidate,
    stream_starts,
    text_anywhere,
)
from mepesd_gui.checks.pixels.streams import DERIVED, Layout, Stream, bmp_bytes, channels_of
from mepesd_gui.checks.pixels.strides import text_in_spread_pixels, text_in_spread_samples
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array

_READS = (512, 65536)  # bytes read, before all of the stream
_LONGEST_CHARACTER = 4
_LARGEST_ICON = 64 * 64  # pixels: a disk has many such files, and they get a shorter search
_MOST_CANDIDATES = 64  # from one source; an innocent file has a handful
_MOST_WHOLE_READS = 5  # from one source, so that an image full of text cannot stall the check
_STEGPY, _OPENSTEGO = re.compile(rb"stegv3|.{16}gAAAAA", re.DOTALL), re.compile(rb"OPENSTEGO[\x01\x02]")
_ASCII = bytes([*b"\t\n\r", *range(0x20, 0x7F)])
_HEX = re.compile(rb"((?:[0-9A-Fa-f]{2})++)[0-9A-Fa-f]?")  # a filler may end with the picture, halfway through a byte
_SHORTEST_BEFORE_FILLER = 32  # bytes of text
_LARGEST_OVERLAP = 0.5
_COMPARED, _BITS_A_CHARACTER = 100, 3.0  # beyond so many bytes, texts are compared by their length
_PRIOR_WEIGHT = 4  # between two readings of the same bits, since text read backwards is nearly as likely
# Streams in which a length may stand before encrypted bytes: the channels and bits of most short programs.
_COUNTED_LAYOUTS = (
    Layout("RGB"),
    Layout("BGR"),
    Layout("RGB", 2),
    Layout("RGBA"),
    Layout("L"),
    Layout("B"),
    Layout("R"),
)
_COUNTED_WIDTH = 4
_AFTER_A_LENGTH = "a length, then "
_READINGS_OF_A_LENGTH = 4  # either byte order, in bytes or in bits


class _Source(NamedTuple):
    samples: Samples
    candidates: Iterable[Candidate]
    command: Callable[[Stream], str]
    place: str = ""  # its words, where its samples are not the image's pixels


class _Hit(NamedTuple):
    stream: Stream
    start: int
    data: bytes  # the stream's bytes, past the end of what was found
    found: Recognised
    places: float
    chance: float

    @property
    def length(self) -> int:
        if not self.found.is_text or self.has_own_check:
            return self.found.length
        examined = self.data[self.start : self.start + min(self.found.length, _READS[-1])]
        return self.found.length - len(examined) + length_without_patterns(examined)

    @property
    def has_own_check(self) -> bool:
        """Whether its stream starts with a header that a named check reads there."""
        if self.stream.bit_of(0) or self.stream.period != 8:
            return False
        if self.stream.route is routes.COLUMNS:
            return bool(generator_prompt.HEADER.match(self.data))
        header = _STEGPY if self.stream.layout.reverse else _OPENSTEGO
        return self.stream.route is routes.ROWS and bool(header.match(self.data))

    @property
    def rank(self) -> tuple[bool, bool, float]:
        """What a named check reads comes first, then files, then the text that explains most bits most simply."""
        bits = _BITS_A_CHARACTER * self.length
        bits += fluency_bits(self.data[self.start : self.start + min(self.found.length, _COMPARED)])
        return not self.has_own_check, self.found.is_text, _PRIOR_WEIGHT * log2(self.places) - bits


def _sources(file: ImageFile, samples: Samples) -> Iterator[_Source]:
    if steggy.stored_payload(samples):
        return
    stored = bmp_bytes(file)
    is_icon, command = samples.values[..., 0].size <= _LARGEST_ICON, partial(pixels_command, file.header.format)
    looks = BMP_LOOKS if stored else ICON_LOOKS if is_icon else LOOKS
    spread = () if is_icon else text_in_spread_pixels(samples)
    yield _Source(samples, chain(stream_starts(samples, looks), text_anywhere(samples), spread), command)
    for order, found in () if is_icon else text_in_spread_samples(samples):
        yield _Source(found[0].stream.samples, found, partial(samples_command, order), f"the {order} samples")
    if samples.palette is not None:
        colours = Samples(samples.palette[None], "RGB")
        yield _Source(colours, stream_starts(colours, ROW_LOOKS), palette_command, "the palette's colours")
    if stored and stored.values.size >= samples.values.size + len(samples.values):  # a byte more in each row
        command = partial(file_bytes_command, len(file.data) - stored.values.size)
        yield _Source(stored, stream_starts(stored, ROW_LOOKS), command, "the stored pixel bytes")


def _claim(taken: Array, hit: _Hit) -> bool:
    """Mark the bits that a hit takes in [pixel, channel], unless most of them are marked already."""
    stream, layout = hit.stream, hit.stream.layout
    if derived := DERIVED.get(layout.channels):
        layout = Layout(derived.source, layout.depth)
    channels, depths = np.array(layout.fields(channels_of(stream.samples))).T
    bits = ((1 << depths) - 1 << layout.shift).astype(np.uint8)
    positions = stream.positions(hit.start + hit.length, hit.start)[:, None]
    shared = np.bitwise_count(taken[positions, channels] & bits).sum()
    if shared > _LARGEST_OVERLAP * min(len(positions) * layout.bits, hit.length * stream.width):
        return False
    taken[positions, channels] |= bits
    return True


def _read(stream: Stream, start: int, places: float, may_read_all: bool) -> tuple[int, bytes, Recognised | None]:
    """As much of a stream as shows where its payload ends. Text is followed back to its start."""
    data, largest_chance = stream.read(start + _READS[0]), LARGEST_CHANCE / places
    if not may_start_file(data[start:]):
        earlier = len(data[:start].rstrip(_ASCII))
        if not any(recognise(data[each:], largest_chance) for each in {start, earlier}):
            return start, data, None
        start = earlier if recognise(data[earlier:]) else start
    for size in (*_READS, stream.capacity) if may_read_all else _READS:
        data = stream.read(start + size)
        found = recognise(data[start:])
        goes_on = found and found.length >= size - _LONGEST_CHARACTER
        if not goes_on and not may_start_file(data[start:]):
            break
    return start, data, found


def _followed(hit: _Hit) -> _Hit:
    """Text that breaks off may go on in a tile, or in lines that leave out a pixel or turn back."""
    stream, (height, width, _) = hit.stream, hit.stream.samples.values.shape
    pixel, bit = divmod(stream.bit_of(hit.start), stream.layout.bits)
    first, best = stream.positions(hit.start + 1, hit.start)[0], hit
    for route in routes.variants(stream.route, height, width) if hit.found.is_text and not hit.has_own_check else ():
        if best.found.length > _READS[-1]:  # it did not break off, and each further reading would take seconds
            break
        for visit in np.flatnonzero(route.positions(height, width, pixel + 1) == first).tolist():
            other, start = replace(stream, route=route).reaching(visit * stream.layout.bits + bit, stream.period)
            needed = best.length + LENT_BY_NOISE
            if leading_text(other.read(start + needed + _LONGEST_CHARACTER)[start:]).length < needed:
                continue
            start, data, found = _read(other, start, 1, True)
            if found and (longer := _Hit(other, start, data, found, hit.places, hit.chance)).length >= needed:
                best = longer
    return best


def _hits(candidates: Iterable[Candidate]) -> list[_Hit]:
    whole_reads, hits = 0, []
    for stream, seen, places in sorted(candidates, key=lambda each: each.places)[:_MOST_CANDIDATES]:
        start, data, found = _read(stream, seen, places, whole_reads < _MOST_WHOLE_READS)
        whole_reads += len(data) > start + _READS[-1]
        if found and found.kind == "zlib" and (content := recognise(inflate(data[start:]) or b"")):
            found = replace(found, chance=found.chance * content.chance)  # its header and checksum are short
        if not found or places * found.chance > LARGEST_CHANCE:
            continue
        hit = _Hit(stream, start, data, found, places, places * chance_as_picture(stream, start, found))
        if hit.chance <= LARGEST_CHANCE or hit.has_own_check:  # which keeps other readings off its bits
            hits.append(hit)
    return hits


def _hex_content(payload: bytes) -> tuple[bytes, str] | None:
    """What a payload holds if it is something recognised in hexadecimal digits, with the words for it."""
    digits = _HEX.fullmatch(payload)
    content = bytes.fromhex(digits[1].decode()) if digits else b""
    if not (found := recognise(content)):
        return None
    is_whole = not found.is_text or found.length == len(content)
    if is_whole or found.length >= _SHORTEST_BEFORE_FILLER:
        return content, f"{found.description}{'' if is_whole else ' and then other bytes,'} in hexadecimal"
    return None


class BitStreams(SampleCheck):
    name = "bit-streams"
    label = "Text or a file in the low bits"
    version = 6

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        traces = [trace for source in _sources(file, samples) for trace in self._readable(source)]
        if not any(each.finding.detail.startswith(_AFTER_A_LENGTH) for each in traces):
            traces += self._counted(file, samples)
        payloads: list[bytes] = []
        for trace in sorted(traces, key=lambda each: -(each.finding.payload_bytes or 0)):
            payload = trace.finding.payload or b""
            lent = min(LENT_BY_NOISE, len(payload) // 4)
            certain = payload[lent : len(payload) - lent]
            if trace.finding.chance <= LARGEST_CHANCE and not any(certain in each for each in payloads):
                payloads.append(payload)
                yield trace

    def _readable(self, source: _Source) -> Iterator[Trace]:
        if not (hits := _hits(source.candidates)):
            return
        # Text read backwards or in part is text too, so of readings that share bits only the likeliest stays.
        hits.sort(key=lambda each: each.places)
        hits = [_followed(each) for each in hits[:_MOST_WHOLE_READS]] + hits[_MOST_WHOLE_READS:]
        taken = np.zeros((source.samples.values[..., 0].size, len(channels_of(source.samples))), np.uint8)
        for hit in sorted(hits, key=lambda each: each.rank):
            if not _claim(taken, hit) or hit.has_own_check:
                continue
            payload, description = framed(hit.stream, hit.data, hit.start, hit.found), hit.found.description
            if hit.found.kind == "zlib" and (content := inflate(payload.data)):
                payload, description = payload._replace(content=content), "the content of zlib data"
            yield self._trace(source, hit.stream, payload, description, hit.chance)

    def _counted(self, file: ImageFile, samples: Samples) -> Iterator[Trace]:
        source = _Source(samples, (), partial(pixels_command, file.header.format))
        for layout in (each for each in _COUNTED_LAYOUTS if set(each.channels) <= set(channels_of(samples))):
            stream = Stream(samples, layout)
            for size in stated_sizes(stream.read(_COUNTED_WIDTH)):
                if found := counted_payload(stream, _COUNTED_WIDTH, size):
                    chance = found.chance * len(_COUNTED_LAYOUTS) * _READINGS_OF_A_LENGTH
                    yield self._trace(
                        source, stream, Payload(_COUNTED_WIDTH, found.payload, True), found.description, chance
                    )

    def _trace(self, source: _Source, stream: Stream, payload: Payload, description: str, chance: float) -> Trace:
        content = payload.content or payload.data
        content, description = base64_content(content) or _hex_content(content) or (content, description)
        named = replace(stream, layout=replace(stream.layout, channels=source.place or stream.layout.channels))
        where = named.description
        if source.place:  # its samples are one row
            where = where.replace(f", {routes.ROWS.description}", "")
        detail = f"{_AFTER_A_LENGTH * payload.counted}{description}, {where}"
        if bit := stream.offset + payload.start * stream.period:
            detail += f", from bit {bit}" if bit % 8 or stream.period != 8 else f", from byte {bit // 8}"
        draw = None if source.place else partial(stream.mask, payload.start + len(payload.data))
        return Trace(self.recovered(detail, content, source.command(stream), chance), draw)
