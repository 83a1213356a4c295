"""The commands that work on a case. Each imports its workflow only when it runs, which keeps --help quick."""

import argparse
import sys
from pathlib import Path

from mepesd_gui.cli.options import add_computing
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DETECTORS, RANKINGS, AnalysisSettings
from mepesd_gui.records.evidence import CASE_DETAILS
from mepesd_gui.records.progress import Monitor


def _case(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", type=Path, metavar="CASE", help="the case file, NAME.mepesd")


def _tell(message: object) -> None:
    print(message, file=sys.stderr)


def open_window(case: Path | None) -> int:
    from mepesd_gui.gui.app import run

    return run(case)


def demo_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--case", type=Path, help="where to make it (default: your data folder)")
    parser.add_argument("--photos", type=Path, metavar="FOLDER", help="cut the images from these photographs")
    parser.add_argument("--no-window", action="store_true", help="print the ranking instead")


def demo(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.report.tables import as_text
    from mepesd_gui.workflows.demo import make_demo
    from mepesd_gui.workflows.ranking import overview

    case = make_demo(options.case, options.photos, monitor)
    _tell(f"The practice case is {case}")
    print(as_text(overview(case)), end="", flush=True)
    return 0 if options.no_window else open_window(case)


def import_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)
    parser.add_argument(
        "evidence", nargs="+", type=Path, metavar="EVIDENCE", help="a folder or ZIP archive with one sub-folder a user"
    )
    for key in CASE_DETAILS:
        parser.add_argument(
            f"--{key.replace(' ', '-')}", dest=key, metavar="TEXT", help="recorded in the case, for the report"
        )


def import_(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.records.evidence import printable
    from mepesd_gui.workflows.custody import set_details
    from mepesd_gui.workflows.import_evidence import import_evidence

    _tell(import_evidence(options.case, options.evidence, monitor))
    set_details(
        options.case, {key: printable(value) for key in CASE_DETAILS if (value := getattr(options, key)) is not None}
    )
    return 0


def analyse_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)
    parser.add_argument(
        "--detector", choices=DETECTORS, default=DEFAULT_DETECTOR, help="also run this detector, as a second opinion"
    )
    parser.add_argument(
        "--false-alarm",
        type=float,
        metavar="RATE",
        help="share of all-innocent cases that may show a lead (default: 0.05)",
    )
    parser.add_argument("--seed", type=int, help="for tile samples and re-embedding keys (default: 2019)")
    parser.add_argument("--scheduler", metavar="ADDRESS", help="send the images to this Dask cluster")
    add_computing(parser)


def analyse(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.analyse import analyse
    from mepesd_gui.workflows.ranking import overview

    second = None if options.detector == DEFAULT_DETECTOR else options.detector
    settings = AnalysisSettings(
        second, options.device, options.workers, options.scheduler, options.models, options.seed, options.false_alarm
    )
    if warning := analyse(options.case, settings, monitor):
        _tell(warning)
    _tell(overview(options.case).sentence)
    return 0


def rank_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true")
    formats.add_argument("--csv", action="store_true")
    parser.add_argument(
        "--detector",
        choices=DETECTORS,
        default=DEFAULT_DETECTOR,
        help="order by this detector; verdicts stay the default's",
    )
    parser.add_argument("--ranking", choices=RANKINGS, default="pooled")


def rank(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.report import tables
    from mepesd_gui.workflows.ranking import overview

    shown = overview(options.case, options.detector, options.ranking)
    if shown.pending:
        _tell(f"{shown.pending:,} files have not been analysed yet. Run: mepesd analyse")
    sys.stdout.write((tables.as_json if options.json else tables.as_csv if options.csv else tables.as_text)(shown))
    return 0


def report_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)
    parser.add_argument("out", type=Path, metavar="OUT.pdf")
    parser.add_argument(
        "--no-images", action="store_true", help="leave out the pictures, which may be unlawful to pass on"
    )


def report(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.write_report import write_report

    _tell(write_report(options.case, options.out, not options.no_images, monitor))
    return 0


def verify_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)


def verify(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.report.tables import visible
    from mepesd_gui.workflows.custody import verify

    result = verify(options.case, monitor)
    for path, problem in result.problems:
        print(f"{visible(path)}: {problem}")
    print(result.summary)
    return 0 if result.intact else 1


def relink_options(parser: argparse.ArgumentParser) -> None:
    _case(parser)
    parser.add_argument("evidence", type=Path, metavar="EVIDENCE", help="where the evidence is now")


def relink(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.custody import relink

    print(relink(options.case, options.evidence, monitor))
    return 0


def self_test(_: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.self_test import self_test

    results = self_test(monitor)
    for name, fault in results:
        print(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
    return int(any(fault for _, fault in results))
