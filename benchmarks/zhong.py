"""Train every variant and baseline of Zhong et al. for the same CPU time, and rerun their tables and figures.

    python benchmarks/zhong.py DATA WORK [--minutes 30] [--more-covers FOLDER...] [--only NAME...]

DATA holds the public image sets. Stop it at any time: the same command goes on where it was. It prints the tables
of whatever is finished, and writes them to WORK/tables.md.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.networks.weights import ModelSet

VOTE, MMD = "vote", "mmd-clustering"


@dataclass(frozen=True)
class Entry:
    options: str  # of `mepesd train`
    suites: str = "payloads"
    part: str = "extractor"


ENTRIES = {
    "MEPESD": Entry("", "payloads images methods mixed-by-payload partial many-by-payload time"),
    "MEPESD-NEP": Entry("--maps none"),
    "MEPESD-TEP": Entry("--maps true"),
    "SEPESD": Entry("--fusions 1", "payloads methods"),
    "MEPESD-sum": Entry("--combine sum"),
    "MEPESD-untied": Entry("--untied", "payloads images"),
    "MEPESD_Xu": Entry("--backbone xunet"),
    "XuNet_SD": Entry("--backbone xunet --maps none", "payloads images"),
    "MDNNSD": Entry("--backbone mdnnsd", "payloads images mixed-by-payload"),
    "SRMQ1_SD": Entry("--backbone srmq1", "payloads images"),
    "MEPESD-JPEG": Entry("", part="jpeg-extractor"),
    "MDNNSD-JPEG": Entry("--backbone mdnnsd", part="jpeg-extractor"),
    "EEP-ND": Entry("", part="estimator"),
    "EEP-Original": Entry("--no-normalisation", part="estimator"),
}

# Each table's rows as (entry, ranking), and its columns as the suites' conditions that hold this text.
TABLES = {
    "Table 2": (
        [(name, ranking) for ranking in (MMD, VOTE) for name in ("MEPESD-NEP", "MEPESD", "MEPESD-TEP")],
        "payloads",
        "",
    ),
    "Table 3": ([(name, "classifier") for name in ("SRMQ1_SD", "XuNet_SD", "MDNNSD", "MEPESD")], "images", " 0.4"),
    "Figure 7": ([("SRMQ1_SD", MMD), ("XuNet_SD", MMD), ("MDNNSD", MMD), ("MEPESD", VOTE)], "payloads", ""),
    "Figure 8": ([("SEPESD", VOTE), ("MEPESD", VOTE)], "methods payloads", " 0.1"),
    "Section 4.4": ([("MEPESD-sum", VOTE), ("MEPESD", VOTE)], "payloads", ""),
    "Figure 9": ([("MDNNSD", MMD), ("MEPESD", VOTE)], "mixed-by-payload", ""),
    "Figure 10": ([("MEPESD", MMD), ("MEPESD", VOTE)], "partial", " 0.1 "),
    "Table 5": ([("MDNNSD-JPEG", MMD), ("MEPESD-JPEG", MMD)], "payloads", ""),
    "Figure 12": ([("MEPESD", "vote-threshold")], "many-by-payload", ""),
    "Figure 13": ([("XuNet_SD", MMD), ("MEPESD_Xu", MMD), ("MEPESD_Xu", VOTE)], "payloads", ""),
    "Tied and free weights": ([("MEPESD", "classifier"), ("MEPESD-untied", "classifier")], "images", ""),
}


def mepesd(*arguments):
    command = [sys.executable, "-m", "mepesd_gui", *map(str, arguments)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def run(name, options):
    entry, folder = ENTRIES[name], options.work / name
    common = ["--workers", 1, "--device", "cpu", *(["--limit", options.limit] if options.limit else [])]
    if not (folder / "model" / f"{entry.part}.md").exists():
        budget = [] if "srmq1" in entry.options else ["--minutes", options.minutes]  # it is fitted in one go
        covers = [options.data / "bows2/train", *options.more_covers]
        settings = ["--part", entry.part, "--models", "shipped", *entry.options.split(), *budget]
        mepesd("train", *covers, "--out", folder / "model", *settings, *common)
    if (folder / "finished").exists():
        return
    if entry.part == "estimator":
        wanted = ["--maps"]
    else:
        wanted = ["--detector", "extractor", "--suites", *entry.suites.split(), "--trials", options.trials]
        wanted += ["--rankings", VOTE, MMD, *(["vote-threshold"] if "many" in entry.suites else [])]
        wanted += ["--quality", 80, "--payloads", 0.1, 0.4] if entry.part == "jpeg-extractor" else []
    test = options.data / "bows2/test"
    printed = mepesd("evaluate", test, "--models", folder / "model", "--out", folder, *wanted, *common)
    (folder / "finished").write_text(printed)


def table(work, rows, suites, text):
    """Conditions go down the page, since some figures have dozens."""
    cells = defaultdict(dict)
    for name, ranking in rows:
        if (work / name / "finished").exists():
            for rate in csv.DictReader((work / name / "results.csv").read_text().splitlines()):
                if rate["ranking"] == ranking and rate["suite"] in suites.split() and text in rate["condition"]:
                    found, low, high = (100 * float(rate[key]) for key in ("rate", "low", "high"))
                    cells[f"{rate['condition']}: {rate['measure']}"][name, ranking] = (
                        f"{found:.1f}% ({low:.0f}–{high:.0f})"
                    )
    lines = [["", *(f"{name}, {ranking}" for name, ranking in rows)], ["---"] * (1 + len(rows))]
    lines += [[condition, *(found.get(row, "not run") for row in rows)] for condition, found in cells.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else "Not run."


def tables(work):
    finished = {name: work / name for name in ENTRIES if (work / name / "finished").exists()}
    sections = {
        "Training": "\n".join(
            f"- {name}: {ModelSet(folder / 'model').card(ENTRIES[name].part)['Training']}"
            for name, folder in finished.items()
        ),
        "Table 1": "\n".join(
            f"- {name}: {(folder / 'finished').read_text().strip()}"
            for name, folder in finished.items()
            if ENTRIES[name].part == "estimator"
        ),
        "Table 4": (finished["MEPESD"] / "times.md").read_text().strip() if "MEPESD" in finished else "",
    } | {title: table(work, *layout) for title, layout in TABLES.items()}
    return "\n".join(f"## {title}\n\n{text or 'Not run.'}\n" for title, text in sections.items())


def keep_one_budget(options):
    """Results of different budgets must never share a table."""
    plan = {key: str(getattr(options, key)) for key in ("minutes", "more_covers", "limit", "trials")}
    path = options.work / "plan.json"
    if path.exists() and json.loads(path.read_text()) != plan:
        sys.exit(f"{options.work} was begun with {path.read_text()}. Give the same, or another folder.")
    options.work.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(plan))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=30, help="core-minutes of training steps for each")
    parser.add_argument("--more-covers", type=Path, nargs="+", default=[], help="such as those of cut_covers.py")
    parser.add_argument("--only", nargs="+", choices=ENTRIES, default=list(ENTRIES), metavar="NAME")
    parser.add_argument("--limit", type=int, help="the most covers, for a trial run")
    parser.add_argument("--trials", type=int, default=400)
    options = parser.parse_args()
    keep_one_budget(options)
    for name in options.only:
        print(name, file=sys.stderr)
        run(name, options)
        (options.work / "tables.md").write_text(tables(options.work))
    print(tables(options.work))
