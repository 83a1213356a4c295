"""Options that several commands share."""

import argparse
import sys
from pathlib import Path

from mepesd_gui.records.analysis import DEFAULT_SEARCHES, DEVICES


def positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number above 0")
    return int(text)


def whole(text: str) -> int:
    if not text.isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not a whole number")
    return int(text)


def add_searching(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--deep", action="store_true", help="run the slow searches on every file that they apply to")
    parser.add_argument("--passphrases", type=Path, metavar="FILE", help="passphrases to try, one a line")
    parser.add_argument(
        "--searches",
        type=whole,
        metavar="FILES",
        help=f"how many of the likeliest files get the slow searches (default: {DEFAULT_SEARCHES})",
    )


def passphrases_of(options: argparse.Namespace) -> tuple[str, ...]:
    from mepesd_gui.evidence.passphrases import read_passphrases

    return read_passphrases(options.passphrases) if options.passphrases else ()


def add_workers(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--workers", type=positive, help="worker processes (default: one a core, at most 8)")


def add_computing(parser: argparse.ArgumentParser) -> None:
    add_workers(parser)
    parser.add_argument(
        "--device", choices=DEVICES, default="auto", help="where the networks run (default: a GPU where it gains)"
    )
    parser.add_argument(
        "--models",
        type=Path,
        metavar="FOLDER",
        help="a folder of your own models, `shipped`, or `paper` for the paper's own extractor (default: those in use)",
    )


def add_case(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("case", type=Path, metavar="CASE", help="the case file, NAME.mepesd")


def tell(message: object) -> None:
    """Any message may quote a name from the evidence."""
    from mepesd_gui.report.tables import visible_lines

    print(visible_lines(str(message)), file=sys.stderr)
