"""Hiders among real cameras, messengers and photo accounts. It rewrites its tables in docs/error-rates.md.

    python -m benchmarks real_sources SOURCES WORK

SOURCES is the `test` folder that sources.py writes. Each of its JPEG sources in turn hides data in all of 12 photos,
among 29 others drawn at random. The others pass through the writer that planted the data, less the message.
"""

import argparse
from collections import defaultdict
from pathlib import Path

from benchmarks.support.rate_tables import Rate, publish
from benchmarks.support.real_users import Bench, Person
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.methods import METHODS
from mepesd_gui.records.results import CLEAN, INNOCENT_BAND_TOP, LEAD, NOTHING_FOUND

CASE_SIZE, PHOTOS, INNOCENT_CASES = 30, 12, 150
PAYLOADS = {"j-uniward": 0.4, "uerd": 0.4, "nsf5": 0.2, "outguess": 0.25, "steghide": 0.25}
# Each kind of source: its heading, its words, and the stratum under which the report prints it.
KINDS = {
    "camera": ("Cameras", "cameras and phones", "jpeg-fine"),
    "messenger": ("Messengers", "messenger users", "jpeg-coarse"),
    "flickr": ("Flickr", "Flickr accounts", "jpeg-fine"),
}


def kind_of(person):
    return person.source.split("/")[1].split("-")[0]


class Study:
    def __init__(self, sources, work):
        self.bench = Bench(work)
        self.everyone = [Person.of(folder, PHOTOS) for folder in sorted(sources.iterdir()) if folder.is_dir()]
        self.people = [each for each in self.everyone if kind_of(each) in KINDS]

    def through(self, writer):
        return [each.treated(writer) if each in self.people else each for each in self.everyone]

    def hiding(self, person, method):
        writer = "resaved" if method == "outguess" else "rewritten"
        others = [each.treated(writer) for each in self.people if each != person]
        drawn = keyed_rng("others", person.source, method).permutation(len(others))[: CASE_SIZE - 1]
        case = [person.treated(method, PAYLOADS[method]), *(others[place] for place in drawn)]
        result = self.bench.judge(case, ModelSet())[0][0]
        if result.verdict != LEAD and result.score < INNOCENT_BAND_TOP:  # only then could the hider be cleared
            result = self.bench.judge(case, ModelSet(), (0,), re_embed_carriers=True)[0][0]
        print(person.source, method, result.verdict, f"{result.score:.1f}", result.family, flush=True)
        return result

    def by_kind(self, results, holds):
        pairs = list(zip(self.people, results, strict=True))
        return [Rate.of(holds(result) for person, result in pairs if kind_of(person) == kind) for kind in KINDS]


def real_hiders(study):
    rows, reported = [], []
    for method, payload in PAYLOADS.items():
        results = [study.hiding(person, method) for person in study.people]
        cleared = Rate.of(each.verdict == NOTHING_FOUND for each in results)
        leads = study.by_kind(results, lambda result: result.verdict == LEAD)
        case = f"{METHODS[method].label} at {METHODS[method].amount(payload)}"
        rows.append(("", case, *leads, cleared))
        for (_, words, stratum), rate in zip(KINDS.values(), leads, strict=True):
            reported.append((stratum, f"{case} in all of {PHOTOS} photos ({words}) made a lead", rate))
    headings = ("Method", *(each[0] for each in KINDS.values()), "Wrongly cleared")
    return {"headings": headings, "rows": rows, "reported": reported}


def _verdicts(results):
    rates = [Rate.of(each.verdict == verdict for each in results) for verdict in (LEAD, NOTHING_FOUND)]
    return *rates, Rate.of(each.checks == CLEAN for each in results)


def real_innocents(study):
    """All the sources as one case."""
    results, by_kind = study.bench.judge(study.through("rewritten"), ModelSet(), None)[0], defaultdict(list)
    for person, result in zip(study.everyone, results, strict=True):
        print(person.source, result.verdict, result.score, result.reason)
        by_kind[kind_of(person) if person in study.people else ""].append(result)
    rows = [(stratum, f"Innocent {words}", *_verdicts(by_kind[kind])) for kind, (_, words, stratum) in KINDS.items()]
    rows.append(("", "Innocent sets of HEIC, lossless photos and screenshots", *_verdicts(by_kind[""])))
    resaved = study.bench.judge([each.treated("resaved") for each in study.people], ModelSet(), None)[0]
    rows.append(("", "The JPEG sources, saved again at quality 75", *_verdicts(resaved)))
    return {"headings": ("Users", "Leads", "Nothing found", "Clean checks"), "rows": rows}


def real_cases(study):
    """Cases of 1 to 30 innocent users."""
    rng, people, accused = keyed_rng("real cases"), study.through("rewritten"), []
    for _ in range(INNOCENT_CASES):
        drawn = [people[place] for place in rng.permutation(len(people))[: rng.choice([1, 3, 8, 15, 30])]]
        results = study.bench.judge(drawn, ModelSet())[0]
        accused.append([each.source for each, result in zip(drawn, results, strict=True) if result.verdict == LEAD])
    print([each for each in accused if each])
    what = "Cases of only innocent users, drawn from real cameras, messengers and photo sites, that showed any lead"
    return {"headings": ("Case", "Result"), "rows": [("any", what, Rate.of(accused))]}


if __name__ == "__main__":
    studies = {each.__name__: each for each in (real_innocents, real_cases, real_hiders)}
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("sources", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--studies", nargs="*", choices=studies, default=list(studies))
    options = parser.parse_args()
    whole = Study(options.sources, options.work)
    for name in options.studies:
        publish(name, studies[name](whole))
