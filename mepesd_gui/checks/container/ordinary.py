"""Name what ordinary software embeds beside a picture. A hider may imitate it, so each note has its payload."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby

from mepesd_gui.checks.container.parts import Part, parts_of
from mepesd_gui.imaging.layout.names import OWN_RECORDS, PARTS_OF_THE_PICTURE, XMP
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.layout import Layout, Role, Span

_PROJECT = "an editor's project data"
_FEWEST_BYTES = 256  # a maker's time stamp and its index take less


def _label(span: Span) -> str:
    """Empty for all that only helps to show the picture."""
    if span.role == Role.PROJECT:
        return _PROJECT
    return span.name if span.role == Role.EXTRA and span.name not in (*PARTS_OF_THE_PICTURE, XMP) else ""


def _runs(spans: Sequence[Span], data: bytes) -> Iterator[Span]:
    """Neighbouring records of one kind make one run, and each picture its own."""
    for label, group in groupby(spans, _label):
        run = list(group) if label else []
        if len(run) > 1 and not data.startswith(b"\xff\xd8", run[0].start):
            run = [Span(run[0].start, run[-1].end, label, run[0].role)]
        yield from (replace(each, name=label) for each in run if each.size >= _FEWEST_BYTES)


def ordinary_notes(data: bytes, layout: Layout, joined: Sequence[Part]) -> Iterator[Finding]:
    for part in (
        *(each for each in joined if each.name.startswith(OWN_RECORDS)),
        *parts_of(data, list(_runs(layout.spans, data))),
    ):
        if part.content:
            yield replace(part, name="").note(part.name)
