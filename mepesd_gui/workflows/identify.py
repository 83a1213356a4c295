"""Hash a file and tell what it is: at import, and again for the skipped files when the program has changed."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from mepesd_gui.case.store import Case
from mepesd_gui.evidence.containers.interface import Sample, own_name
from mepesd_gui.evidence.containers.registry import kind_of
from mepesd_gui.evidence.reader_process import LOST
from mepesd_gui.evidence.reading import digest_place, for_each, read_start
from mepesd_gui.imaging.signatures import claimed_format
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import Contents, EvidenceFile, Header, Place
from mepesd_gui.records.importing import LISTED_APART, PlannedFile, PlannedPerson
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.release import program_version
from mepesd_gui.report.tables import visible
from mepesd_gui.report.words import counted

NEVER_OPENED = "an earlier release did not open it; import the evidence again"

_CONTAINER_REASONS = {Contents.OPENED: LISTED_APART, Contents.NO_IMAGES: "holds no images"}
_TRIED_BY = "skipped files tried by"  # a detail of the case
_SOMEBODY = PlannedPerson("its holder", "")
_MOST_NAMED = 5


@dataclass(frozen=True)
class Identified:
    file: PlannedFile
    size: int
    sha256: str | None
    header: Header
    contents: Contents


def _unread(file: PlannedFile, reason: str) -> Identified:
    return Identified(file, 0, None, Header(skip_reason=reason), file.contents)


def _identify(file: PlannedFile) -> Identified:
    from mepesd_gui.imaging.header import read_header  # the window starts without the decoders

    if file.problem:
        return _unread(file, file.problem)
    try:
        digest = digest_place(file.place)
        header = read_header(digest.data)
    except EvidenceUnavailable as error:
        return _unread(file, file.left_out if file.contents is Contents.UNOPENED and file.left_out else str(error))
    except MemoryError:
        return _unread(file, "not enough memory for this file; import it again")
    if file.contents:
        header = Header(skip_reason=_CONTAINER_REASONS.get(file.contents) or file.left_out)
    elif file.person is None and header.skip_reason is None:
        header = replace(header, skip_reason=file.left_out or "belongs to no person")
    return Identified(file, digest.size, digest.sha256, header, file.contents)


def identify_all(files: Sequence[PlannedFile]) -> Iterator[Identified]:
    """A file that several people hold is read once."""
    groups = [list(same) for _, same in groupby(files, lambda file: (file.place, file.person is None, file.problem))]
    results = for_each(_identify, (same[0] for same in groups), lambda file: _unread(file, LOST))
    return (replace(found, file=file) for same, found in zip(groups, results, strict=True) for file in same)


def _name(place: Place) -> str:
    return own_name(place.steps[-1][1]) if place.member else place.file.name


def _seen_afresh(file: EvidenceFile) -> tuple[Header, Contents] | None:
    """None if nothing new can be said of it."""
    start = read_start(file.place)
    if not claimed_format(start):
        is_container = start and kind_of(Sample(_name(file.place), start, file.size))
        return (Header(skip_reason=NEVER_OPENED), Contents.UNOPENED) if is_container else None
    [found] = identify_all([PlannedFile(file.place, file.path, _SOMEBODY)])
    return (found.header, Contents.PLAIN) if found.sha256 == file.sha256 else None


def retry_skipped(case: Case, monitor: Monitor) -> None:
    """Another release may read what this one skipped. Call outside a transaction."""
    if case.detail(_TRIED_BY) == program_version():
        return
    files = list(case.skipped_plain_files())
    seen = ((file, _seen_afresh(file)) for file in (monitor.each("Trying skipped files again", files) if files else ()))
    changed = [(file, *found) for file, found in seen if found and found[0].skip_reason != file.not_analysed]
    with case.transaction():
        for file, header, contents in changed:
            case.describe_again(file.id, header, contents)
        if changed:
            case.log("skipped files tried again", f"{counted(len(changed), 'file')} of {len(files):,} read differently")
        case.set_detail(_TRIED_BY, program_version())


def first_few(named: Sequence[str], in_full: str) -> str:
    more = f"; and {len(named) - _MOST_NAMED:,} more, which {in_full} names" if len(named) > _MOST_NAMED else ""
    return visible("; ".join(named[:_MOST_NAMED]) + more)


def name_unavailable(case: Case, hashes: set[str]) -> str:
    """Enters in the log each file that an analysis could not read, and returns a warning that names the first few."""
    lost = [file for sha256 in sorted(hashes) for file in case.copies(sha256)]
    named = sorted(f"{file.path} ({file.not_analysed or 'unavailable'})" for file in lost)
    with case.transaction():
        case.log("files unavailable", "; ".join(named))
    return (
        f"{counted(len(named), 'file')} {'is' if len(named) == 1 else 'are'} missing, unreadable or changed, and left "
        f"out: {first_few(named, 'the audit log')}. Restore or relink the evidence, and analyse again."
    )
