"""The commands that take evidence in and look after it."""

import argparse
from pathlib import Path

from mepesd_gui.cli.options import add_case, tell
from mepesd_gui.records.evidence import CASE_DETAILS
from mepesd_gui.records.progress import Monitor


def import_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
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

    tell(import_evidence(options.case, options.evidence, monitor))
    set_details(
        options.case, {key: printable(value) for key in CASE_DETAILS if (value := getattr(options, key)) is not None}
    )
    return 0


def verify_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)


def verify(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.report.tables import visible
    from mepesd_gui.workflows.custody import verify

    result = verify(options.case, monitor)
    for path, problem in result.problems:
        print(f"{visible(path)}: {problem}")
    print(result.summary)
    return 0 if result.intact else 1


def relink_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("evidence", type=Path, metavar="EVIDENCE", help="where the evidence is now")


def relink(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.custody import relink

    print(relink(options.case, options.evidence, monitor))
    return 0
