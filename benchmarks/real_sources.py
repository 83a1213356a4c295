"""Error rates of the verdicts on real users, cross-validated by user in five folds.

    python benchmarks/real_sources.py DATA WORK

DATA holds the public image sets. WORK keeps features, so a second run takes minutes and not an hour.
Every verdict counted comes from detectors and references that were fitted without that user.
"""

import argparse
from collections import defaultdict
from functools import cache
from pathlib import Path

import numpy as np
from real_users import Person, described, projected, with_shifts_of

from mepesd_gui.detectors.learned.model import DetectorModel
from mepesd_gui.detectors.measure import detector_for
from mepesd_gui.networks.weights import ModelSet, read_weights, write_weights
from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.results import LEAD, NOTHING_FOUND
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.scoring.verdicts import judge
from mepesd_gui.training.detector import TUNING, training_groups
from mepesd_gui.training.fitting import fit_detector

FOLDS = 5
TRAINING_SETS = ("bows2/train", "senders", "flickr", "cameras", "lossless-colour")
PAYLOADS = {"j-uniward": 0.4, "uerd": 0.4, "nsf5": 0.2, "steghide": 0.5, "outguess": 0.5}
TOOL_IMAGES = {"steghide": 20, "outguess": 10}  # the real tools are slow; fewer images only make it harder


class Study:
    def __init__(self, data, work):
        self.data, self.work = data, work
        self.sets = {
            name: [
                Person(f"{name}/{folder.name}", tuple(sorted(folder.iterdir())))
                for folder in sorted((data / name).iterdir())
            ]
            for name in TRAINING_SETS[1:]
        }
        self.folds = {
            person.source: number % FOLDS for people in self.sets.values() for number, person in enumerate(people)
        }
        test = sorted((data / "bows2/test").iterdir())
        self.sets["bows2"] = [Person(f"bows2/{number}", tuple(test[number::40][:25])) for number in range(20)]
        self.sets["processed"] = [
            Person(person.source, person.files[:16], treatment)
            for person, treatment in zip(
                self.sets["senders"][::2],
                [
                    *(f"saved {quality}" for quality in (60, 65, 80, 85, 88, 92, 95)),
                    *["turned"] * 3,
                    *["screenshot"] * 2,
                    *["resaved"] * 3,
                ],
                strict=True,
            )
        ]
        self.images = cache(lambda person: described(person, work / "users"))
        self.model = cache(self._model)
        self.vectors = cache(self._vectors)

    def _model(self, fold, domain):
        if domain == "grey":  # the shipped one: no grey user here was trained on
            return detector_for(ModelSet(), domain)
        paths = [self.work / f"{domain}-{each}.safetensors" for each in range(FOLDS)]
        if not paths[fold].exists():
            settings = TrainingSettings(
                tuple(self.data / name for name in TRAINING_SETS), self.work, preset="thorough", domain=domain
            )
            _, targets, _, groups = training_groups(settings, Monitor())
            for each, path in enumerate(paths):
                rest = [group for group in groups if self.folds.get(group.source) != each]
                write_weights(path, fit_detector(domain, rest, targets, TUNING[domain], Monitor()).to_weights())
        return DetectorModel.from_weights(read_weights(paths[fold]))

    def innocent_self(self, person):
        return next(each for people in self.sets.values() for each in people if each.source == person.source)

    def _vectors(self, person, fold):
        images = (
            with_shifts_of(described(person, self.work / "users"), self.images(self.innocent_self(person)))
            if person.payload
            else self.images(person)
        )
        return projected(images, lambda domain: self.model(fold, domain))

    def judge(self, people, fold):
        users = {number: self.vectors(person, fold) for number, person in enumerate(people)}
        return list(
            judge(users, lambda domain: self.model(fold, domain), DEFAULT_FALSE_ALARM, Monitor()).findings.values()
        )

    def findings(self, people, wanted=None):
        """Each wanted user's finding, from the fold that never saw them."""
        folds = [self.folds.get(person.source, 0) for person in people]
        wanted = range(len(people)) if wanted is None else wanted
        judged = {fold: self.judge(people, fold) for fold in {folds[number] for number in wanted}}
        return [judged[folds[number]][number] for number in wanted]


def rate(values):
    """With a 95% bootstrap interval. Each value belongs to one source."""
    values = np.array(values, float)
    low, high = np.percentile(keyed_rng("interval").choice(values, (4000, len(values))).mean(axis=1), (2.5, 97.5))
    return (
        f"{values.sum():.0f}/{len(values)} ({low:.0%}–{high:.0%})"
        if low < high
        else f"{values.sum():.0f}/{len(values)}"
    )


def guilty(person, method, payload):
    return Person(person.source, person.files[: TOOL_IMAGES.get(method)], method, payload)


