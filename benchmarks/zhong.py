"""Train every variant and baseline of Zhong et al. on one budget, and rerun their tables and figures.

    python -m benchmarks zhong DATA WORK [--minutes 30] [--gpu-steps N] [--only NAME...] [--train-only] [--publish]

DATA holds the public image sets. Stop it at any time: the same command goes on where it was. It prints the tables
of whatever is finished. With --publish it adds to zhong.json and rewrites docs/zhong-tables.md, so that the hours can
be spread over several machines; take an entry out of that file to have it run again.
"""

import argparse
import csv
import json
import subprocess
import sys
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path

from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.methods import METHODS

VOTE, MMD = "vote", "mmd-clustering"
PUBLISHED, PAGE = Path(__file__).with_suffix(".json"), Path(__file__).resolve().parents[1] / "docs/zhong-tables.md"
INTRODUCTION = """# Zhong et al.'s tables and figures

This page repeats the experiments of Zhong et al. on our data. Each heading is the number of the table or figure in
their paper. [Beside the papers](papers.md#what-the-variants-show) says what the results show, and
[explains each detector's name](papers.md#variants-and-baselines). `python -m benchmarks zhong` writes this page.

Each detector was trained once on `bows2/train`, and measured on `bows2/test`. Unless a section says otherwise, a trial
is a simulated case of 100 users with 200 images each, of whom one hides data. A figure is the share of {trials} trials
in which that user ranked first, so 1% is guessing. The 95% interval is in brackets, and it leaves out the luck of
training.

A row names the hiding method and its payload, in bits a pixel. A column names the detector and how it ranks the users:
by the Gaussian vote, or by the distance between users' features (MMD) and clustering.

"""
ABOUT = {
    "Training": "The networks were trained for this long, on this hardware.",
    "Table 1": "This compares the map estimator with its output normalised (EEP-ND) and without (EEP-Original). "
    "[The three measures](papers.md#the-map-estimator) say how close the estimated map is to the computed one.",
    "Table 4": "This is the time that it takes to rank the users of one case, once their features are known.",
    "Table 2": "This compares the network when it is given no map (NEP), the estimated map, and the true map (TEP).",
    "Table 3": "Each figure is the share of single images that are rightly called clean or not, so 50% is guessing.",
    "Figure 7": "This compares the paper's network with three earlier detectors.",
    "Figure 8": "This compares a network that takes in the map once (SEPESD) with one that does so three times.",
    "Section 4.4": "This compares adding the map to the features (MEPESD-sum) with multiplying them by it.",
    "Figure 9": "Here the guilty user mixes five hiding methods.",
    "Figure 10": "Here the guilty user hides data in only some of their images.",
    "Table 5": "Here the images are JPEGs of quality 80, and the payload is in bits for each non-zero coefficient.",
    "Figure 12": "Here any number of the 100 users may be guilty, and MEPESD flags each user whose votes pass a "
    "threshold. A dash marks a figure that needs a kind of user whom the case lacks.",
    "Figure 13": "This compares XuNet without the map (XuNet_SD) and with it (MEPESD_Xu).",
    "Tied and free weights": "This compares the network with [tied weights](papers.md#training-the-papers-network) "
    "and without. Each figure is the share of single images that are rightly called clean or not.",
}
RANKED_BY = {VOTE: " by vote", MMD: " by MMD", "classifier": ""}
MEASURES = {
    "above every innocent": "Guilty users who rank above every innocent one",
    "guilty flagged": "Guilty users flagged",
    "innocents flagged": "Innocent users flagged",
}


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


def one_worker(options):
    return ["--workers", 1, *(["--limit", options.limit] if options.limit else [])]


def on_gpu(name, options):
    """SRMQ1 takes no steps, and an estimator's wait for the CPU's true maps."""
    return options.gpu_steps and ENTRIES[name].part != "estimator" and name != "SRMQ1_SD"


def train(name, options):
    entry, model = ENTRIES[name], options.work / name / "model"
    if not (model / f"{entry.part}.md").exists():
        budget = ["--device", "cpu", *([] if name == "SRMQ1_SD" else ["--minutes", options.minutes])]
        budget = ["--device", "cuda", "--steps", options.gpu_steps] if on_gpu(name, options) else budget
        settings = ["--part", entry.part, "--models", "shipped", *entry.options.split(), *budget]
        mepesd("train", options.data / "bows2/train", "--out", model, *settings, *one_worker(options))


