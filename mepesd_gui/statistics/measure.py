"""The first stage of analysis: pure functions from a file's bytes to records.

Local workers and cluster workers both run them.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

from mepesd_gui.embedding.methods import embed, room
from mepesd_gui.features.content import is_measurable, is_photograph
from mepesd_gui.features.description import describer_for
from mepesd_gui.features.jpeg_coefficients import magnitude_histograms
from mepesd_gui.imaging.decode import picture_in
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Jpeg, Picture
from mepesd_gui.imaging.provenance.tables import table_name
from mepesd_gui.imaging.provenance.writers import is_as_taken
from mepesd_gui.imaging.tiles import view_of
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.domains import DOMAINS, EVERY_DOMAIN
from mepesd_gui.records.errors import ModelError
from mepesd_gui.records.measurements import Measurement, Readings, Shifts
from mepesd_gui.records.methods import Family, Target
from mepesd_gui.statistics.interface import Measure, Statistic
from mepesd_gui.statistics.registry import STATISTICS

FIRST_PASS = "first pass"
RE_EMBEDDING, REFERENCE_RE_EMBEDDING = "re-embedding", "reference re-embedding"
_VERDICTS_WORK = (FIRST_PASS, RE_EMBEDDING, REFERENCE_RE_EMBEDDING)


@dataclass(frozen=True)
class Request:
    work: str  # a pass of the statistics, or the name of a second opinion
    seed: int
    hashes: tuple[tuple[str, str], ...]  # of the models that the work needs
    models: ModelSet
    measures: tuple[Measure, ...] = field(compare=False)  # `work` stands for them
    device: str = "auto"

    @classmethod
    def of(
        cls, work: str, seed: int, models: ModelSet, device: str = "auto", measures: Sequence[Measure] = ()
    ) -> "Request":
        """Without `measures`, it asks for all the statistics."""
        measures = tuple(measures or STATISTICS.values())
        hashes = tuple((name, models.sha256(name)) for each in measures for name in each.models)
        return cls(work, seed, hashes, models, measures, device)

    def with_local_models(self) -> "Request":
        """On a cluster's worker, the analyst's own models are those in use there."""
        return replace(self, models=model_library.in_use() if self.models.folder else ModelSet())

    @property
    def recipe(self) -> str:
        """Names everything that a result depends on besides the image."""
        versions = [each.version for each in self.measures]
        return f"{self.work}/{stable_number(*versions, self.seed, self.hashes):x}"


@lru_cache(maxsize=16)
def _check_models(models: ModelSet, hashes: tuple[tuple[str, str], ...]) -> None:
    for name, expected in hashes:
        if models.sha256(name) != expected:
            raise ModelError(
                f"A worker's {name} model has a different hash from this machine's. Install the same models "
                "on every worker."
            )


def survey(picture: Picture) -> Measurement:
    """What can be said without a model."""
    rooms = {family.method: room(family.method, picture) for family in DOMAINS[picture.domain].families}
    found = Measurement("", picture.domain, True, 1.0, room=rooms)
    if not isinstance(picture, Jpeg):
        return found
    table, history = table_name(picture.luminance.table), magnitude_histograms(picture).ravel()
    return replace(found, quality=picture.quality, table=table, history=history)


class _Reader:
    """Runs the measures of one request on one picture."""

    def __init__(self, picture: Picture, digest: str, request: Request, trained: bool = True) -> None:
        """`trained` includes the costly measures, which read tiles."""
        self.domain, self.key = EVERY_DOMAIN[picture.domain], (request.seed, digest)
        self._describer = describer_for(request.models, request.device)
        self._measures = [
            each for each in request.measures if self.domain in each.domains and (trained or each.whole_file)
        ]

    def read(self, picture: Picture, whole_file: bool) -> Readings:
        return self._read(picture, [each for each in self._measures if each.whole_file == whole_file])

    def _read(self, picture: Picture, measures: Sequence[Measure]) -> Readings:
        return {each.name: each.read(picture, self._describer, self.key) for each in measures}

    def _testing_for(self, family: Family) -> list[Measure]:
        """Of the statistics of whole files. Power counts no other family's tests."""
        quick = [each for each in self._measures if each.whole_file and isinstance(each, Statistic)]
        tests = {each: each.filters(self._describer.models, self.domain, "", "").tests for each in quick}
        return [each for each in quick if any(test.family == family for test in tests[each])]

    def shifts(self, view: Picture, before: Readings, every_family: bool) -> Shifts:
        """Embed in memory, with a key of its own each time, and see how the view's readings move."""
        trained = [each for each in self._measures if not each.whole_file]
        wanted: dict[Target, list[Measure]] = defaultdict(list)
        for family in self.domain.families if every_family else ():
            for steps, measures in (
                (family.trained_steps, trained),
                (family.whole_file_steps, self._testing_for(family)),
            ):
                for step in steps if measures else ():
                    wanted[family.at(step)] += measures
        shifts = {}
        for target, measures in (wanted or {self.domain.reference.target: trained}).items():
            stego = embed(target.method, view, target.payload, keyed_rng("re-embedding", self.key, target))
            shifts[target] = {name: reading - before[name] for name, reading in self._read(stego, measures).items()}
        return shifts


