"""How a statistic says what innocent readings look like, and what it tests them for."""

from dataclasses import dataclass

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.methods import Family, Target


@dataclass(frozen=True)
class Tail:
    """Student's t, chosen to lie above the upper tail of one score on real innocent files."""

    scale: float
    freedom: float


@dataclass(frozen=True)
class Test:
    """One alternative to innocence. Its weights count only beside those of the stratum's other tests."""

    family: Family
    pooled_weight: float  # its claim on the false alarms that are set aside for pooled evidence
    file_weight: float  # and on those for single files
    alone: Tail  # of a file's score
    among_siblings: Tail  # of its excess over the owner's other files from the same source


@dataclass(frozen=True)
class ScalarNull:
    """The reading holds one score for each test, at most about standard normal on innocent photographs."""

    tests: tuple[Test, ...]


@dataclass(frozen=True)
class Reference:
    """What innocent users of one kind look like."""

    name: str
    stratum: str
    general: bool  # made of every source, not of one collection
    mean: Array
    within: Array  # covariance of one user's images
    between: Array  # covariance of users' means
    shifts: Array  # [test, vector]: the mean effect of each embedding
    subspace: Array  # [direction, vector]: the embedding subspace, in which any embedding moves a user
    table: str = ""  # names the quantisation table, if these are the users of one service


@dataclass(frozen=True)
class MixtureNull:
    """The reading is a vector, and its source may be any of several. Each test is a direction in it."""

    tests: tuple[Test, ...]
    references: tuple[Reference, ...]  # the general one first
    targets: tuple[Target, ...]  # what each test's shift was measured with
    unfamiliar: Tail | None = None  # of the pooled score of a source that training never saw, where that was measured


@dataclass(frozen=True)
class NoveltyNull:
    """A model errs as far as a picture lies from those that it was trained on.

    The reading holds a score for each test, then for each the variance between sources that is left at no distance, and
    then a vector whose squared length is that distance, in units of the scores' variance.
    """

    tests: tuple[Test, ...]
    width: int  # of a reading
