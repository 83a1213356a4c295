"""The order in which a case's files are examined, and what each is expected to cost. No result depends on either."""

from collections import Counter
from collections.abc import Collection, Iterable

from mepesd_gui.records.evidence import Queued

# Seconds of one core, as `python -m benchmarks pace` finds them. Only their proportions matter.
_A_FILE, _A_SAMPLE_OF_TILES, _SAMPLE_MEGAPIXELS = 0.004, 0.035, 0.26
_A_MEGAPIXEL = {"camera": 0.008, "JPEG": 0.022, "other": 0.04}
SEARCH_SECONDS, RE_EMBEDDING_SECONDS = 2.5, 0.1


def seconds_for(file: Queued) -> float:
    megapixels = file.pixels / 1e6
    kind = "other" if file.format != "JPEG" else "camera" if file.camera else "JPEG"
    tiles = 0 if kind == "camera" else _A_SAMPLE_OF_TILES * min(megapixels / _SAMPLE_MEGAPIXELS, 1)
    return _A_FILE + tiles + _A_MEGAPIXEL[kind] * megapixels


def _kind(file: Queued) -> tuple[object, ...]:
    return file.user_id, file.path.rpartition("/")[0], file.format, file.camera, file.arrangement


def likeliest_first(files: Iterable[Queued], wanted: Collection[str]) -> dict[str, float]:
    """The wanted hashes in order, each with its expected seconds.

    A tool writes a file in its own way, so a carrier is unlike its neighbours. A file's chance is taken as one over
    the number of files like it in its folder, and the best chance for a second's work comes first. The members of a
    container stay together, since opening it again can cost more than all of them.
    """
    files = list(files)
    alike = Counter(map(_kind, files))
    ranked = sorted(
        (file for file in files if file.sha256 in wanted), key=lambda file: alike[_kind(file)] * seconds_for(file)
    )
    first_of: dict[object, int] = {}
    places = [
        (*(first_of.setdefault(container, place) for container in file.containers), place)
        for place, file in enumerate(ranked)
    ]
    return {ranked[each[-1]].sha256: seconds_for(ranked[each[-1]]) for each in sorted(places)}
