"""Error rates of the verdicts on the public sets. It rewrites its tables in docs/error-rates.md.

    python -m benchmarks error_rates DATA SOURCES WORK [--studies NAME...]

DATA holds the public image sets, and SOURCES is the `train` folder of the corpus's `sources`. WORK keeps every
measurement, so a second run takes minutes and not hours. No user of any case was seen by the models that judge it.
"""

import argparse
from collections import Counter
from pathlib import Path

import numpy as np

from benchmarks.support.rate_tables import Rate, publish
from benchmarks.support.real_users import FOLDS, Bench, Person
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.methods import METHODS, family_of
from mepesd_gui.records.results import CLEAN, CONFIRMED, LEAD, NOTHING_FOUND, SUSPECTED

CASE_SIZE, PHOTOS = 30, 20
PAYLOADS = {"j-uniward": 0.4, "uerd": 0.4, "nsf5": 0.2, "steghide": 0.5, "outguess": 0.5}
PROCESSING = [*(("saved twice", quality) for quality in (60, 65, 80, 85, 88, 92, 95))]
PROCESSING += [("turned",)] * 3 + [("screenshot",)] * 2 + [("resaved",)] * 3
SENDERS = "400-pixel JPEGs from one service"


class Study:
    """Each fold is one case of 30: a third of the senders, Flickr accounts and cameras, and some grey users."""

    def __init__(self, data, sources, work):
        self.bench = Bench(work)
        self.sets = {
            name: [Person.of(folder) for folder in sorted((data / name).iterdir())]
            for name in ("senders", "flickr", "cameras")
        }
        self.fold = {each.source: place % FOLDS for people in self.sets.values() for place, each in enumerate(people)}
        self.models = self.bench.held_out_models(data, sources, self.fold)
        self.sets["bows2"] = Person.dealt("bows2", sorted((data / "bows2/test").iterdir())[:525], 21)
        self.fold |= {each.source: place % FOLDS for place, each in enumerate(self.sets["bows2"])}
        everyone = [each for people in self.sets.values() for each in people]
        self.cases = [
            [each for each in everyone if self.fold[each.source] == fold][:CASE_SIZE] for fold in range(FOLDS)
        ]
        self.senders = self.sets["senders"]
        self.processed = [each.first(16).treated(*how) for each, how in zip(self.senders[::2], PROCESSING, strict=True)]

    def among_others(self, *people, with_power=False):
        """The first of these people in their fold's case, in place of their innocent selves; and everyone else."""
        fold, taken = self.fold[people[0].source], {each.source for each in people}
        case = [*people, *(each for each in self.cases[fold] if each.source not in taken)]
        users, files = self.bench.judge(case, self.models[fold], (0,) * with_power, with_power)
        return users, files[0]

    def results(self, people, **options):
        return [self.among_others(person, **options)[0][0] for person in people]


def leads(results):
    return Rate.of(each.verdict == LEAD for each in results)


def few_carriers(study):
    rows = []
    for carriers, photos in ((3, PHOTOS), (1, PHOTOS), (3, 3)):
        found = [
            study.among_others(each.first(photos).treated("steghide", 0.5, carriers), with_power=photos == 3)
            for each in study.senders
        ]
        case = f"Steghide at half its capacity in {carriers} of {photos} photos"
        rows.append(("jpeg-coarse", f"{case} ({SENDERS}) made a lead", leads(users[0] for users, _ in found)))
        if carriers < photos:
            on_top = (
                users[0].verdict == LEAD
                and set(np.argsort([-each.score for each in files])[:carriers]) == {*range(carriers)}
                for users, files in found
            )
            rows.append(("", "The same, and the carriers scored above all the user's other files", Rate.of(on_top)))
        else:
            rows.append(
                ("", "The same user was cleared", Rate.of(users[0].verdict == NOTHING_FOUND for users, _ in found))
            )
    for treatment in ("bits in a row", "scattered bits"):
        found = [study.among_others(each.first(10).treated(treatment, 10_000, 1)) for each in study.senders]
        case = f"10 kB of {treatment} in one PNG among 10 photos, made from 400-pixel JPEGs, made a lead"
        rows.append(("colour", case, leads(users[0] for users, _ in found)))
        rows.append(
            ("", "The same, by the file's statistics alone", Rate.of(bool(files[0].family) for _, files in found))
        )
    return rows


def innocent_sets(study):
    results = {}
    for case, models in zip(study.cases, study.models, strict=True):
        results |= zip((each.source for each in case), study.bench.judge(case, models, None)[0], strict=True)
    groups = {
        name: [results[each.source] for each in people if each.source in results] for name, people in study.sets.items()
    }
    groups["processed"] = study.results(study.processed, with_power=True)
    print(Counter(each.reason for each in groups["senders"]))
    names = {
        "senders": ("jpeg-coarse", f"Innocent senders of {SENDERS}"),
        "processed": ("", "Innocent senders, saved twice, turned or in screenshots"),
        "flickr": ("", "Innocent Flickr accounts, 15 small photos each"),
        "cameras": ("", "Innocent cameras, 4 to 10 crops each"),
        "bows2": ("grey", "Innocent users of 25 grey BOWS2 images"),
    }
    return [
        (
            *names[name],
            leads(found),
            Rate.of(each.verdict == NOTHING_FOUND for each in found),
            Rate.of(each.checks == CLEAN for each in found),
        )
        for name, found in groups.items()
    ]


