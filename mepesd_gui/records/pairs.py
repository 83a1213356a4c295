"""What finds two files that show one picture, and what comparing them gives."""

from dataclasses import dataclass

from mepesd_gui.records.arrays import Array

PAIR_CHECK = "beside-original"  # in JSON and in the case file, so it never changes
PAIR_VERSION = 2  # raise it when a change alters keys or comparisons, so that stored ones are made again
GRID = 7  # a key's cells along each side: an odd number can be laid out alike from either end
TOLD, PROOF = 7.0, 30.0  # log odds: a thousand to one tells which file was changed


@dataclass(frozen=True)
class PictureKey:
    """Small changes to a picture hardly move its cells."""

    width: int
    height: int
    orientation: int  # from a JPEG's EXIF, which a converter may have applied
    tables: str  # a digest of a JPEG's tables and subsampling; empty for a lossless file
    dc_step: float  # the grey levels by which one step of a JPEG's DC coefficient moves its block
    checksum: int  # of the stored values
    cells: Array  # float32, [brightness or detail, row, column], in grey levels


@dataclass(frozen=True)
class Difference:
    """Changes between two files that look like embedding."""

    changes: int
    words: str  # what they are, and about how much they carry
    odds: float  # the natural log of the odds that the second file is the changed one
    like_noise: bool = False  # whether ordinary noise or dither leaves the same


@dataclass(frozen=True)
class Pair:
    """A file with a finding, and the file that it was held against."""

    sha256: str
    original: str
    told: bool  # whether it is known which was changed; if not, the pair is listed from both sides
