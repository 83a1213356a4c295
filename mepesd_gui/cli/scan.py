"""The commands that examine loose files, and that write out payloads."""

import argparse
import sys
from pathlib import Path

from mepesd_gui.cli.options import add_case, add_computing, add_searching, passphrases_of, tell
from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.progress import Monitor


def _add_passphrases_choice(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--include-passphrases", action="store_true", help="name the passphrases in the manifest")


def scan_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("files", type=Path, nargs="+", metavar="FILE", help="images, or folders or archives of them")
    parser.add_argument("--json", action="store_true")
    parser.add_argument("--extract", type=Path, metavar="FOLDER", help="write the recovered payloads there")
    _add_passphrases_choice(parser)
    add_searching(parser)
    add_computing(parser)


def scan(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.report.file_tables import as_json, as_text
    from mepesd_gui.workflows.scan import scan

    settings = AnalysisSettings(
        device=options.device,
        workers=options.workers,
        models=options.models,
        searches=options.searches,
        deep=options.deep,
        passphrases=passphrases_of(options),
    )
    found = scan(options.files, settings, options.extract, monitor, options.include_passphrases)
    sys.stdout.write(as_json(found.rows) if options.json else as_text(found.rows, with_provenance=True))
    if found.extracted:
        tell(found.extracted)
    return 0


def extract_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="where to write; it is made if need be")
    _add_passphrases_choice(parser)


def extract(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.extract import extract

    tell(extract(options.case, options.folder, monitor, options.include_passphrases))
    return 0
