"""What every statistic offers. The list of them is in `registry`."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

from mepesd_gui.features.description import Describer
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.picture import Picture
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.domains import DOMAINS, Domain
from mepesd_gui.records.methods import Target
from mepesd_gui.records.nulls import MixtureNull, NoveltyNull, ScalarNull


class Measure(ABC):
    """Describes a photograph by a few numbers, its reading. It keeps nothing between files."""

    name: str  # in JSON and in the case file, so it never changes
    label: str  # what it looks for, for the analyst
    version = 1  # raise it when a change alters results, so that stored ones are made again
    domains: tuple[Domain, ...]
    models: tuple[str, ...] = ()  # the model files that its readings depend on
    whole_file = False  # otherwise it is too costly for that, and reads a sample of tiles

    def applies_to(self, file: ImageFile) -> bool:
        return file.picture is not None and DOMAINS[file.picture.domain] in self.domains

    @abstractmethod
    def read(self, picture: Picture, describer: Describer, key: object) -> Array:
        """`key` seeds any random choice."""


class Statistic(Measure):
    """A measure behind the verdicts. It says how innocent readings are spread, and scoring does the rest."""

    @abstractmethod
    def null(self, models: ModelSet, domain: Domain, stratum: str) -> ScalarNull | MixtureNull | NoveltyNull: ...


class SelfEmbedding(Statistic):
    """A statistic that chooses its own sample of the picture, and so cannot read the twins that the others share."""

    whole_file = True

    @abstractmethod
    def read_twins(
        self, picture: Picture, targets: Sequence[Target], describer: Describer, key: object
    ) -> dict[Target, Array]:
        """The reading after each embedding, for those of the targets that it tests for."""
