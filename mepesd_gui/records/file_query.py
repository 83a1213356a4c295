"""A choice and order of a case's files, and what it selects."""

from dataclasses import dataclass, field
from enum import StrEnum

from mepesd_gui.records.results import FileRow


class Subset(StrEnum):
    """What files can be chosen by, besides their status."""

    FINDINGS = "findings"
    PAYLOADS = "payloads"
    UNSEARCHED = "unsearched"
    AWAITING = "awaiting"
    EXHIBITS = "exhibits"
    NOTED = "noted"
    EXCLUDED = "excluded"


class Order(StrEnum):
    WEIGHT = "weight"  # the most suspicious first, as `mepesd files` prints them
    PATH = "path"
    OWNER = "owner"
    FINDING = "finding"
    SCORE = "score"
    EXHIBIT = "exhibit"
    TAGS = "tags"


@dataclass(frozen=True)
class FileQuery:
    text: str = ""  # each word must occur in what the case says of the file, its caption or its recovered text
    subset: str = ""  # a status or a Subset; empty for all
    user_id: int | None = None
    order: Order = Order.WEIGHT
    descending: bool = False
    family: str = ""  # whose score `Order.SCORE` sorts by; empty for the overall score


@dataclass(frozen=True)
class FileSelection:
    ids: list[int] = field(default_factory=list)
    counts: dict[str, int] = field(default_factory=dict)  # by status
    first_rows: list[FileRow] = field(default_factory=list)
