"""The command that prints what ties people or files together."""

import argparse
import sys

from mepesd_gui.cli.options import add_case, tell
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import awaiting


def links_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("--json", action="store_true")


def links(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.report.links import as_json, as_text
    from mepesd_gui.workflows.links import case_links

    found = case_links(options.case)
    if found.awaiting:
        tell(f"{awaiting(found.awaiting)}. Run: mepesd analyse")
    sys.stdout.write(as_json(found) if options.json else as_text(found))
    return 0
