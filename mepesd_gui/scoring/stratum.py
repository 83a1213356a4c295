"""Give every user's images of one stratum a scorer, fitted without them."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array, stable_number
from mepesd_gui.records.domains import DOMAINS, Domain
from mepesd_gui.records.measurements import Measurement, Readings
from mepesd_gui.records.nulls import MixtureNull, NoveltyNull, ScalarNull
from mepesd_gui.scoring.budget import Budget
from mepesd_gui.scoring.engines import Engine, MixtureEngine, ScalarEngine
from mepesd_gui.scoring.novelty import NoveltyEngine
from mepesd_gui.scoring.null_mixture import NullMixture, sample_of, shipped_components
from mepesd_gui.scoring.peers import FEWEST_PEERS, Peer, case_components
from mepesd_gui.scoring.scorer import FEWEST_SIBLINGS, Grouping, Scorer
from mepesd_gui.statistics.registry import STATISTICS

_FEWEST_IMAGES = 3  # to be a peer, or a folder that is tested apart
_LARGEST_FOLDER = 0.7  # of the images: a larger one says what the whole says
_ONE_TABLE = 0.75  # of a user's JPEGs: with fewer, no one service wrote them
_FOLDS = 5  # each user is calibrated on the other four fifths
_MOST_PEERS = 500  # more only cost time
_SUSPECT = np.log(0.002)  # users this unlikely are not used as peers


def _groups(keys: Sequence[str], fewest: int) -> list[Array]:
    places = defaultdict(list)
    for place, key in enumerate(keys):
        places[key].append(place)
    return [np.array(each) for each in places.values() if len(each) >= fewest]


@dataclass(frozen=True)
class Part:
    """One user's distinct photographs of one stratum."""

    user: int
    stratum: str
    images: list[Measurement]
    folders: list[str]  # of each image
    log_share: float  # of the user's photographs
    deep: bool

    @property
    def domain(self) -> Domain:
        return DOMAINS[self.images[0].domain]

    @cached_property
    def readings(self) -> Readings:
        return {name: np.stack([image.readings[name] for image in self.images]) for name in self.images[0].readings}

    @cached_property
    def table(self) -> str:
        """It tells the service or device, and a tool that changes coefficients keeps it. Empty if there are several."""
        table, count = Counter(image.table for image in self.images).most_common(1)[0]
        return table if count >= _ONE_TABLE * len(self.images) else ""

    @property
    def grouping(self) -> Grouping:
        """Siblings share a quantisation table. Some cameras choose one for each photo, so rare tables go together."""
        tables = Counter(image.table for image in self.images)
        sources = [image.table if tables[image.table] >= FEWEST_SIBLINGS else "rare" for image in self.images]
        folders = [
            each for each in _groups(self.folders, _FEWEST_IMAGES) if len(each) <= _LARGEST_FOLDER * len(sources)
        ]
        return Grouping(_groups(sources, FEWEST_SIBLINGS), folders, self.log_share)


def _engine(null: ScalarNull | MixtureNull | NoveltyNull, table: str) -> Engine:
    if isinstance(null, MixtureNull):
        return MixtureEngine.of(null, NullMixture(shipped_components(null, table)))
    return ScalarEngine(null) if isinstance(null, ScalarNull) else NoveltyEngine(null)


def shipped_engines(models: ModelSet, domain: Domain, stratum: str, table: str = "") -> dict[str, Engine]:
    """One for each statistic of the domain, knowing nothing of the case."""
    nulls = {name: each.null(models, domain, stratum) for name, each in STATISTICS.items() if domain in each.domains}
    return {name: _engine(null, table) for name, null in nulls.items()}


def mixtures_of(engines: Mapping[str, Engine]) -> dict[str, MixtureEngine]:
    """Those that peers can calibrate."""
    return {name: engine for name, engine in engines.items() if isinstance(engine, MixtureEngine)}


