"""Run the exact checks on one file."""

from collections.abc import Sequence

from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance import writers
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.findings import CheckPass, CheckResults, Finding


def _repeats(finding: Finding, earlier: Sequence[Finding]) -> bool:
    """Whether another check has already recovered this payload, with or without a tool's header."""
    if not (payload := finding.payload):
        return False
    known = [each.payload for each in earlier if each.payload and each.check != finding.check]
    return any(payload in each or each in payload for each in known)


def run_checks(file: ImageFile, passphrases: Sequence[str] = (), slow: bool = False) -> CheckResults:
    """Run the quick checks that apply, or with `slow` the slow ones. The empty passphrase is always tried."""
    tried = tuple(dict.fromkeys(("", *passphrases)))
    applying = [check for check in CHECKS.values() if check.applies_to(file)]
    findings: list[Finding] = []
    ran, failed = [], []
    for check in (each for each in applying if each.slow == slow):
        try:
            findings += [each for each in check.find(file, tried) if not _repeats(each, findings)]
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
