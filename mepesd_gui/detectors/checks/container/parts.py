"""The places where a container can hold something, each with its content unpacked."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from mepesd_gui.detectors.checks.payloads.compression import inflate_start
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Packing, Role, Span

CHECK_NAME = "container"
_INFLATED_TEXT = 16 << 20  # bytes, from all the compressed chunks of one file
_DEFLATE_RATIO = 1032  # the most that a stream which turns out broken can have cost
_SHOWN_BY = "exiftool -v3 FILE"


@dataclass(frozen=True)
class Part:
    name: str
    role: Role
    content: bytes
    span: tuple[int, int] | None  # in the file, framing included
    offset: int | None = None  # where `content` starts in the file, if it lies there as it is
    shown_by: str = _SHOWN_BY  # otherwise

    def piece(self, start: int, end: int) -> "Part":
        if self.offset is None:
            return Part(self.name, self.role, self.content[start:end], self.span, None, self.shown_by)
        span = (self.offset + start, self.offset + end)
        return Part(self.name, self.role, self.content[start:end], span, span[0])

    def finding(self, what: str, weight: Weight, decoder: str = "", **fields: Any) -> Finding:
        """`decoder` is the command that turns this part's content into the payload."""
        where = self.name.removeprefix("bytes ") if self.name.startswith("bytes after") else f"in {self.name}"
        span, reproduce = self.span, self.shown_by
        if self.offset is not None:
            span = (self.offset, self.offset + len(self.content))
            where += f", at offset {self.offset:,}"
            reproduce = f"tail -c +{self.offset + 1} FILE | head -c {len(self.content)}"
            reproduce += f" | {decoder}" if decoder else ""
        return Finding(CHECK_NAME, f"{what} {where}", weight, span=span, reproduce=reproduce, **fields)


def parts_of(data: bytes, spans: Sequence[Span]) -> Iterator[Part]:
    room = _INFLATED_TEXT
    for span in spans:
        content, offset = span.content(data), span.start + span.head if span.packing == Packing.PLAIN else None
        if span.packing == Packing.ZLIB and room > 0:
            inflated = inflate_start(content, room)
            room -= len(inflated.content) if inflated else _DEFLATE_RATIO * len(content)
            content = inflated.content if inflated else content
        yield Part(span.name, span.role, content, (span.start, span.end), offset)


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
            yield Part(f"{name} and {len(group) - 1:,} more like it", role, content, (min(places), max(places)))
