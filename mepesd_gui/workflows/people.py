"""Put right who holds which files. Each change is logged, and withdraws the verdicts that it makes stale."""

from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import contextmanager
from fnmatch import fnmatchcase
from pathlib import Path

from mepesd_gui.case.file import open_case, work_on_case
from mepesd_gui.case.store import Case
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import EvidenceFile, User, composed, person_name, printable
from mepesd_gui.records.importing import PastImport
from mepesd_gui.report.words import counted

_LOGGED_PATHS = 200  # a hash list can exclude thousands, and their records keep the reason


@contextmanager
def _changing(case_path: Path) -> Iterator[Case]:
    """Never while an import or an analysis runs, which would store results for the people as they were."""
    with work_on_case(case_path) as case, case.transaction():
        yield case


def log_and_withdraw(case: Case, action: str, text: str, files: Sequence[EvidenceFile] = ()) -> str:
    """People are judged against each other and share one false-alarm budget, so only confirmed files stand."""
    paths = [file.path for file in files[:_LOGGED_PATHS]] + ["…"] * (len(files) > _LOGGED_PATHS)
    case.log(action, f"{text} Files: {', '.join(paths)}" if files else text)
    case.results.withdraw_verdicts()
    if case.detail("outcome") is None:
        return text
    case.set_detail("outcome", None)
    case.log("verdicts withdrawn", action)
    return f"{text} The verdicts are withdrawn. Analyse the case again; measurements and confirmed files are kept."


def _find(case: Case, name: str) -> User | None:
    name = printable(name)
    alike = [user for user in case.users() if composed(user.name) == composed(name)]
    return min(alike, key=lambda user: user.name != name, default=None)


def _person(case: Case, name: str) -> User:
    if (user := _find(case, name)) is None:
        raise MepesdError(f"Nobody in this case is called {printable(name)}.")
    return user


def _free(case: Case, name: str, own: User | None = None) -> str:
    if _find(case, name := person_name(name)) not in (None, own):
        raise MepesdError(f"The name {name} already exists in this case. Choose another, or merge the two people.")
    return name


def _chosen(case: Case, file_ids: Collection[int]) -> list[EvidenceFile]:
    wanted = set(file_ids)
    if not wanted or len(files := [file for file in case.files() if file.id in wanted]) < len(wanted):
        raise MepesdError("Choose one or more files that are in the case.")
    return files


def _matcher(pattern: str) -> Callable[[str], bool]:
    pattern = composed(printable(pattern))
    folder = pattern.replace("\\", "/").rstrip("/") + "/"
    return lambda path: path == pattern or f"{path}/".startswith(folder) or fnmatchcase(path, pattern)


def select_files(case_path: Path, person: str | None, patterns: Sequence[str] = ()) -> list[int]:
    """The ids of a person's files, or anybody's. A pattern is a shown path, a folder above it, or has wildcards."""
    with open_case(case_path) as case, case.snapshot():
        files = list(case.files(None if person is None else _person(case, person).id))
    chosen = set() if patterns else {file.id for file in files}
    for pattern in patterns:
        matches = _matcher(pattern)
        if not (found := {file.id for file in files if matches(composed(file.path))}):
            whose = f" of {printable(person)}" if person else ""
            raise MepesdError(f"No file{whose} has the path {printable(pattern)}. `mepesd files` prints the paths.")
        chosen |= found
    return sorted(chosen)


def people(case_path: Path) -> list[tuple[User, int, int]]:
    """Each person, the number of their files, and how many of those are excluded."""
    with open_case(case_path) as case, case.snapshot():
        counts = case.holdings.counts()
        return [(user, *counts.get(user.id, (0, 0))) for user in case.users()]


def rename(case_path: Path, name: str, new_name: str) -> str:
    """The verdicts stand, since no file changes hands."""
    with _changing(case_path) as case:
        user = _person(case, name)
        case.holdings.rename(user.id, new_name := _free(case, new_name, user))
        case.log("person renamed", text := f"Renamed {user.name} to {new_name}.")
        return text


def merge(case_path: Path, names: Sequence[str], into: str) -> str:
    """`into` takes over the others' files, tags and notes."""
    with _changing(case_path) as case:
        kept = _person(case, into)
        others = [user for user in dict.fromkeys(_person(case, name) for name in names) if user != kept]
        if not others:
            raise MepesdError(f"Name somebody other than {kept.name} to merge.")
        for user in others:
            case.holdings.merge(user.id, kept.id)
        tags = dict.fromkeys(tag.strip() for user in (kept, *others) for tag in user.tags.split(","))
        notes = [kept.notes, *(f"{user.name}: {user.notes}" for user in others if user.notes)]
        case.annotate(kept.id, ", ".join(filter(None, tags)), "\n\n".join(filter(None, notes)))
        text = f"Merged {', '.join(user.name for user in others)} into {kept.name}."
        return log_and_withdraw(case, "people merged", text)


def split(case_path: Path, file_ids: Collection[int], name: str, join: bool = False) -> str:
    """Give files to a new person, or with `join` to one who exists."""
    with _changing(case_path) as case:
        files, name = _chosen(case, file_ids), _person(case, name).name if join else _free(case, name)
        if stray := next((file for file in files if file.user_id is None), None):
            raise MepesdError(f"{stray.path} belongs to nobody. Undo its import, and name its owner when importing.")
        owners = {file.user_id for file in files}
        before = ", ".join(user.name for user in case.users() if user.id in owners)
        case.holdings.give(file_ids, case.holdings.user_for(name))
        text = f"Moved {counted(len(files), 'file')} from {before} to {name}."
        return log_and_withdraw(case, "person split", text, files)


def exclude(case_path: Path, file_ids: Collection[int], reason: str) -> str:
    """The files stay listed and verified, but are neither examined nor judged."""
    if not (reason := printable(reason).strip()):
        raise MepesdError("Give a reason for leaving the files out. It is printed in the report.")
    with _changing(case_path) as case:
        files = _chosen(case, file_ids)
        case.holdings.exclude(file_ids, reason)
        return log_and_withdraw(case, "files excluded", f"Excluded {counted(len(files), 'file')}: {reason}.", files)


def include(case_path: Path, file_ids: Collection[int]) -> str:
    with _changing(case_path) as case:
        if not (files := [file for file in _chosen(case, file_ids) if file.excluded is not None]):
            return "None of these files was excluded."
        case.holdings.exclude(file_ids, None)
        return log_and_withdraw(case, "files included", f"Took {counted(len(files), 'file')} in again.", files)


def imports(case_path: Path) -> list[PastImport]:
    with open_case(case_path) as case, case.snapshot():
        return case.holdings.imports()


def undo_import(case_path: Path, number: int | None = None) -> str:
    """By default the last one. The evidence itself is not touched."""
    with _changing(case_path) as case:
        past = [each for each in case.holdings.imports() if number in (None, each.number)]
        if not past:
            raise MepesdError(f"This case has no import{'' if number is None else f' {number}'} to undo.")
        case.holdings.undo_import(past[-1].number)
        text = (
            f"Undid import {past[-1].number} of {past[-1].evidence}, which removed {counted(past[-1].files, 'file')}."
        )
        if past[-1].files:
            return log_and_withdraw(case, "import undone", text)
        case.log("import undone", text)
        return text
