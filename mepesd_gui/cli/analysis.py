"""The commands that analyse a case and print its results."""

import argparse
import sys
from pathlib import Path

from mepesd_gui.cli.options import add_case, add_computing, add_searching, passphrases_of, tell
from mepesd_gui.records.analysis import DEFAULT_DETECTOR, DETECTORS, RANKINGS, AnalysisSettings
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import paragraph


def analyse_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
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
    parser.add_argument(
        "--cluster-key", type=Path, metavar="FILE", help="the file that `mepesd cluster scheduler` made"
    )
    add_searching(parser)
    add_computing(parser)


def analyse(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.analyse import analyse
    from mepesd_gui.workflows.ranking import overview

    second = None if options.detector == DEFAULT_DETECTOR else options.detector
    settings = AnalysisSettings(
        second,
        options.device,
        options.workers,
        options.scheduler,
        options.models,
        options.seed,
        options.false_alarm,
        options.searches,
        options.deep,
        passphrases=passphrases_of(options),
        cluster_key=options.cluster_key,
    )
    if warning := analyse(options.case, settings, monitor):
        tell(warning)
    tell(overview(options.case).sentence)
    return 0


def files_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    formats = parser.add_mutually_exclusive_group()
    formats.add_argument("--json", action="store_true")
    formats.add_argument("--csv", action="store_true")


def _warn(progress: str, running: bool, options: argparse.Namespace) -> None:
    """The text form says it on standard output."""
    advice = "Run: mepesd analyse" if progress and not running else ""
    if said := paragraph(progress if options.json or options.csv else "", advice):
        tell(said)


def files(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.report.file_tables import as_csv, as_json, as_text
    from mepesd_gui.report.overview import progress_text
    from mepesd_gui.workflows.files import files_and_state

    rows, state = files_and_state(options.case)
    _warn(progress_text(state, sum(row.awaiting for row in rows)), state == "running", options)
    sys.stdout.write(as_csv(rows) if options.csv else (as_json if options.json else as_text)(rows, state))
    return 0


def rank_options(parser: argparse.ArgumentParser) -> None:
    files_options(parser)
    parser.add_argument(
        "--detector",
        choices=DETECTORS,
        default=DEFAULT_DETECTOR,
        help="order by this detector; verdicts stay the default's",
    )
    parser.add_argument("--ranking", choices=RANKINGS, default="pooled")
    parser.add_argument(
        "--domain",
        choices=DOMAINS,
        help="the images that another ranking compares (default: those that most users hold)",
    )


def rank(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.report import tables
    from mepesd_gui.report.overview import progress_text
    from mepesd_gui.workflows.ranking import overview

    shown = overview(options.case, options.detector, options.ranking, options.domain)
    if shown.scope.domain:
        tell(shown.scope_text)
    _warn(progress_text(shown.state, shown.pending), shown.state == "running", options)
    sys.stdout.write((tables.as_json if options.json else tables.as_csv if options.csv else tables.as_text)(shown))
    return 0
