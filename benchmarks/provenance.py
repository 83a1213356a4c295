"""Count how real sources' files are labelled, as they are and after rewriting.

    python -m benchmarks provenance SOURCES

SOURCES is `sources/train` or `sources/test` of the corpus. Every second file is labelled, and the first file of
every second source is rewritten. Steghide must be on the PATH.
"""

import argparse
import csv
import io
import tempfile
from collections import Counter, defaultdict
from pathlib import Path

import jpeglib
from PIL import Image

from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance.writers import provenance_of
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.provenance import CAMERA, REWRITTEN, SERVICE, UNKNOWN
from tests.support import real_tools

KINDS = ("camera", "messenger", "flickr")
RIGHT, WRONG, FOREIGN = "its own device or service", "another", "with foreign tables"
COLUMNS = ("files", RIGHT, WRONG, REWRITTEN, FOREIGN, UNKNOWN)


def by_jpeglib(path):
    with tempfile.TemporaryDirectory() as folder:
        jpeglib.read_dct(str(path)).write_dct(f"{folder}/copy.jpg")
        return Path(folder, "copy.jpg").read_bytes()


def by_pillow(path):
    saved, image = io.BytesIO(), Image.open(path)
    image.save(saved, "JPEG", quality=95, exif=image.info.get("exif", b""))
    return saved.getvalue()


REWRITERS = {
    "jpeglib, metadata kept": by_jpeglib,
    "Pillow at 95, EXIF kept": by_pillow,
    "Steghide": lambda path: real_tools.hide("steghide", path.read_bytes(), 0.0, keyed_rng(path.parent.name)),
}


def labels(data, device):
    found = provenance_of(ImageFile(data))
    if found and found.kind in (CAMERA, SERVICE):
        return [RIGHT if found.name.lower() in device.lower() else WRONG]
    return [found.kind, *[FOREIGN] * found.foreign_tables] if found else [UNKNOWN]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path)
    options = parser.parse_args()
    with (Path(__file__).parent / "corpus/sources.csv").open(newline="", encoding="utf-8") as listed:
        devices = {row["source"]: row["device"] for row in csv.DictReader(listed)}
    counts = defaultdict(Counter)
    for kind in KINDS:
        for number, source in enumerate(sorted(options.sources.glob(f"{kind}-*"))):
            paths = [each for each in sorted(source.iterdir()) if each.suffix.lower() in (".jpg", ".jpeg")]
            device = devices[source.name]
            for path in paths[::2]:
                counts[kind].update(["files", *labels(path.read_bytes(), device)])
            for name, rewrite in REWRITERS.items() if number % 2 == 0 else ():
                counts[name].update(["files", *labels(rewrite(paths[0]), device)])
    print("| |", " | ".join(COLUMNS), "|")
    for name in (*KINDS, *REWRITERS):
        print(f"| {name} |", " | ".join(str(counts[name][column]) for column in COLUMNS), "|")
