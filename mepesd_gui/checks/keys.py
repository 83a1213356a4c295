"""Try passphrases and seeds on one file. The two `try_` functions run in a worker."""

import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace

from mepesd_gui.checks.jpeg import f5
from mepesd_gui.checks.jpeg.steghide import SteghideSeeds
from mepesd_gui.checks.jpeg.steghide_stream import seed_of
from mepesd_gui.checks.running import run_keyed
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.keys import KEYED_CHECKS, STEGHIDE_SEEDS, STEGOSUITE_SEEDS, Seed

SEED_OF: Mapping[str, Callable[[str], int]] = {STEGHIDE_SEEDS: seed_of, STEGOSUITE_SEEDS: f5._seed_of}

# A check reads only the start of a list that would take it seconds, so a batch grows only while it is quick.
_FIRST_BATCH, _LARGEST_BATCH, _QUICK_SECONDS = 8, 128, 0.25


def _opened(file: ImageFile, checks: Collection[str], words: Sequence[str], until: float) -> tuple[list[Finding], int]:
    tried, size = 0, _FIRST_BATCH
    while batch := words[tried : tried + size]:
        started, tried = time.monotonic(), tried + len(batch)
        if found := [each for each in run_keyed(file, checks, batch) if each.passphrase in batch]:
            return [replace(each, chance=each.chance * tried / len(batch)) for each in found], tried
        if (now := time.monotonic()) > until:
            break
        if now - started < _QUICK_SECONDS:
            size = min(2 * size, _LARGEST_BATCH)
    return [], tried


def try_words(data: bytes, checks: Collection[str], words: Sequence[str], seconds: float) -> tuple[list[Finding], int]:
    """In order, until one opens the file or the time is up. Returns what it opened, and how many were tried."""
    return _opened(ImageFile(data), checks, words, time.monotonic() + seconds)


def _with_seeds(file: ImageFile, seeds: Sequence[Seed]) -> Iterator[Finding]:
    yield from SteghideSeeds().with_seeds(file, [number for search, number in seeds if search == STEGHIDE_SEEDS])
    stegosuite = f5.StegosuiteSeeds([number for search, number in seeds if search == STEGOSUITE_SEEDS])
    if stegosuite.seeds and stegosuite.applies_to(file):
        yield from stegosuite.find(file, ("",))


def try_keys(data: bytes, passphrases: Sequence[str], seeds: Sequence[Seed]) -> list[Finding]:
    """What the passphrases open, or else what the seeds find."""
    file = ImageFile(data)
    opened, _ = _opened(file, KEYED_CHECKS, passphrases, float("inf"))
    return opened or list(_with_seeds(file, seeds))