def is_suspect(engine: MixtureEngine, readings: Array) -> bool:
    return bool(engine.pooled(readings).min() <= _SUSPECT)


def _peers(name: str, engine: MixtureEngine, parts: Sequence[Part], shared: set[str]) -> dict[int, Peer]:
    """By place in `parts`."""
    peers: dict[int, Peer] = {}
    for place, part in enumerate(parts):
        own = [image for image in part.images if image.digest not in shared]
        if len(own) < _FEWEST_IMAGES or len(peers) >= _MOST_PEERS or is_suspect(engine, part.readings[name]):
            continue
        shifts = {
            test: np.array(moves)
            for test, target in enumerate(engine.null.targets)
            if (moves := [image.shifts[target][name] for image in own if name in image.shifts.get(target, ())])
        }
        peers[place] = Peer(sample_of(np.stack([image.readings[name] for image in own]), engine.whitener), shifts)
    return peers


def _calibrated(engine: MixtureEngine, peers: Sequence[Peer], table: str, mixed: bool) -> MixtureEngine:
    adapted = case_components(engine.null.references, peers)
    if not adapted:
        return engine
    if mixed:  # peers from many devices and services vouch for nobody
        adapted = [replace(each, unfamiliar=engine.null.unfamiliar) for each in adapted]
    return replace(engine, calibrated=NullMixture(shipped_components(engine.null, table) + adapted))


def _fold_count(users: int) -> int:
    return _FOLDS if users > 2 * _FOLDS else users


def engines_by_fold(
    engines: Mapping[str, Engine], peers: Mapping[str, Mapping[int, Peer]], users: int, table: str, mixed: bool = False
) -> Iterator[dict[str, Engine]]:
    """Users are dealt into the folds by their places. Each fold's engines are calibrated on the other folds' peers."""
    folds = _fold_count(users)
    for fold in range(folds):
        calibrated = dict(engines)
        for name, engine in mixtures_of(engines).items():
            others = [peer for place, peer in peers[name].items() if place % folds != fold]
            calibrated[name] = _calibrated(engine, others, table, mixed)
        yield calibrated


def _by_service(parts: Sequence[Part], models: ModelSet) -> dict[str, list[Part]]:
    """By table, where training knew it or enough users share it to be each other's peers. The rest go together."""
    mixtures = mixtures_of(shipped_engines(models, parts[0].domain, parts[0].stratum)).values()
    services = {reference.table for engine in mixtures for reference in engine.null.references}
    services |= {table for table, users in Counter(part.table for part in parts).items() if users > FEWEST_PEERS}
    found = defaultdict(list)
    for part in parts:
        found[part.table if part.table in services else ""].append(part)
    return found


def scorers(parts: list[Part], models: ModelSet, shared: set[str], budget: Budget) -> Iterator[tuple[Part, Scorer]]:
    """`shared` holds the digests of images that several users have."""
    for table, members in _by_service(parts, models).items():
        yield from _service_scorers(members, table, models, shared, budget)


def _service_scorers(
    parts: list[Part], table: str, models: ModelSet, shared: set[str], budget: Budget
) -> Iterator[tuple[Part, Scorer]]:
    engines = shipped_engines(models, parts[0].domain, parts[0].stratum, table)
    # Folds follow from the content, not from names or the order of import.
    parts = sorted(parts, key=lambda part: stable_number(*(image.digest for image in part.images[:8])))
    peers = {name: _peers(name, engine, parts, shared) for name, engine in mixtures_of(engines).items()}
    mixed = not table and any(part.images[0].table for part in parts)
    for fold, calibrated in enumerate(engines_by_fold(engines, peers, len(parts), table, mixed)):
        for part in parts[fold :: _fold_count(len(parts))]:
            own = {name: replace(engine, deep=part.deep) for name, engine in mixtures_of(calibrated).items()}
            yield part, Scorer({**calibrated, **own}, part.grouping, budget)
