"""What the examiner records about a file, and about the whole case."""

from dataclasses import dataclass

CONCLUSION = "conclusion"  # the case detail that holds the examiner's own conclusion


@dataclass(frozen=True)
class FileNote:
    tags: str = ""
    note: str = ""
    exhibit: int | None = None  # its number, which stays the same when other exhibits are withdrawn
