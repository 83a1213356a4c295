"""The quick checks on images that hide nothing: false hits, people with clean checks, and the cost beside decoding.

    python -m benchmarks clean_files DATA SOURCES [--resume FILE]
    python -m benchmarks clean_files --corpus FOLDER... [--resume FILE]

DATA holds the public image sets, and SOURCES the real sources as {train,test}/SOURCE/. All count as one case. The
checks and the rules for a file's status are those of `analyse`; its statistics, which confirm nothing, are left out.
With `--corpus`, each FOLDER is one row, and holds one folder for each origin.
"""

import argparse
import pickle
import time
from collections import Counter, defaultdict
from contextlib import nullcontext, suppress
from dataclasses import dataclass, replace
from itertools import groupby, islice
from pathlib import Path

from mepesd_gui.checks.pixels.converted_jpeg import NOISE_CHANCE
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.findings import CheckResults, Weight
from mepesd_gui.records.held import HeldImage
from mepesd_gui.scoring.budget import CONFIRMING_CHANCE
from mepesd_gui.scoring.statuses import TraceScale, checks_gap

SETS = ("bows2", "cameras", "flickr", "formats", "full-size", "lossless-colour", "reference", "senders")
SETS_OF_PEOPLE = ("cameras", "flickr", "senders")
FEW = 4
LARGE = 2_000_000  # pixels


@dataclass(frozen=True)
class Checked:
    kind: str
    checks: CheckResults
    decoding: float  # CPU seconds
    checking: float


def check(path: Path) -> Checked | None:
    file, started = ImageFile(path.read_bytes()), time.process_time()
    if not file.header.format:
        return None
    decoded = file.picture or file.samples
    decoded_at = time.process_time()
    checks = run_checks(file)
    checking = time.process_time() - decoded_at
    size = "2 megapixels or more" if file.header.width * file.header.height >= LARGE else "under 2 megapixels"
    kind = f"{'JPEG' if file.jpeg else 'lossless'}, {size}" if decoded else "not decoded"
    bare = tuple(replace(each, payload=None) for each in checks.findings)
    return Checked(kind, replace(checks, findings=bare), decoded_at - started, checking)


def check_all(paths: list[Path], log: Path | None) -> dict[Path, Checked]:
    done = {}
    if log and log.exists():
        with log.open("rb") as earlier, suppress(EOFError):
            while True:
                done.update(pickle.load(earlier))
    first_of_each_folder = {path.parent: path for path in paths if path not in done}
    for path in list(first_of_each_folder.values())[::8]:  # loading compiled code is no cost of a file's
        check(path)
    with log.open("ab") if log else nullcontext() as stream:
        for path in (each for each in paths if each not in done):
            done[path] = check(path)
            if stream:
                pickle.dump({path: done[path]}, stream)
                stream.flush()
    return {path: done[path] for path in paths if done[path]}


def report(groups: dict[str, list[Path]], results: dict[Path, Checked]) -> None:
    held = {path: HeldImage(0, str(path), str(path), None, each.checks, "") for path, each in results.items()}
    scale = TraceScale.of(held.values(), budget=None)
    print("| Images | Files | Confirmed | Weaker trace | Unexplained | Not fully checked | People with clean checks |")
    print("|---|---|---|---|---|---|---|")
    for name, listed in groups.items():
        paths = [each for each in listed if each in results]
        checks = [results[each].checks for each in paths]
        confirmed = sum(scale.case_chance(each) < CONFIRMING_CHANCE for each in checks)
        weights = Counter(weight for each in checks for weight in {found.weight for found in each.findings})
        partly = sum(bool(each.failed or each.partial) for each in checks)
        people, unclean = {each.parent for each in paths}, {each.parent for each in paths if checks_gap(held[each])}
        clean = f"{len(people - unclean)} of {len(people)}" if name in SETS_OF_PEOPLE or name not in SETS else ""
        counts = (len(paths), confirmed, weights[Weight.TRACE] - confirmed, weights[Weight.UNEXPLAINED], partly)
        print(f"| {name} | {' | '.join(f'{each:,}' for each in counts)} | {clean} |")
    kinds = defaultdict(list)
    for each in results.values():
        kinds[each.kind].append(each)
    print("\n| Files | Count | Decoding, ms | Quick checks, ms | Ratio |\n|---|---|---|---|---|")
    for kind, files in sorted(kinds.items()):
        decoding, checking = (1000 * sum(getattr(each, part) for each in files) for part in ("decoding", "checking"))
        means = f"{decoding / len(files):.1f} | {checking / len(files):.1f}"
        print(f"| {kind} | {len(files):,} | {means} | {checking / decoding:.2f} |")
    lossless = [each.checks for each in results.values() if "converted-jpeg" in each.checks.ran]
    noisy = sum(any(found.chance == NOISE_CHANCE for found in each.findings) for each in lossless)
    noted = sum(any(found.weight == Weight.NOTE for found in each.checks.findings) for each in results.values())
    print(
        f"\n{noisy:,} of {len(lossless):,} lossless files have a scatter like a key's. {noted:,} files have a note.\n"
    )
    for path, image in held.items():
        if checks_gap(image):
            found = [(each.weight.value, each.check, each.detail, each.chance) for each in image.checks.findings]
            print(path, checks_gap(image).format(files="it"), *image.checks.failed, *found)


def files_in(folder: Path, thinned: tuple[str, ...]) -> list[Path]:
    paths = sorted(each for each in folder.rglob("*") if each.is_file())
    by_origin = groupby(paths, lambda each: each.parent.name)
    return [path for name, own in by_origin for path in islice(own, FEW if name.startswith(thinned) else None)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, nargs="?")
    parser.add_argument("sources", type=Path, nargs="?")
    parser.add_argument("--corpus", type=Path, nargs="+", metavar="FOLDER", help="in place of DATA and SOURCES")
    parser.add_argument("--resume", type=Path, metavar="FILE", help="keeps each file's result for the next run")
    parser.add_argument("--few", nargs="+", default=[], metavar="PREFIX", help=f"read only {FEW} files of such origins")
    options = parser.parse_args()
    if options.corpus:
        folders = {each.name: each for each in options.corpus}
    elif options.sources:
        folders = {name: options.data / name for name in SETS}
        folders |= {f"real sources, {split}": options.sources / split for split in ("train", "test")}
    else:
        parser.error("give DATA and SOURCES, or --corpus")
    groups = {name: files_in(folder, tuple(options.few)) for name, folder in folders.items()}
    report(groups, check_all([path for paths in groups.values() for path in paths], options.resume))


if __name__ == "__main__":
    main()
