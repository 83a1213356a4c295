"""Decide where a payload starts and ends in its stream: by a length, by marks, or by what follows it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from mepesd_gui.checks.payloads import Recognised
from mepesd_gui.checks.payloads.text import leading_wide_text
from mepesd_gui.checks.pixels.streams import Stream

LENT_BY_NOISE = 8  # readable bytes that noise may add to either end of a text
_LENGTH_WIDTHS = (8, 4, 3, 2, 1)
_BYTE_ORDERS: tuple[Literal["big"], Literal["little"]] = ("big", "little")
_DECIMAL_LENGTH = re.compile(rb"(\d{1,10})[:|;, #]")
_MOBISTEGO = re.compile(rb"@!#(.+?)#!@", re.DOTALL)
_FILLER, _LONGEST_CYCLE = 384, 128  # bytes
_FLAT_CYCLES, _FLAT_RUN = (1, 2, 3, 4, 7, 9), 4  # bytes
_FLAT_END = 32  # equal bytes that end a text are a flat area which happens to be readable
_WIDE_PERIODS = (16, 32)


class Payload(NamedTuple):
    start: int  # in bytes of its stream
    data: bytes
    counted: bool = False  # its length stands in front
    content: bytes | None = None  # what it decodes to


def stated_sizes(field: bytes, units: Sequence[int] = (1, 8)) -> Iterator[int]:
    """What a field may say, in bytes, if it counts so many units to a byte."""
    if any(each < ord(" ") or each > ord("~") for each in field):  # letters are part of the text
        for value in (int.from_bytes(field, order) for order in _BYTE_ORDERS):
            yield from (value // each for each in units if value % each == 0)


def _lengths(stream: Stream, data: bytes, start: int, is_text: bool) -> Iterator[tuple[int, int]]:
    """Starts and sizes: from just before the payload, or else from the first bits of a longer header."""
    units = (1, 8, 8 // stream.layout.depth) if stream.layout.depth in (2, 4) else (1, 8)
    firsts = range(start, start + 1 + LENT_BY_NOISE * is_text)
    for first in firsts:
        if is_text and (decimal := _DECIMAL_LENGTH.match(data, first)):
            yield decimal.end(), int(decimal[1])
        for width in (each for each in _LENGTH_WIDTHS if each <= first):
            yield from ((first, size) for size in stated_sizes(data[first - width : first], units))
    opening = replace(stream, skip=0, offset=0, period=8).read(max(_LENGTH_WIDTHS))
    for width in (each for each in _LENGTH_WIDTHS[:-1] if 8 * each <= stream.bit_of(start)):
        yield from ((start, size) for size in stated_sizes(opening[:width], units))


def length_without_patterns(text: bytes) -> int:
    """Without the bytes that repeat a short pattern: flat areas may be readable too."""
    codes, repeats = np.frombuffer(text, np.uint8), np.zeros(len(text), bool)
    for cycle in (each for each in _FLAT_CYCLES if len(text) >= each + _FLAT_RUN):
        runs = np.convolve(codes[cycle:] == codes[:-cycle], np.ones(_FLAT_RUN, np.uint8), "valid") == _FLAT_RUN
        repeats |= np.convolve(runs, np.ones(cycle + _FLAT_RUN, bool))
    return len(text) - int(repeats.sum())


def _before_filler(stream: Stream, start: int, end: int) -> int:
    """Where the text ends, if a flat area or a filler follows whose half bytes repeat, as Invoke-PSImage's do."""
    first = max(start + LENT_BY_NOISE, end - LENT_BY_NOISE)
    data, lent = np.frombuffer(stream.read(end + _FILLER), np.uint8)[first:], end - first
    if lent <= 0 or len(data) < lent + _FILLER:
        return end
    repeated = np.ones(lent, bool)
    for half in (data >> 4, data & 15):
        cycles = (each for each in range(1, _LONGEST_CYCLE + 1) if (half[lent:-each] == half[lent + each :]).all())
        if not (cycle := next(cycles, 0)):
            return end
        repeated &= half[:lent] == half[cycle : cycle + lent]
    return end - int(repeated[::-1].cumprod().sum())


def _wide_text(stream: Stream, start: int) -> Payload | None:
    """Text whose characters fill the 16 or 32 bits that they take. It is given in UTF-8, unless it has its own mark."""
    size, readings = stream.period // 8, []
    for order, before in (("le", 0), ("be", size - 1)):
        if (bit := stream.bit_of(start) - 8 * before) < 0:
            continue
        whole, first = stream.reaching(bit, 8)
        encoding, length = f"utf-{stream.period}-{order}", 4096
        while True:
            data = whole.read(first + length)
            text = leading_wide_text(data[first:], encoding)
            if len(stored := text.encode(encoding)) < length // 2:
                break
            length *= 16
        mark = "\ufeff".encode(encoding)
        marked = data[:first].endswith(mark)
        natural = stream.layout.reverse == (order == "le")  # a number's bytes run as its bits do
        readings.append((marked, len(text), natural, len(stored), mark + stored if marked else text.encode()))
    _, characters, _, stored_size, content = max(readings)
    if characters <= LENT_BY_NOISE:
        return None
    return Payload(start, stream.read(start + stored_size // size)[start:], content=content)


def framed(stream: Stream, data: bytes, start: int, found: Recognised) -> Payload:
    """`found` was recognised in `data` at `start`. A length counts only if it agrees with where that ends."""
    end = start + found.length
    if found.is_text:
        if stream.period in _WIDE_PERIODS and (wide := _wide_text(stream, start)):
            return wide
        if (marks := _MOBISTEGO.search(data, start, end)) and marks.start() <= start + LENT_BY_NOISE:
            return Payload(marks.start(1), marks[1])
    for begin, size in _lengths(stream, data, start, found.is_text):
        if size <= LENT_BY_NOISE or begin + size > len(data):
            continue
        # What follows may be readable too if it is a flat area; a file may be padded or have no end of its own.
        if (
            begin + size <= end and len(set(data[begin + size : end])) <= LENT_BY_NOISE
            if found.is_text
            else end in (begin + size, len(data))
        ):
            return Payload(begin, data[begin : begin + size], True)
    if found.kind != "txt":
        return Payload(start, data[start:end])
    text = data[start : _before_filler(stream, start, end)]
    varied = text.rstrip(text[-1:])
    return Payload(start, varied if len(text) - len(varied) >= _FLAT_END else text)
