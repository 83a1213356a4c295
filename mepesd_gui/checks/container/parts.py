"""The places where a container can hold something, each with its content unpacked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mepesd_gui.checks.payloads import kind_of
from mepesd_gui.checks.payloads.compression import inflate_start
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Packing, Role, Span

CHECK_NAME = "container"
_INFLATED_TEXT = 16 << 20  # bytes, from all the compressed chunks of one file
_DEFLATE_RATIO = 1032  # the most that a stream which turns out broken can have cost
_MOST_JOINED = 16  # parts that one command cuts out; more would be too long to read
_LARGEST_STORED_NOTE = 1 << 14
_DUMP = "exiftool -v5 FILE"  # lower levels leave out most of each segment
INFLATE = "zlib-flate -uncompress"


def _cut(start: int, size: int, source: str = "") -> str:
    """The command that prints some bytes of the file, or of what `source` prints."""
    tail = f"{source} | tail -c +{start + 1}" if source else f"tail -c +{start + 1} FILE"
    return f"{tail} | head -c {size}"


@dataclass(frozen=True)
class Part:
    name: str
    role: Role
    content: bytes
    span: tuple[int, int] | None  # in the file, framing included
    offset: int | None = None  # where `content` starts in the file, if it lies there as it is
    unpacked_by: str = ""  # otherwise, a command that prints it, if there is one

    @property
    def command(self) -> str:
        return self.unpacked_by if self.offset is None else _cut(self.offset, len(self.content))

    def piece(self, start: int, end: int) -> "Part":
        content = self.content[start:end]
        if self.offset is None:
            whole = len(content) == len(self.content) or not self.unpacked_by
            command = self.unpacked_by if whole else _cut(start, len(content), self.unpacked_by)
            return Part(self.name, self.role, content, self.span, None, command)
        span = (self.offset + start, self.offset + end)
        return Part(self.name, self.role, content, span, span[0])

    def through(self, decoder: str) -> str:
        """The command, with another that decodes its output."""
        return self.command and " | ".join(filter(None, (self.command, decoder)))

    def finding(self, what: str, weight: Weight, decoder: str = "", **fields: Any) -> Finding:
        """`decoder` is the command that turns this part's content into the payload."""
        where = self.name.removeprefix("bytes ") if self.name.startswith("bytes after") else f"in {self.name}"
        what, span = f"{what} {where}" if self.name else what, self.span
        if self.offset is not None:
            span = (self.offset, self.offset + len(self.content))
            what += f", at offset {self.offset:,}"
        reproduce = self.through(decoder) or _DUMP
        return Finding(CHECK_NAME, what, weight, span=span, reproduce=reproduce, **fields)

    def note(self, what: str) -> Finding:
        """With all of the content as its payload, which stays in the file if it is large and lies there as it is."""
        stays = self.offset is not None and len(self.content) > _LARGEST_STORED_NOTE
        payload = None if stays else self.content
        return self.finding(what, Weight.NOTE, payload=payload, payload_kind=kind_of(self.content))


def parts_of(data: bytes, spans: Sequence[Span]) -> Iterator[Part]:
    room = _INFLATED_TEXT
    for span in spans:
        content, offset = span.content(data), span.start + span.head if span.packing == Packing.PLAIN else None
        command = _cut(span.start + span.head, len(content)) if span.packing == Packing.ZLIB else ""
        if span.packing == Packing.ZLIB and room > 0:
            inflated = inflate_start(content, room)
            room -= len(inflated.content) if inflated else _DEFLATE_RATIO * len(content)
            if inflated:
                content, command = inflated.content, f"{command} | {INFLATE}"
        yield Part(span.name, span.role, content, (span.start, span.end), offset, command)


def joined_by_name(parts: Sequence[Part]) -> Iterator[Part]:
    """A payload too long for one segment is spread over several of one kind."""
    groups: dict[tuple[str, Role], list[Part]] = defaultdict(list)
    for part in parts:
        groups[part.name, part.role].append(part)
    for (name, role), group in groups.items():
        if len(group) == 1:
            yield group[0]
        else:
            places = [place for each in group for place in each.span or ()]
            content = b"".join(each.content for each in group)
            printable = len(group) <= _MOST_JOINED and all(each.command for each in group)
            command = f"({'; '.join(each.command for each in group)})" if printable else ""
            span = (min(places), max(places))
            yield Part(f"{name} and {len(group) - 1:,} more like it", role, content, span, None, command)
