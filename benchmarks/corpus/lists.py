"""Read the three lists of images into one kind of entry."""

import csv
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

SPLITS = ("messengers", "fit", "seen", "trial", "second-trial", "third-trial", "fourth-trial")  # of innocents.csv
PARTS = {"sources": "sources.csv", "disk": "disk.csv"} | dict.fromkeys(SPLITS, "innocents.csv")
DEBIAN = "deb "


@dataclass(frozen=True)
class Entry:
    """One image: where it comes from, and where it goes in the corpus."""

    origin: str  # "deb PACKAGE", or a GitHub repository's "owner/name"
    version: str  # the package's version, or a commit
    path: str
    sha256_start: str  # empty in sources.csv, where the commit alone fixes the bytes
    target: Path


def folder_name(origin: str) -> str:
    """Return the package's name, or owner+name."""
    return origin.removeprefix(DEBIAN).replace("/", "+")


def read(part: str, folder: Path = Path(__file__).parent) -> Iterator[Entry]:
    """Yield the entries of one part of the corpus."""
    seen: Counter[str] = Counter()
    with (folder / PARTS[part]).open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            suffix = PurePosixPath(row["path"]).suffix
            if part == "sources":
                source = row["source"]
                target = Path(part, row["split"], source, f"{seen[source]:03}{suffix}")
                seen[source] += 1
                yield Entry(row["repo"], row["commit"], row["path"], "", target)
                continue
            if part == "disk":
                target = Path(part, row["person"], row["sha256_start"] + suffix)
            elif row["split"] == part:
                folder = "+".join(filter(None, (f"{row['kind']}-{folder_name(row['origin'])}", row.get("maker"))))
                target = Path(part, folder, row["sha256_start"] + suffix.lower())
            else:
                continue
            yield Entry(row["origin"], row["version"], row["path"], row["sha256_start"], target)
