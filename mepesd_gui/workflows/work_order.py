"""The order in which a case's files are examined, and what each is expected to cost. No result depends on either."""

from collections import Counter
from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

from mepesd_gui.records.evidence import BARE, Queued
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.keys import chosen_passphrase, locks, seed_in

UNLOCKING = "Trying known keys on the other files"  # in the plan, it stands for the trying of words too

# Seconds of one core, as `python -m benchmarks pace` finds them. Only their proportions matter.
_A_FILE, _A_SAMPLE_OF_TILES, _SAMPLE_MEGAPIXELS = 0.012, 0.035, 0.26
_A_MEGAPIXEL = {"camera": 0.008, "JPEG": 0.022, "other": 0.04}
SEARCH_SECONDS, RE_EMBEDDING_SECONDS = 2.5, 0.1
_KEYS_A_FILE, _KEYS_A_MEGAPIXEL = 0.004, 0.01
_A_LOCKED_FILE, _A_HINTED_FILE = 8.0, 0.5  # for the case's words
_SEEDED_CAMERA_FILES = 0.15  # the share that is laid out as a tool with a seed might leave them
_BARE_CHANCE = 2.0  # beside 1 for a file that is like no other in its folder
_ICON_PIXELS, _ICON_CHANCE = 256 * 256, 0.05  # an icon holds little, and is seldom sent


def seconds_for(file: Queued) -> float:
    megapixels = file.pixels / 1e6
    kind = "other" if file.format != "JPEG" else "camera" if file.camera else "JPEG"
    tiles = 0 if kind == "camera" else _A_SAMPLE_OF_TILES * min(megapixels / _SAMPLE_MEGAPIXELS, 1)
    return _A_FILE + tiles + _A_MEGAPIXEL[kind] * megapixels


def key_seconds_for(file: Queued) -> float:
    return _KEYS_A_FILE + _KEYS_A_MEGAPIXEL * file.pixels / 1e6


def _chance_of_a_seed(file: Queued) -> float:
    return (file.format in ("JPEG", "BMP")) * (_SEEDED_CAMERA_FILES if file.camera else 1)


@dataclass
class UnlockingAhead:
    """What the trying of words and keys will cost, as far as the findings have shown."""

    files: Callable[[], Iterable[Queued]] = tuple
    most_for_words: float = 0.0
    searches: float = 0.0  # that are expected
    searched: int = 0
    words: float = 0.0
    keys: float = 0.0
    hides: bool = False  # something has been recovered

    @cached_property
    def _with_a_passphrase(self) -> float:
        return sum(map(key_seconds_for, self.files()))

    @cached_property
    def _with_a_seed(self) -> float:
        return sum(key_seconds_for(file) * _chance_of_a_seed(file) for file in self.files())

    def add_hinted(self, files: int) -> None:
        self.words += min(_A_HINTED_FILE * files, self.most_for_words / 2)

    def after(self, findings: Sequence[Finding], searched: bool = False) -> float:
        """Takes in those of one file."""
        for each in (each for each in findings if each.weight == Weight.TRACE):
            keys = self._with_a_passphrase if chosen_passphrase(each) else self._with_a_seed if seed_in(each) else 0
            self.keys, self.hides = max(self.keys, keys), self.hides or each.payload_kind != ""
        self.words = min(self.words + _A_LOCKED_FILE * bool(locks(findings)), self.most_for_words)
        self.searched += searched
        if not (self.hides and self.searched < self.searches):
            return self.words + self.keys
        chance = (1 - self.searched / self.searches) / 2  # that a search which is still to come finds a locked file
        return max(self.words + self.keys, chance * (min(_A_LOCKED_FILE, self.most_for_words) + self._with_a_seed))


def _kind(file: Queued) -> tuple[object, ...]:
    return file.user_id, file.path.rpartition("/")[0], file.format, file.camera, file.arrangement


def _chance(file: Queued, alike: int) -> float:
    """Of being a carrier, in no particular unit. A tool writes a file again, through a library or in its own way. So
    a carrier has no metadata, or has few files `alike` in its folder."""
    return (_BARE_CHANCE * (file.arrangement == BARE) + 1 / alike) * (_ICON_CHANCE if file.pixels < _ICON_PIXELS else 1)


def likeliest_first(files: Iterable[Queued], wanted: Collection[str]) -> dict[str, float]:
    """The wanted hashes in order, each with its expected seconds.

    The best chance for a second's work comes first. The members of a container stay together, since opening it again
    can cost more than all of them.
    """
    files = list(files)
    alike = Counter(map(_kind, files))
    ranked = sorted(
        (file for file in files if file.sha256 in wanted),
        key=lambda file: seconds_for(file) / _chance(file, alike[_kind(file)]),
    )
    first_of: dict[object, int] = {}
    places = [
        (*(first_of.setdefault(container, place) for container in file.containers), place)
        for place, file in enumerate(ranked)
    ]
    return {ranked[each[-1]].sha256: seconds_for(ranked[each[-1]]) for each in sorted(places)}
