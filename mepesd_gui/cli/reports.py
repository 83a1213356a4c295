"""The commands that record the examiner's views and hand results over."""

import argparse
from pathlib import Path

from mepesd_gui.cli.options import add_case, tell
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.notes import CONCLUSION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.report.words import counted


def _item_label(text: str) -> tuple[int, str]:
    number, equals, label = text.partition("=")
    if not equals or not number.strip().isdecimal():
        raise argparse.ArgumentTypeError(f"{text!r} is not an item's number and its label, such as 1=JS/4")
    return int(number), printable(label)


def report_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("out", type=Path, metavar="OUT.pdf")
    parser.add_argument(
        "--no-images", action="store_true", help="leave out the pictures, which may be unlawful to pass on"
    )
    parser.add_argument("--blur", action="store_true", help="blur the pictures, so that only their colours show")
    parser.add_argument("--lab", default="", metavar="NAME", help="the lab's name, for the head of the report")
    parser.add_argument("--logo", type=Path, metavar="FILE", help="the lab's logo, as a PNG or JPEG picture")
    parser.add_argument(
        "--item",
        type=_item_label,
        action="append",
        default=[],
        metavar="NUMBER=LABEL",
        help="the lab's own number for an evidence item that `mepesd people` lists; the case remembers it",
    )
    parser.add_argument("--include-payloads", action="store_true", help="print the data recovered from each exhibit")
    parser.add_argument("--include-passphrases", action="store_true", help="print the passphrases that opened them")
    parser.add_argument("--replace", action="store_true", help="replace OUT.pdf even if it is no report of this case")


def report(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.evidence.guard import FileInTheWay
    from mepesd_gui.workflows.custody import label_items
    from mepesd_gui.workflows.write_report import write_report

    included = not options.no_images, options.include_payloads, options.include_passphrases
    chosen = ReportOptions(*included, blur=options.blur, lab=printable(options.lab), logo=options.logo)
    if options.item:
        label_items(options.case, dict(options.item))
    try:
        tell(write_report(options.case, options.out, chosen, monitor, options.replace))
    except FileInTheWay as error:
        raise MepesdError(f"{error} To write over it, add --replace.") from None
    return 0


def export_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("folder", type=Path, metavar="FOLDER", help="a new or empty folder")


def export(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.hand_over import hand_over

    tell(hand_over(options.case, options.folder, monitor))
    return 0


def mark_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("paths", nargs="+", metavar="PATH", help="a path in the case, a folder or a pattern")
    parser.add_argument("--user", metavar="NAME", help="only this person's files")
    parser.add_argument("--exhibit", action=argparse.BooleanOptionalAction, help="make them exhibits, or withdraw them")
    parser.add_argument("--tags", metavar="TEXT", help="replaces their tags")
    parser.add_argument("--note", metavar="TEXT", help="replaces their note")


def mark(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.files import case_files
    from mepesd_gui.workflows.notes import annotate_file, mark_exhibits
    from mepesd_gui.workflows.people import select_files

    if options.exhibit is options.tags is options.note is None:
        raise MepesdError("Say what to record: --exhibit, --no-exhibit, --tags or --note.")
    chosen = set(select_files(options.case, options.user, options.paths))
    rows = [row for row in case_files(options.case) if row.file.id in chosen]
    if options.exhibit is not None:
        mark_exhibits(options.case, [row.file for row in rows], options.exhibit)
    for row in rows if (options.tags, options.note) != (None, None) else ():
        tags = row.note.tags if options.tags is None else printable(options.tags)
        annotate_file(options.case, row.file, tags, row.note.note if options.note is None else printable(options.note))
    tell(f"Marked {counted(len(rows), 'file')}.")
    return 0


def conclude_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("text", metavar="TEXT", help="replaces the conclusion; an empty text removes it")


def conclude(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.custody import set_details

    set_details(options.case, {CONCLUSION: printable(options.text)})
    return 0
