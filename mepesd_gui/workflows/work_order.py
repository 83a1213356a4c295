"""The order in which a case's files are examined, and what each is expected to cost. No result depends on either."""

from collections import Counter
from collections.abc import Collection, Iterable

from mepesd_gui.records.evidence import BARE, Queued

# Seconds of one core, as `python -m benchmarks pace` finds them. Only their proportions matter.
_A_FILE, _A_SAMPLE_OF_TILES, _SAMPLE_MEGAPIXELS = 0.012, 0.035, 0.26
_A_MEGAPIXEL = {"camera": 0.008, "JPEG": 0.022, "other": 0.04}
SEARCH_SECONDS, RE_EMBEDDING_SECONDS = 2.5, 0.1
_BARE_CHANCE = 2.0  # beside 1 for a file that is like no other in its folder
_ICON_PIXELS, _ICON_CHANCE = 256 * 256, 0.05  # an icon holds little, and is seldom sent


def seconds_for(file: Queued) -> float:
    megapixels = file.pixels / 1e6
    kind = "other" if file.format != "JPEG" else "camera" if file.camera else "JPEG"
    tiles = 0 if kind == "camera" else _A_SAMPLE_OF_TILES * min(megapixels / _SAMPLE_MEGAPIXELS, 1)
    return _A_FILE + tiles + _A_MEGAPIXEL[kind] * megapixels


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