def measure(name, options):
    """Its training, what `evaluate` printed besides rates, and the rates."""
    entry, folder = ENTRIES[name], options.work / name
    training = ModelSet(folder / "model").card(entry.part)["Training"]
    found = {"training": f"{training.split(',')[0]} ({training.split('(')[1].split(',')[0]})", "rates": []}
    evaluate = ["evaluate", options.data / "bows2/test", "--models", folder / "model", "--out", folder]
    evaluate += ["--device", "cpu", *one_worker(options)]
    if entry.part == "estimator":
        return found | {"maps": mepesd(*evaluate, "--maps").strip()}
    evaluate += ["--detector", "extractor", "--trials", options.trials]
    evaluate += ["--quality", 80, "--payloads", 0.1, 0.4] if entry.part == "jpeg-extractor" else []
    # MMD draws every image's features for every user, which the suite of many guilty users does not need.
    for rankings, many in (((VOTE, MMD), False), (("vote-threshold",), True)):
        if suites := [suite for suite in entry.suites.split() if suite.startswith("many") == many]:
            mepesd(*evaluate, "--suites", *suites, "--rankings", *rankings)
            found["rates"] += csv.DictReader((folder / "results.csv").read_text("utf-8").splitlines())
    return found | ({"times": (folder / "times.md").read_text("utf-8").strip()} if "time" in entry.suites else {})


def in_words(condition):
    """Such as "s-uniward 0.1 in 10%" or "30 guilty at 0.2"."""
    method, _, rest = condition.partition(" ")
    said = f"{METHODS[method].label} at {rest}" if method in METHODS else condition[0].upper() + condition[1:]
    return f"{said} of the images" if said.endswith("%") else said


def table(finished, rows, suites, text):
    """Conditions go down the page. A table with several measures has one detector, and a column for each measure."""
    cells = defaultdict(dict)
    for name, ranking in rows:
        for rate in finished.get(name, {}).get("rates", ()):
            if rate["ranking"] == ranking and rate["suite"] in suites.split() and text in rate["condition"]:
                found, low, high = (100 * float(rate[key]) for key in ("rate", "low", "high"))
                column = MEASURES.get(rate["measure"]) or name + RANKED_BY[ranking]
                cells[in_words(rate["condition"])][column] = f"{found:.1f}% ({low:.0f}–{high:.0f})"
    many = suites.startswith("many")
    columns = list(MEASURES.values()) if many else [name + RANKED_BY[ranking] for name, ranking in rows]
    lines = [["Hidden", *columns], ["---"] * (1 + len(columns))]
    missing = "–" if many else "not run"
    lines += [[condition, *(found.get(each, missing) for each in columns)] for condition, found in cells.items()]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines) if cells else ""


def tables(finished):
    sections = {
        "Training": "\n".join(f"- {name}: {each['training']}" for name, each in finished.items()),
        "Table 1": "\n".join(f"- {name}: {each['maps']}" for name, each in finished.items() if "maps" in each),
        "Table 4": finished.get("MEPESD", {}).get("times"),
    } | {title: table(finished, *layout) for title, layout in TABLES.items()}
    return "\n".join(f"## {title}\n\n{ABOUT[title]}\n\n{text or 'Not run.'}\n" for title, text in sections.items())


def finished_entries(path, plan):
    """Results of different budgets must never share a table."""
    kept = json.loads(path.read_text("utf-8")) if path.exists() else {"plan": plan, "entries": {}}
    if kept["plan"] != plan:
        sys.exit(f"{path} was begun with {kept['plan']}. Give the same, or begin another.")
    return kept["entries"]


def keep(path, plan, entries):
    path.parent.mkdir(parents=True, exist_ok=True)
    in_order = {name: entries[name] for name in ENTRIES if name in entries}
    path.write_text(json.dumps({"plan": plan, "entries": in_order}, indent=1, ensure_ascii=False) + "\n", "utf-8")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--minutes", type=float, default=30.0, help="core-minutes of training steps for each")
    parser.add_argument("--gpu-steps", type=int, help="instead, the extractors share a GPU for so many steps each")
    parser.add_argument("--train-only", action="store_true", help="leave the measuring for later, or another machine")
    parser.add_argument("--only", nargs="*", choices=ENTRIES, default=list(ENTRIES), metavar="NAME")
    parser.add_argument("--limit", type=int, help="the most covers, for a trial run")
    parser.add_argument("--trials", type=int, default=400)
    parser.add_argument("--publish", action="store_true", help="keep the results in the repository, and in its docs")
    options = parser.parse_args()
    plan = {key: getattr(options, key) for key in ("minutes", "gpu_steps", "limit", "trials")}
    begun = options.work / "results.json"
    keep(begun, plan, finished_entries(begun, plan))
    results = PUBLISHED if options.publish else begun
    wanted = [name for name in options.only if name not in finished_entries(results, plan)]
    with ThreadPoolExecutor(len(ENTRIES)) as together:
        list(together.map(lambda name: train(name, options), [name for name in wanted if on_gpu(name, options)]))
    for name in wanted:
        print(name, file=sys.stderr)
        train(name, options)
        if not options.train_only:
            found = measure(name, options)
            keep(results, plan, finished_entries(results, plan) | {name: found})  # another run may have added its own
    printed = tables(finished_entries(results, plan))
    if options.publish:
        PAGE.write_text(INTRODUCTION.format(**plan) + printed, "utf-8")
    print(printed)
