"""Run the exact checks on one file."""

from collections.abc import Sequence

from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance import writers
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.findings import CheckPass, CheckResults, Finding, Weight

_HEADER = 8  # bytes: the end of a tool's header may read as the start of its text
_CERTAIN = 1e-9  # smaller chances decide a file's status alike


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


def run_checks(file: ImageFile, passphrases: Sequence[str] = (), slow: bool = False) -> CheckResults:
    """Run the quick checks that apply, or with `slow` the slow ones. The empty passphrase is always tried."""
    tried = tuple(dict.fromkeys(("", *passphrases)))
    applying = [check for check in CHECKS.values() if check.applies_to(file)]
    findings: list[Finding] = []
    ran, failed = [], []
    for check in (each for each in applying if each.slow == slow):
        try:
            for finding in check.find(file, tried):  # one at a time, so that a later failure loses none
                if not any(_repeats(finding, each) for each in findings):
                    findings.append(finding)
            ran.append(check.name)
        except MemoryError:
            raise
        except Exception:  # one strange file must not stop a case, nor one check hide what the others find
            failed.append(check.name)
    searchable = tuple(each.name for each in applying if each.slow)
    partial, provenance = file.damaged or not file.header.width, None if slow else writers.provenance_of(file)
    return CheckResults(tuple(findings), tuple(ran), tuple(failed), searchable, partial, provenance)


def check_pass(slow: bool, passphrases: Sequence[str]) -> CheckPass:
    """The quick pass also notes which slow checks apply and what wrote the file, so it depends on those too."""
    suite = [(name, check.version) for name, check in CHECKS.items() if check.slow or not slow]
    suite += [] if slow else [("provenance", writers.VERSION)]
    return CheckPass(slow, f"{stable_number(suite):x}", f"{stable_number(*passphrases):x}" if passphrases else "")
