"""Run the exact checks on one file, and those of samples on each of its pages or frames."""

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.registry import CHECKS, FRAME_CHECKS
from mepesd_gui.imaging.frames import later_frames
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance import writers
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.findings import CheckPass, CheckResults, Finding, Weight

_HEADER = 8  # bytes: the end of a tool's header may read as the start of its text
_CERTAIN = 1e-9  # smaller chances decide a file's status alike
_MOST_FROM_FRAMES = 64 << 20  # bytes of payloads
_FRAMES = "frames"  # in place of a check's name, on the note that some were not read


def _repeats(finding: Finding, earlier: Finding) -> bool:
    """Whether another check has recovered all of this payload, as readably and on grounds as good."""
    if not finding.payload or not earlier.payload or finding.check == earlier.check:
        return False
    with_header = finding.payload.endswith(earlier.payload) and len(finding.payload) - len(earlier.payload) <= _HEADER
    same_text = finding.payload_kind == earlier.payload_kind == "txt" and (
        with_header or finding.payload in earlier.payload
    )
    as_weighty = earlier.weight in (Weight.TRACE, finding.weight) and earlier.chance <= max(finding.chance, _CERTAIN)
    return as_weighty and (same_text or finding.payload == earlier.payload)


def _explains(earlier: Finding, finding: Finding) -> bool:
    """Whether another check has read the bytes that this finding can say nothing about."""
    if finding.weight != Weight.UNEXPLAINED or finding.payload or not (finding.span and earlier.span):
        return False
    within = earlier.span[0] <= finding.span[0] and finding.span[1] <= earlier.span[1]
    return within and earlier.check != finding.check and bool(earlier.payload) and earlier.weight != Weight.NOTE


class _Pass:
    """What the checks of one speed have made of one file so far."""

    def __init__(self, slow: bool, passphrases: Sequence[str], names: Collection[str] = CHECKS) -> None:
        self._slow, self._passphrases, self._names = slow, tuple(dict.fromkeys(("", *passphrases))), names
        self.findings: list[Finding] = []
        self.finished: dict[str, bool] = {}  # by check

    def run(self, checks: Iterable[Check], file: ImageFile) -> list[Finding]:
        findings: list[Finding] = []
        for check in (each for each in checks if each.slow == self._slow):
            try:
                for finding in check.find(file, self._passphrases):  # one at a time, so that a failure loses none
                    if not any(_repeats(finding, each) or _explains(each, finding) for each in findings):
                        findings.append(finding)
                self.finished.setdefault(check.name, True)
            except MemoryError:
                raise
            except Exception:  # one strange file must not stop a case, nor one check hide what the others find
                self.finished[check.name] = False
        return findings

    def run_on_frames(self, file: ImageFile) -> bool:
        """Whether all could be read. What several frames hold alike is listed once."""
        checks = [each for each in FRAME_CHECKS if each.slow == self._slow and each.name in self._names]
        seen = {(each.check, each.payload or each.detail) for each in self.findings}
        found, frames, room, gap = [], 1, _MOST_FROM_FRAMES, ""
        try:
            for frame in later_frames(file) if checks else ():
                frames += 1
                for each in self.run([check for check in checks if check.applies_to(frame)], frame):
                    if (key := (each.check, each.payload or each.detail)) not in seen:
                        seen.add(key)
                        room -= len(each.payload or b"")
                        detail, command = f"{frame.label}: {each.detail}", frame.command(each.reproduce)
                        found.append(replace(each, detail=detail, span=None, reproduce=command))
                if room < 0:
                    raise UnusableImage(f"its payloads up to {frame.label} fill {_MOST_FROM_FRAMES >> 20} MiB")
        except UnusableImage as error:
            gap = f"the file was read only in part ({error})"
        self.findings += [replace(each, chance=min(1.0, each.chance * frames)) for each in found]
        if gap:
            self.findings.append(Finding(_FRAMES, gap, Weight.NOTE))
        return not gap


def run_checks(file: ImageFile, passphrases: Sequence[str] = (), slow: bool = False) -> CheckResults:
    """Run the quick checks that apply, or with `slow` the slow ones. The empty passphrase is always tried."""
    applying, made = [check for check in CHECKS.values() if check.applies_to(file)], _Pass(slow, passphrases)
    made.findings += made.run(applying, file)
    partial = not made.run_on_frames(file) or file.damaged or not file.header.width
    ran, failed = (tuple(name for name, done in made.finished.items() if done == wanted) for wanted in (True, False))
    searchable, provenance = (
        tuple(each.name for each in applying if each.slow),
        None if slow else writers.provenance_of(file),
    )
    return CheckResults(tuple(made.findings), ran, failed, searchable, partial, provenance)


def run_keyed(file: ImageFile, names: Collection[str], passphrases: Sequence[str]) -> list[Finding]:
    """Run only the named quick checks, to try more passphrases."""
    made = _Pass(False, passphrases, names)
    made.findings += made.run([each for name, each in CHECKS.items() if name in names and each.applies_to(file)], file)
    made.run_on_frames(file)
    return made.findings


def check_pass(slow: bool, passphrases: Sequence[str]) -> CheckPass:
    """The quick pass also notes which slow checks apply and what wrote the file, so it depends on those too."""
    suite = [(name, check.version) for name, check in CHECKS.items() if check.slow or not slow]
    suite += [] if slow else [("provenance", writers.VERSION)]
    return CheckPass(slow, f"{stable_number(suite):x}", f"{stable_number(*passphrases):x}" if passphrases else "")