def _share(view: Picture, picture: Picture) -> float:
    return view.shape[0] * view.shape[1] / (picture.shape[0] * picture.shape[1])


def measure_picture(picture: Picture, request: Request, first_pass: Readings | None = None) -> Measurement:
    """Re-embedding is given the first pass's readings, which it builds on."""
    _check_models(request.models, request.hashes)
    digest = picture.digest()
    view = view_of(picture, (request.seed, digest))
    examined = _share(view, picture)
    result = Measurement(digest, picture.domain, first_pass is not None or is_photograph(view), examined)
    if not result.photograph:
        if isinstance(picture, Jpeg) or not is_measurable(picture):
            return result
        drawn = replace(picture, drawn=True)
        return replace(result, domain=drawn.domain, readings=_Reader(drawn, digest, request).read(drawn, True))
    reader = _Reader(picture, digest, request)
    if first_pass is None:
        readings = reader.read(view, False) | reader.read(picture, True)
        return replace(survey(picture), digest=digest, examined=examined, readings=readings)
    every_family = request.work == RE_EMBEDDING
    before = first_pass | (reader.read(view, True) if every_family and view is not picture else {})
    return replace(result, shifts=reader.shifts(view, before, every_family))


def _measure_sample(picture: Jpeg, request: Request, first_pass: Readings | None) -> Measurement:
    """Only the quick statistics, and only on a view, which stands for the file."""
    _check_models(request.models, request.hashes)
    view = view_of(picture, (request.seed, picture.outline()))
    result = Measurement(view.digest(), picture.domain, first_pass is not None or is_photograph(view), 0.0)
    reader = _Reader(view, result.digest, request, trained=False)
    if first_pass is not None:
        return replace(result, shifts=reader.shifts(view, first_pass, every_family=True))
    examined, found = _share(view, picture), survey(view)
    if not result.photograph:
        return replace(result, examined=examined)
    room, readings = {method: size / examined for method, size in found.room.items()}, reader.read(view, True)
    return replace(found, digest=result.digest, examined=examined, readings=readings, history=None, room=room)


def measure_file(file: ImageFile, request: Request, first_pass: Readings | None = None) -> Measurement:
    """A camera's own file has a small share of the budget, and the trained detector finds nothing in one."""
    picture = picture_in(file)
    if isinstance(picture, Jpeg) and request.work in _VERDICTS_WORK and is_as_taken(file):
        return _measure_sample(picture, request, first_pass)
    return measure_picture(picture, request, first_pass)


def measure(data: bytes, request: Request, first_pass: Readings | None = None) -> Measurement:
    return measure_file(ImageFile(data), request, first_pass)
