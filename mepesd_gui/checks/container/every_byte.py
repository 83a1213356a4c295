"""Account for every byte of the container."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from itertools import islice

from mepesd_gui.checks.container import hidden_files, leftovers
from mepesd_gui.checks.container.colour_profile import unclaimed_findings
from mepesd_gui.checks.container.ordinary import ordinary_notes
from mepesd_gui.checks.container.parts import CHECK_NAME, Part, joined_by_name, parts_of
from mepesd_gui.checks.container.slack import with_slack_explained
from mepesd_gui.checks.container.sweep import embedded_files
from mepesd_gui.checks.interface import Check
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.layout import LAID_OUT
from mepesd_gui.imaging.layout.bmp import row_padding
from mepesd_gui.imaging.layout.names import PROFILE
from mepesd_gui.imaging.layout.tiff import raw_kind
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Layout, Packing, Role, Span

_MOST_FINDINGS = 16  # of each step: enough to show what a file is
_MOST_PARTS_JUDGED = 64  # one by one; the largest first


def _may_hold_content(span: Span) -> bool:
    if span.role == Role.PICTURE:
        return span.packing == Packing.SUB_BLOCKS
    return span.role in (*hidden_files.OPEN_ROLES, Role.METADATA)


def _rank(finding: Finding) -> int:
    return list(Weight).index(finding.weight)


def _overlaps(part: Part, findings: Sequence[Finding]) -> bool:
    start, end = part.span or (0, 0)
    return any(each.span[0] < end and start < each.span[1] for each in findings if each.span)


def _uncovered(part: Part, findings: Sequence[Finding]) -> Iterator[Part]:
    """The pieces of a part that no finding explains."""
    if part.offset is None:
        yield from () if _overlaps(part, findings) else (part,)
        return
    at = 0
    for start, end in sorted(each.span for each in findings if each.span):
        if at < (stop := min(start - part.offset, len(part.content))):
            yield part.piece(at, stop)
        at = max(at, end - part.offset)
    if at < len(part.content):
        yield part.piece(at, len(part.content))


class _Inspection:
    def __init__(self, file: ImageFile, layout: Layout) -> None:
        self._file, self._header, self._layout = file, file.header, layout
        parts = list(parts_of(file.data, [each for each in layout.spans if _may_hold_content(each)]))
        if self._header.format == "TIFF" and raw_kind(file.data):  # makers' notes point to data that we cannot place
            parts = [each for each in parts if each.role not in (Role.STRAY, Role.PRIVATE)]
        self._single = sorted(parts, key=lambda each: -len(each.content))[:_MOST_PARTS_JUDGED]
        self._joined = list(joined_by_name(parts))[:_MOST_PARTS_JUDGED]
        self.findings: list[Finding] = []

    def add(self, findings: Iterator[Finding | None]) -> None:
        """Each is added at once, so that the rest of its step can pass over its bytes."""
        for finding in islice(filter(None, findings), _MOST_FINDINGS):
            self.findings.append(finding)

    def packed_files(self) -> Iterator[Finding]:
        """Before the plain sweep, which would recover some of them with their framing mixed in."""
        for part in self._joined:
            if part.offset is None and (part.role != Role.STRAY or self._header.format == "PNG"):
                found = hidden_files.files_in(part, self._header)
                yield from (each for each in found if self._file.data.find(each.payload or b"") < 0)

    def plain_files(self) -> Iterator[Finding | None]:
        """Across the whole file, since an archive's own bytes can mislead the parser about where parts end."""
        data, spans = self._file.data, self._layout.spans
        for start, end, kind in embedded_files(data, media=False):
            span = spans[bisect_right(spans, start, key=lambda each: each.start) - 1]
            name = "bytes after the image" if span.role == Role.UNDECLARED else span.name
            part = Part(name, span.role, data[start:end], (start, end), start)
            if not _overlaps(part, self.findings):
                around = span.size - (end - start) if end <= span.end else 0
                yield hidden_files.file_finding(part, kind, self._header, len(data), around)

    def other_files(self) -> Iterator[Finding]:
        enclosed = (
            sum(each.size for each in self._layout.trailer if each.role == Role.STRAY) > hidden_files.LONGEST_HEADER
        )
        for part in parts_of(self._file.data, [each for each in self._layout.spans if each.role == Role.UNDECLARED]):
            if not _overlaps(part, self.findings):
                yield hidden_files.undeclared_finding(part, self._header, self._file.data, enclosed)
        for part in self._single:
            for piece in list(_uncovered(part, self.findings)) if part.role in hidden_files.OPEN_ROLES else ():
                yield from hidden_files.files_in(piece, self._header)
        for part in (*self._joined, *self._single):
            if part.role not in (Role.STRAY, Role.PICTURE) and not _overlaps(part, self.findings):
                yield from hidden_files.base64_files_in(part, self._header)

    def leftovers(self) -> Iterator[Finding | None]:
        for part in self._single:
            for piece in list(_uncovered(part, self.findings)) if part.role == Role.STRAY else ():
                yield leftovers.judge_stray(piece, self._header)
        judges = {Role.PRIVATE: leftovers.judge_private, Role.COMMENT: leftovers.judge_comment}
        several = [each for each in self._joined if each not in self._single]
        waiting = [each for each in (*several, *self._single) if each.role in judges]
        judged = [(part, found) for part in waiting if (found := judges[part.role](part, self._header))]
        for part, found in sorted(judged, key=lambda each: _rank(each[1])):
            if not _overlaps(part, self.findings):
                yield found

    def within_the_profile(self) -> Iterator[Finding]:
        for part in self._joined:
            if part.name.startswith(PROFILE) and not _overlaps(part, self.findings):
                yield from unclaimed_findings(part)

    def within_the_picture(self) -> Iterator[Finding | None]:
        if surplus := self._file.png_rows.surplus:
            command = "zsteg -E extradata:imagedata FILE"
            coded = next((each.start, each.end) for each in self._layout.spans if each.role == Role.PICTURE)
            part = Part("bytes after the last row, once inflated", Role.STRAY, surplus, coded, None, command)
            yield next(hidden_files.files_in(part, self._header), None) or leftovers.judge_stray(part, self._header)
        if self._header.format == "BMP" and self._header.width:
            command = "zsteg -E scanline FILE"
            part = Part("the padding of the rows", Role.STRAY, row_padding(self._file.data), None, None, command)
            yield next(hidden_files.files_in(part, self._header), None) or leftovers.judge_row_padding(part)

    def ordinary(self) -> Iterator[Finding]:
        return ordinary_notes(self._file.data, self._layout, self._joined)


class EveryByte(Check):
    name = CHECK_NAME
    label = "Files, text and unexplained bytes in the container"
    version = 5

    def applies_to(self, file: ImageFile) -> bool:
        return file.header.format in LAID_OUT

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        assert file.layout
        look = _Inspection(file, file.layout)
        for step in (look.packed_files, look.plain_files, look.other_files, look.leftovers, look.within_the_picture):
            look.add(step())
        look.findings = list(with_slack_explained(look.findings, file.data, file.layout))
        look.add(look.within_the_profile())
        look.add(look.ordinary())
        yield from sorted(look.findings, key=_rank)