def innocent_cases(study, count=150):
    """Cases of 1 to 30 users."""
    rng = keyed_rng("innocent cases")
    pools = [
        ([*case, *(each for each in study.processed if study.fold[each.source] == fold)], study.models[fold])
        for fold, case in enumerate(study.cases)
    ]
    accused, cases = Counter(), []
    for number in range(count):
        pool, models = pools[number % len(pools)]
        drawn = [pool[place] for place in rng.permutation(len(pool))[: rng.choice([1, 3, 8, 15, 30])]]
        people = list({each.source: each for each in drawn}.values())
        results = study.bench.judge(people, models)[0]
        own = [person.source for person, result in zip(people, results, strict=True) if result.verdict == LEAD]
        accused.update(own)
        cases.append(bool(own))
    print(accused)
    rows = [("any", "Cases of only innocent users, drawn from the public sets, that showed any lead", Rate.of(cases))]
    wholes = zip(study.cases, study.models, strict=True)
    files = [file for case, models in wholes for held in study.bench.judge(case, models)[1] for file in held]
    for status, about in ((CONFIRMED, "confirmed by a quick check"), (SUSPECTED, "suspected")):
        rows.append(("any", f"Innocent files that were {about}", Rate.of(file.status == status for file in files)))
    return rows


def every_photo(study):
    rows = []
    for name, kind, about, shares in (
        ("senders", "jpeg-coarse", SENDERS, (1, 0.5, 0.25)),
        ("flickr", "jpeg-fine", "15 small, finely compressed JPEGs", (1,)),
    ):
        for method, share in ((method, share) for method in PAYLOADS for share in shares):
            payload, first, results = PAYLOADS[method] * share, [], []
            for person in study.sets[name][:: 1 if share == 1 else 2]:
                photos = person.first(PHOTOS if METHODS[method].unit == "capacity" else None)
                own, *others = study.among_others(photos.treated(method, payload))[0]
                first.append(own.score > max(each.score for each in others))
                results.append(own)
            named = Rate.of(each.family == family_of(method).method for each in results if each.verdict == LEAD)
            case = f"{METHODS[method].label} at {METHODS[method].amount(payload)} in every photo ({about})"
            rows.append((kind if share == 1 else "", case, leads(results), Rate.of(first), named))
            print(rows[-1], flush=True)
    return rows


def several_hiders(study):
    methods, together = ("j-uniward", "nsf5", "steghide"), []
    for case in study.cases:
        senders = [each for each in study.senders if each in case]
        for start in (0, 3, 6):
            hiders = [
                each.first(PHOTOS if method == "steghide" else None).treated(method, PAYLOADS[method])
                for each, method in zip(senders[start : start + 3], methods, strict=True)
            ]
            together.append(all(each.verdict == LEAD for each in study.among_others(*hiders)[0][:3]))
    everyone, alone = [], []
    for case, models in zip(study.cases, study.models, strict=True):
        senders = [each for each in study.senders if each in case]
        everyone += study.bench.judge([each.treated("j-uniward", 0.4) for each in senders], models, None, True)[0]
        alone += [study.bench.judge([each.first(PHOTOS).treated("steghide", 0.5)], models)[0][0] for each in senders]
    return [
        ("", "Three senders hide at once, with J-UNIWARD, nsF5 and Steghide, and all are leads", Rate.of(together)),
        ("", "A sender alone in the case, with Steghide in 20 photos, is a lead", leads(alone)),
        ("", "A case's ten senders all hide J-UNIWARD 0.4: each is a lead", leads(everyone)),
        ("", "The same senders are cleared", Rate.of(each.verdict == NOTHING_FOUND for each in everyone)),
    ]


def would_have_been_caught(study):
    """Every second sender, with each family's claimed amount planted under new keys."""
    rows = []
    for photos in (3, 5, 10, 30):
        people = [each.first(photos) for each in study.senders[photos % 2 :: 2]]
        every, one = {method: [] for method in ("j-uniward", "nsf5", "steghide", "outguess")}, []
        for person, claims in zip(people, study.results(people, with_power=True), strict=True):
            for method, amount in claims.in_every_image.items():
                every[method] += study.results([person.treated(method, amount.payload)])
            for method, amount in claims.in_one_image.items():
                one += study.results([person.treated(method, amount.payload, 1)])
        rows.append(("", f"{photos} photos", *map(leads, every.values()), leads(one)))
        print(rows[-1], flush=True)
    return rows


# Each study's column headings.
STUDIES = {
    few_carriers: ("Case", "Result"),
    innocent_sets: ("Users", "Leads", "Nothing found", "Clean checks"),
    innocent_cases: ("Case", "Result"),
    every_photo: ("Case", "A lead", "Ranked first", "Leads that named the family"),
    several_hiders: ("Case", "Result"),
    would_have_been_caught: ("User", "J-UNIWARD", "nsF5", "Steghide", "OutGuess", "In one photo"),
}

if __name__ == "__main__":
    names = {each.__name__: each for each in STUDIES}
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("data", "sources", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--studies", nargs="*", choices=names, default=list(names), help="the rest keep their results")
    options = parser.parse_args()
    whole = Study(options.data, options.sources, options.work)
    for each in options.studies:
        rows = names[each](whole)
        print(*rows, sep="\n", flush=True)
        publish(each, {"headings": STUDIES[names[each]], "rows": rows})
