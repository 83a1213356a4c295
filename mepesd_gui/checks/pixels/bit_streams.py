"""Text or a whole file in any simple stream of an image's bits, from a tool that we do not know by name."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Literal, NamedTuple

import numpy as np

from mepesd_gui.checks.payloads import Recognised, inflate, recognise
from mepesd_gui.checks.payloads.file_types import may_start_file
from mepesd_gui.checks.pixels import generator_prompt, routes, steggy
from mepesd_gui.checks.pixels.commands import file_bytes_command, palette_command, pixels_command
from mepesd_gui.checks.pixels.counted import counted_payload
from mepesd_gui.checks.pixels.likeness import chance_as_picture
from mepesd_gui.checks.pixels.routes import Route
from mepesd_gui.checks.pixels.sample_check import LARGEST_CHANCE, SampleCheck, Trace, base64_content
from mepesd_gui.checks.pixels.stream_search import Candidate, stream_starts, text_anywhere
from mepesd_gui.checks.pixels.streams import Layout, Stream, bmp_bytes, channels_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array

_LOOKS = (512, 65536)  # bytes read, before all of the stream
_LONGEST_CHARACTER = 4
_MOST_CANDIDATES = 64  # from one source; an innocent file has a handful
_MOST_WHOLE_READS = 5  # from one source, so that an image full of text cannot stall the check
_LENGTH_WIDTHS = (8, 4, 3, 2, 1)
_BYTE_ORDERS: tuple[Literal["big"], Literal["little"]] = ("big", "little")
_DECIMAL_LENGTH = re.compile(rb"(\d{1,10})[:|;, #]")
_NAMED_HEADER = re.compile(rb"stegv3|.{16}gAAAAA|OPENSTEGO[\x01\x02]", re.DOTALL)  # their own checks read these
_LENT_BY_NOISE = 8  # readable bytes that noise may add to either end of a text
_LARGEST_OVERLAP = 0.5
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
_READINGS_OF_A_LENGTH = 4  # either byte order, in bytes or in bits


class _Source(NamedTuple):
    samples: Samples
    candidates: Iterator[Candidate]
    command: Callable[[Stream], str]
    place: str = ""  # its words, where its samples are not the image's pixels
    usual: Route = routes.ROWS  # the order in which the file stores them


class _Payload(NamedTuple):
    start: int
    data: bytes
    counted: bool  # its length stands in front
    content: bytes | None = None  # what it inflates to


class _Hit(NamedTuple):
    stream: Stream
    payload: _Payload
    found: Recognised
    chance: float

    def rank(self, usual: Route) -> tuple[bool, bool, bool, float]:
        """Files first, then what starts with its stream, in the usual order."""
        late = not self.payload.counted and self.payload.start > _LENT_BY_NOISE
        return self.found.is_text, late, not self.payload.counted and self.stream.route is not usual, self.chance


def _stated_sizes(data: bytes, start: int, widths: Sequence[int] = _LENGTH_WIDTHS) -> Iterator[int]:
    """What the bytes before `start` may say, as a count of bytes or of bits."""
    for width in widths:
        field = data[start - width : start] if width <= start else b""
        if any(each < ord(" ") or each > ord("~") for each in field):  # letters are part of the text
            for order in _BYTE_ORDERS:
                value = int.from_bytes(field, order)
                yield from (value, value // 8) if value % 8 == 0 else (value,)


def _framed(data: bytes, start: int, found: Recognised) -> _Payload:
    """Cut the payload by a length in front of it, if one agrees with where it was seen to end."""
    end = start + found.length
    is_text = found.is_text
    for first in range(start, start + 1 + _LENT_BY_NOISE * is_text):
        decimal = _DECIMAL_LENGTH.match(data, first) if is_text else None
        stated = [(decimal.end(), int(decimal[1]))] if decimal else []
        for begin, size in stated + [(first, size) for size in _stated_sizes(data, first)]:
            # What follows may be readable too if it is a flat area; a file may be padded or have no end of its own.
            rest = data[begin + size : end]
            if (
                size > _LENT_BY_NOISE
                and begin + size <= len(data)
                and (
                    (begin + size <= end and len(set(rest)) <= _LENT_BY_NOISE)
                    if is_text
                    else begin + size == end or end == len(data)
                )
            ):
                return _Payload(begin, data[begin : begin + size], True)
    return _Payload(start, data[start:end], False)


def _sources(file: ImageFile, samples: Samples) -> Iterator[_Source]:
    stored = bmp_bytes(file)
    candidates, command = (
        chain(stream_starts(samples), () if steggy.stored_payload(samples) else text_anywhere(samples)),
        partial(pixels_command, file.header.format),
    )
    yield _Source(samples, candidates, command, usual=routes.ROWS_UPWARDS if stored else routes.ROWS)
    if samples.palette is not None:
        colours = Samples(samples.palette[None], "RGB")
        yield _Source(colours, stream_starts(colours, (routes.ROWS,)), palette_command, "the palette's colours")
    if stored and stored.values.size >= samples.values.size + len(samples.values):  # a byte more in each row
        command = partial(file_bytes_command, len(file.data) - stored.values.size)
        yield _Source(stored, stream_starts(stored, (routes.ROWS,)), command, "the stored pixel bytes")


def _claim(taken: Array, stream: Stream, payload: _Payload) -> bool:
    """Mark the bits that a payload takes in [pixel, channel], unless most of them are marked already."""
    layout = stream.layout
    channels, depths = np.array(layout.fields(channels_of(stream.samples))).T
    bits = ((1 << depths) - 1 << layout.shift).astype(np.uint8)
    positions = stream.positions(payload.start + len(payload.data))[8 * payload.start // layout.bits :, None]
    if np.bitwise_count(taken[positions, channels] & bits).sum() > _LARGEST_OVERLAP * len(positions) * layout.bits:
        return False
    taken[positions, channels] |= bits
    return True


def _read(stream: Stream, start: int, may_read_all: bool) -> tuple[bytes, Recognised | None]:
    """As much of a stream as shows where its payload ends."""
    for size in (*_LOOKS, stream.capacity) if may_read_all else _LOOKS:
        data = stream.read(start + size)
        found = recognise(data[start:])
        goes_on = found and found.length >= size - _LONGEST_CHARACTER
        if not goes_on and not may_start_file(data[start:]):
            break
    return data, found


class BitStreams(SampleCheck):
    name = "bit-streams"
    label = "Text or a file in the low bits"
    version = 4

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        traces = chain(*(self._readable(each) for each in _sources(file, samples)), self._counted(file, samples))
        payloads: list[bytes] = []
        for trace in sorted(traces, key=lambda each: -(each.finding.payload_bytes or 0)):
            payload = trace.finding.payload or b""
            certain = payload[: max(_LENT_BY_NOISE, len(payload) - _LENT_BY_NOISE)]
            if trace.finding.chance <= LARGEST_CHANCE and not any(certain in each for each in payloads):
                payloads.append(payload)
                yield trace

    def _readable(self, source: _Source) -> Iterator[Trace]:
        whole_reads, hits = 0, []
        for stream, start, places in islice(source.candidates, _MOST_CANDIDATES):
            data, found = _read(stream, start, whole_reads < _MOST_WHOLE_READS)
            whole_reads += len(data) > start + _LOOKS[-1]
            if _NAMED_HEADER.match(data) or (stream.route is routes.COLUMNS and generator_prompt.HEADER.match(data)):
                continue
            if found and (chance := places * chance_as_picture(stream, start, found)) <= LARGEST_CHANCE:
                hits.append(_Hit(stream, _framed(data, start, found), found, chance))
        # Text read backwards or in part is text too, so of readings that share bits only the likeliest stays.
        hits.sort(key=lambda each: each.rank(source.usual))
        taken = np.zeros((source.samples.values[..., 0].size, len(channels_of(source.samples))), np.uint8)
        for stream, payload, found, chance in hits:
            if len(hits) == 1 or _claim(taken, stream, payload):
                content = inflate(payload.data) if found.kind == "zlib" else None
                if content:
                    payload, found = (
                        payload._replace(content=content),
                        replace(found, description="the content of zlib data"),
                    )
                yield self._trace(source, stream, payload, found.description, chance)

    def _counted(self, file: ImageFile, samples: Samples) -> Iterator[Trace]:
        source = _Source(samples, iter(()), partial(pixels_command, file.header.format))
        for layout in (each for each in _COUNTED_LAYOUTS if set(each.channels) <= set(channels_of(samples))):
            stream = Stream(samples, layout)
            for size in _stated_sizes(stream.read(_COUNTED_WIDTH), _COUNTED_WIDTH, (_COUNTED_WIDTH,)):
                if found := counted_payload(stream, _COUNTED_WIDTH, size):
                    chance = found.chance * len(_COUNTED_LAYOUTS) * _READINGS_OF_A_LENGTH
                    yield self._trace(
                        source, stream, _Payload(_COUNTED_WIDTH, found.payload, True), found.description, chance
                    )

    def _trace(self, source: _Source, stream: Stream, payload: _Payload, description: str, chance: float) -> Trace:
        content, description = base64_content(payload.data) or (payload.content or payload.data, description)
        where = (
            f"in {replace(stream.layout, channels=source.place).description}" if source.place else stream.description
        )
        detail = f"{'a length, then ' * payload.counted}{description}, {where}"
        detail += f", from byte {payload.start}" if payload.start else ""
        draw = None if source.place else partial(stream.mask, payload.start + len(payload.data))
        return Trace(self.recovered(detail, content, source.command(stream), chance), draw)
