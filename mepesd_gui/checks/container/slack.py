"""Slack: what a disk or a camera's buffer held before, left in a file whose size was rounded up to whole blocks."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import pairwise

from mepesd_gui.checks.container.parts import Part
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Layout, Role

_SECTOR, _LARGEST_BLOCK = 512, 1 << 17
_FILLER = b"\0\xff"


def _rounds_up(size: int, added: int) -> bool:
    """Whether adding so many bytes can have made `size` by filling the last block."""
    block = min(size & -size, _LARGEST_BLOCK)
    return block >= _SECTOR and added < block


def _slack_start(data: bytes, layout: Layout) -> int | None:
    """A file system clears the rest of the last sector, and whole sectors of older files follow.

    A camera leaves the rest of a block as it was, and counts its blocks from the file's start or the last picture's.
    """
    for before, span in pairwise(layout.spans):
        if span.start >= layout.image_end and span.role in (Role.STRAY, Role.PADDING):
            rest_of_sector = data[span.start : span.start + -span.start % _SECTOR]
            if len(data) % _SECTOR == 0 and not any(rest_of_sector):
                return span.start
            origins = (0, before.start) if before.role in (Role.EXTRA, Role.UNDECLARED) else (0,)
            if any(_rounds_up(len(data) - origin, len(data) - span.start) for origin in origins):
                return span.start
    return None


def _is_whole(finding: Finding, slack: bytes) -> bool:
    return bool(finding.payload) and slack.strip(_FILLER) == (finding.payload or b"").strip(_FILLER)


def with_slack_explained(findings: Sequence[Finding], data: bytes, layout: Layout) -> Iterator[Finding]:
    """Whatever was recovered from slack is kept, as a note.

    Slack does not explain a payload that starts where the picture ends, and seldom holds one file and nothing else.
    """
    start = _slack_start(data, layout) if findings else None
    within = [each for each in findings if start is not None and each.span and each.span[0] >= start]
    if start is None or not within or any(each.payload and each.span and each.span[0] == start for each in within):
        yield from findings
        return
    yield from (each for each in findings if each not in within)
    slack = Part("bytes after the image", Role.STRAY, data[start:], (start, len(data)), start)
    for each in within:
        if _is_whole(each, slack.content):
            yield replace(each, detail=f"{each.detail}, alone in what may be slack", weight=Weight.UNEXPLAINED)
            return
        if each.payload:
            yield replace(each, detail=f"{each.detail}, within slack", weight=Weight.NOTE)
    yield slack.note(f"{len(slack.content):,} bytes of slack from a disk or a camera's buffer")