def innocent_cases(study, count=200):
    rng, cases, accused = keyed_rng("innocent cases"), [], defaultdict(int)
    kinds = [
        ["senders"],
        ["flickr"],
        ["cameras"],
        ["bows2"],
        ["senders", "processed"],
        ["lossless-colour", "bows2"],
        *[list(study.sets)] * 4,
    ]
    for number in range(count):
        everyone = [person for name in kinds[number % len(kinds)] for person in study.sets[name]]
        drawn = [everyone[index] for index in rng.permutation(len(everyone))[: rng.choice([1, 3, 8, 15, 30])]]
        people = list({person.source: person for person in drawn}.values())
        leads = [
            person for person, finding in zip(people, study.findings(people), strict=True) if finding.verdict == LEAD
        ]
        cases.append({person.source for person in leads})
        for person in leads:
            accused[f"{person.source} {person.treatment}".strip()] += 1
    sources = sorted({person.source for people in study.sets.values() for person in people})
    resampled = []
    for _ in range(2000):  # a source drawn twice makes its cases twice as common
        draws = dict(zip(sources, rng.multinomial(len(sources), np.full(len(sources), 1 / len(sources))), strict=True))
        resampled.append(np.mean([max((draws[source] for source in case), default=0) for case in cases]))
    print(
        f"All-innocent cases with a lead: {sum(map(bool, cases))}/{count}, 95% interval "
        f"{np.percentile(resampled, 2.5):.1%}–{np.percentile(resampled, 97.5):.1%}; {dict(accused)}"
    )


def whole_sets(study):
    for name, people in study.sets.items():
        findings = study.findings(people)
        print(
            f"{name}: nothing found {rate([each.verdict == NOTHING_FOUND for each in findings])}, leads "
            f"{sum(each.verdict == LEAD for each in findings)}"
        )
        if name == "senders":
            print(
                *(
                    f"  {person.source}: {each.verdict}, {each.reason}"
                    for person, each in zip(people, findings, strict=True)
                    if each.verdict != NOTHING_FOUND
                ),
                sep="\n",
            )


def planted(study):
    print("| Set | Method | Payload | First | Lead | Family named |\n|---|---|---|---|---|---|")
    for name in ("senders", "flickr"):
        people = study.sets[name]
        for method, full in PAYLOADS.items():
            for share in (1, 0.5, 0.25):
                results = []
                for number in range(0, len(people), 1 if share == 1 else 2):
                    case = [
                        guilty(person, method, full * share) if index == number else person
                        for index, person in enumerate(people)
                    ]
                    findings = study.judge(case, study.folds[people[number].source])
                    own = findings.pop(number)
                    results.append(
                        (
                            own.score > max(each.score for each in findings),
                            own.verdict == LEAD,
                            own.family == method.replace("uerd", "j-uniward"),
                        )
                    )
                first, lead, named = zip(*results, strict=True)
                print(
                    f"| {name} | {method} | {full * share:g} | {rate(first)} | {rate(lead)} | {sum(named)} |",
                    flush=True,
                )


def special_cases(study):
    senders = study.sets["senders"]
    found = []
    for start in range(10):
        numbers = dict(zip((start, start + 10, start + 20), ("j-uniward", "nsf5", "steghide"), strict=True))
        case = [
            guilty(person, numbers[index], PAYLOADS[numbers[index]]) if index in numbers else person
            for index, person in enumerate(senders)
        ]
        found.append(all(each.verdict == LEAD for each in study.findings(case, list(numbers))))
    print(f"Three guilty senders at once, all leads: {rate(found)}")
    print(
        "A lone sender with 20 Steghide images is a lead: "
        f"{rate([study.findings([guilty(each, 'steghide', 0.5)])[0].verdict == LEAD for each in senders])}"
    )
    everyone = study.findings([guilty(person, "j-uniward", 0.4) for person in senders])
    print(
        f"Every sender hides J-UNIWARD 0.4: leads {rate([each.verdict == LEAD for each in everyone])}, "
        f"nothing found {sum(each.verdict == NOTHING_FOUND for each in everyone)}"
    )
    colour = [
        Person(person.source, person.files[half::2], "lsb-top", 0.1)
        for person in study.sets["lossless-colour"]
        for half in (0, 1)
    ]
    print(
        "Lowest bits in the top 10% of 12 colour images, among the senders, is a lead: "
        f"{rate([study.findings([person, *senders[1:]], [0])[0].verdict == LEAD for person in colour])}"
    )


def would_have_been_caught(study):
    senders = study.sets["senders"]
    claims = study.findings(senders)
    for offset, method in enumerate(("j-uniward", "nsf5", "steghide")):
        caught, payloads = [], []
        for number in range(offset % 2, len(senders), 2):
            if payload := claims[number].caught.get(method):
                case = [
                    Person(each.source, each.files, method, payload) if index == number else each
                    for index, each in enumerate(senders)
                ]
                caught.append(study.findings(case, [number])[0].verdict == LEAD)
                payloads.append(payload)
        print(f"Planting what would have been caught, {method} (median {np.median(payloads):g}): caught {rate(caught)}")


if __name__ == "__main__":
    parts = {
        part.__name__: part for part in (whole_sets, innocent_cases, planted, special_cases, would_have_been_caught)
    }
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    options = parser.parse_args()
    whole_study = Study(options.data, options.work)
    for part in options.parts:
        parts[part](whole_study)
