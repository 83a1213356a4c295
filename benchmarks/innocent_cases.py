"""Put innocent people through `mepesd import` and `analyse`, at default settings, and count who is accused.

    python -m benchmarks innocent_cases CORPUS DATA WORK [--studies NAME...]

CORPUS is what `python -m benchmarks corpus` builds, and DATA holds the public image sets. WORK keeps the cases, so a
second run resumes. It rewrites its tables in docs/error-rates.md.
"""

import argparse
import json
import shutil
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from benchmarks.support.rate_tables import Rate, publish
from benchmarks.support.whole_case import mepesd
from mepesd_gui.case.file import open_case
from mepesd_gui.records.arrays import stable_number
from mepesd_gui.records.results import CLEAN, CONFIRMED, LEAD, NOTHING_FOUND, SUSPECTED
from mepesd_gui.report.sections.rates import KINDS, NOT_PHOTOGRAPHS
from mepesd_gui.statistics.strata import strata_of
from mepesd_gui.workflows.ranking import outcome_of

CASE_SIZE = 30


class Person(NamedTuple):
    result: dict  # the entry of `rank --json`
    files: list[tuple[str, dict]]  # each one's kind, and its entry of `files --json`


def _kinds(case):
    """By person and file hash: the stratum of each image that a statistic read."""
    with open_case(case) as opened:
        for user in opened.users():
            measured = opened.results.measurements(outcome_of(opened).recipe, user.id)
            read = {sha256: each for sha256, each in measured.items() if each.readings}
            for sha256, stratum in zip(read, strata_of(list(read.values())), strict=True):
                yield (user.name, sha256), stratum


def lossless_without_a_score(cases):
    """Of the images with more than 64×64 pixels."""
    unscored = []
    for case in cases:
        with open_case(case) as opened:
            large = (file for file in opened.files() if file.width * file.height > 64 * 64)
            unscored += [file.score is None for file in large if file.format in ("PNG", "GIF", "BMP", "TIFF")]
    return Rate(sum(unscored), len(unscored), independent=False)


def analysed(people, folder):
    """`people` are folders, or single files."""
    case = folder.with_suffix(".mepesd")
    if not folder.exists():
        for each in people:
            (folder / each.name).mkdir(parents=True)
            for path in sorted(each.iterdir()) if each.is_dir() else [each]:
                shutil.copyfile(path, folder / each.name / path.name)
        mepesd("import", case, folder)
    mepesd("analyse", case)
    kinds, files = dict(_kinds(case)), defaultdict(list)
    for each in json.loads(mepesd("files", case, "--json"))["files"]:
        files[each["user"]].append((kinds.get((each["user"], each["sha256"]), NOT_PHOTOGRAPHS), each))
        if each["status"] in (CONFIRMED, SUSPECTED):
            print(each["status"], each["path"], each["family"], [one["detail"] for one in each["findings"]])
    found = [Person(each, files[each["name"]]) for each in json.loads(mepesd("rank", case, "--json"))["users"]]
    print(case.name, [(each.result["name"], each.result["family"]) for each in found if is_lead(each)], flush=True)
    return found


def is_lead(person):
    return person.result["verdict"] == LEAD


def in_cases(folder, work):
    """The sub-folders, shuffled and dealt into cases of about 30."""
    people = sorted(folder.iterdir(), key=lambda each: stable_number(each.name))
    count = max(round(len(people) / CASE_SIZE), 1)
    return [analysed(people[number::count], work / f"{folder.name}-{number}") for number in range(count)]


def summary(what, cases, kind=""):
    people = [person for case in cases for person in case]
    statuses = [file["status"] for person in people for _, file in person.files]
    return (
        kind,
        what,
        Rate.of(any(map(is_lead, case)) for case in cases),
        Rate.of(map(is_lead, people)),
        *(Rate(statuses.count(each), len(statuses), independent=False) for each in (CONFIRMED, SUSPECTED)),
    )


_HEADINGS = ("Innocent material", "Cases with a lead", "Leads", "Files confirmed", "Files suspected")


def by_kind(cases):
    """A person counts under each kind of image that they hold."""
    people, rows = [person for case in cases for person in case], []
    for kind, words in KINDS.items():
        holders = [person for person in people if any(own == kind for own, _ in person.files)]
        statuses = [file["status"] for person in holders for own, file in person.files if own == kind]
        counts = (Rate(statuses.count(each), len(statuses), independent=False) for each in (CONFIRMED, SUSPECTED))
        rows += [(kind, words, Rate.of(map(is_lead, holders)), *counts)] if holders else []
    words = (
        "Innocent test people wrongly made leads",
        *(f"Innocent test images wrongly {each}" for each in (CONFIRMED, SUSPECTED)),
    )
    reported = [(kind, what, rate) for kind, _, *rates in rows for what, rate in zip(words, rates, strict=True)]
    return {"headings": ("Kind of image", *_HEADINGS[2:]), "rows": rows, "reported": reported}


def unseen(corpus, data, work):
    disks, edits = in_cases(corpus / "fourth-trial", work), in_cases(corpus / "trial-edits", work)
    publish("unseen_kinds", by_kind(disks + edits))
    rows = [
        summary("The origins of `fourth-trial`", disks),
        summary("Unused edits, and qualities from 30 to 100", edits),
    ]
    words = (
        "Test cases of about 30 innocent people that wrongly showed a lead",
        "Innocent test people who were wrongly made leads",
    )
    reported = [("any", what, rate) for what, rate in zip(words, rows[0][2:], strict=False)]
    people = [person.result for case in disks for person in case]
    print(f"Lossless images with no statistic: {lossless_without_a_score(work.glob('fourth-trial-*.mepesd'))}")
    print(f"Clean checks: {Rate.of(each['checks'] == CLEAN for each in people)}")
    print(f"Nothing found: {Rate.of(each['verdict'] == NOTHING_FOUND for each in people)}")
    return {"headings": _HEADINGS, "rows": rows, "reported": reported}


def known(corpus, data, work):
    """Sets that the calibration or the checks were made with."""
    senders = [each for each in sorted((data / "senders").iterdir()) if each.name != "sender-150"][:24]
    rows = [
        summary("`disk`", [analysed(sorted((corpus / "disk").iterdir()), work / "disk")]),
        summary(
            "Edited files that were once accused, beside 24 senders",
            [analysed([*(data / "innocents").iterdir(), *senders], work / "accused")],
        ),
    ]
    return {"headings": _HEADINGS, "rows": rows, "reported": []}


def senders(corpus, data, work):
    people = analysed(sorted((data / "senders").iterdir()), work / "senders")
    rates = (Rate.of(each.result["verdict"] == verdict for each in people) for verdict in (LEAD, NOTHING_FOUND))
    return {"headings": ("People", "Leads", "Nothing found"), "rows": [("", "Innocent `senders`", *rates)]}


if __name__ == "__main__":
    studies = {each.__name__: each for each in (known, senders, unseen)}
    parser = argparse.ArgumentParser(description=__doc__)
    for argument in ("corpus", "data", "work"):
        parser.add_argument(argument, type=Path)
    parser.add_argument("--studies", nargs="*", choices=studies, default=list(studies))
    options = parser.parse_args()
    for name in options.studies:
        publish(name, studies[name](options.corpus, options.data, options.work))
