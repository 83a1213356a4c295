"""Hiders among real cameras and messenger users. It rewrites its tables in docs/error-rates.md.

    python -m benchmarks real_sources CORPUS WORK [--studies NAME...]

CORPUS is what `python -m benchmarks corpus` builds. Each source in turn hides data in all of 12 photos, among 29
others drawn at random. Their files are as they came, or else pass through the hider's writer, less the message.
"""

import argparse
from pathlib import Path

from PIL import Image

from benchmarks.support.rate_tables import Rate, publish
from benchmarks.support.real_users import Bench, Person
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.domains import AS_TAKEN, COARSE, FINE
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.results import LEAD

CASE_SIZE, PHOTOS, MOST_CAMERAS = 30, 12, 15
PAYLOADS = {"j-uniward": 0.4, "uerd": 0.4, "nsf5": 0.2, "outguess": 0.25, "steghide": 0.25}
# Each kind of source: its words, and the stratum under which the report prints it.
KINDS = {
    "messenger": ("messenger photos", COARSE),
    "camera": ("camera originals", AS_TAKEN),
    "flickr": ("Flickr photos", FINE),
}
_STATISTICS = {"learned": "the trained detector", "sign-test": "the sign test", "exchange-rate": "the exchange rate"}
_HEADINGS = ("Hidden in all of 12", "A lead", "Among the first three", "A lead, one writer", "First three, one writer")


def is_jpeg(path):
    with Image.open(path) as image:
        return image.format in ("JPEG", "MPO")


def people_of(folders, kind):
    found = sorted(
        (each for folder in folders for each in folder.glob(f"{kind}-*")), key=lambda each: stable_number(each.name)
    )
    people = (Person.of(each, PHOTOS, is_jpeg) for each in found)
    return [each for each in people if len(each.photos) == PHOTOS]


def unseen_people(corpus):
    """The hiders by kind, who played no part in development, and everyone from whom their cases are drawn."""
    folders = [corpus / name for name in ("third-trial", "fourth-trial")]
    kinds = {kind: people_of(folders, kind) for kind in ("messenger", "camera")}
    return kinds, [person for kind in kinds for person in people_of([*folders, corpus / "seen"], kind)]


def outcome(bench, hider, others, models):
    """Whether the hider is a lead, and whether among the first three."""
    own, *rest = bench.judge([hider, *others], models)[0]
    return own.verdict == LEAD, sum((each.score or 0) > (own.score or 0) for each in rest) < 3


def conditions(kinds, everyone):
    """For each kind of source and method: its words, and each hider with the others of their case."""
    for kind, people in kinds.items():
        for method, payload in PAYLOADS.items():
            if kind == "camera" and METHODS[method].imitated:  # the real tools are too slow on originals
                continue
            cases = []
            for person in people[: MOST_CAMERAS if kind == "camera" else None]:
                others = [each for each in everyone if each != person]
                drawn = keyed_rng("others", person.source, method).permutation(len(others))[: CASE_SIZE - 1]
                cases.append((person.treated(method, payload), [others[place] for place in drawn]))
            yield kind, f"{METHODS[method].label} at {METHODS[method].amount(payload)}", cases


def hiders(bench, kinds, everyone):
    rows, reported = [], []
    for kind, hiding, cases in conditions(kinds, everyone):
        (words, stratum), found = KINDS[kind], []
        for hider, others in cases:
            rewritten = [each.treated("rewritten") for each in others]
            found.append([*outcome(bench, hider, others, ModelSet()), *outcome(bench, hider, rewritten, ModelSet())])
        rows.append(("", f"{words[0].upper()}{words[1:]}: {hiding}", *map(Rate.of, zip(*found, strict=True))))
        reported.append((stratum, f"{hiding} in all of {PHOTOS} {words} made a lead", rows[-1][2]))
        print(*rows[-1], sep=" | ", flush=True)
    return {"headings": _HEADINGS, "rows": rows, "reported": reported}


def jpeg_ablation(corpus, bench):
    """The leads among files as they came, when each statistic in turn abstains."""
    models = {"All": ModelSet()} | {f"Without {words}": bench.without(name) for name, words in _STATISTICS.items()}
    rows = []
    for kind, hiding, cases in conditions(*unseen_people(corpus)):
        leads = (sum(outcome(bench, *case, each)[0] for case in cases) for each in models.values())
        rows.append(("", f"{len(cases)} people's {KINDS[kind][0]}: {hiding}", *leads))
    return {"headings": ("Leads", *models), "rows": rows, "reported": []}


def unseen_hiders(corpus, bench):
    return hiders(bench, *unseen_people(corpus))


def flickr_hiders(corpus, bench):
    """The calibration saw these accounts' innocent photos."""
    kinds = {kind: people_of([corpus / "sources/test"], kind) for kind in KINDS}
    return hiders(bench, {"flickr": kinds["flickr"]}, [person for people in kinds.values() for person in people])


if __name__ == "__main__":
    studies = {each.__name__: each for each in (unseen_hiders, jpeg_ablation, flickr_hiders)}
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("corpus", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--studies", nargs="*", choices=studies, default=list(studies))
    options = parser.parse_args()
    for name in options.studies:
        publish(name, studies[name](options.corpus, Bench(options.work)))
