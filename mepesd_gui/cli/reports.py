"""The commands that hand results over."""

import argparse
from pathlib import Path

from mepesd_gui.cli.options import add_case, tell
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions


def report_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("out", type=Path, metavar="OUT.pdf")
    parser.add_argument(
        "--no-images", action="store_true", help="leave out the pictures, which may be unlawful to pass on"
    )


def report(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.write_report import write_report

    tell(write_report(options.case, options.out, ReportOptions(not options.no_images), monitor))
    return 0
