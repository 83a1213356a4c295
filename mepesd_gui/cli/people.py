"""The commands that put right who holds which files."""

import argparse
from pathlib import Path

from mepesd_gui.cli.options import add_case, positive
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.progress import Monitor

_PATH_HELP = "a path as the case shows it, a folder above it, or a pattern with * and ?"


def _say(text: str) -> int:
    from mepesd_gui.report.tables import visible

    print(visible(text))
    return 0


def people(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.report.words import counted
    from mepesd_gui.workflows.custody import evidence_items
    from mepesd_gui.workflows.people import imports, people

    for user, files, excluded in people(options.case):
        _say(f"{user.name}: {counted(files, 'file')}" + (f", {excluded:,} excluded" if excluded else ""))
    print()
    for each in imports(options.case):
        stopped = "" if each.finished else " (stopped)"
        _say(f"Import {each.number}, {each.time}{stopped}: {counted(each.files, 'file')} from {each.evidence}")
    print()
    for item in evidence_items(options.case):
        label = f" (labelled {item.label})" if item.label else ""
        _say(f"Item {item.number}{label}: {counted(item.files, 'file')} in {printable(item.root)}")
    return 0


def rename_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("name", metavar="NAME")
    parser.add_argument("new_name", metavar="NEW_NAME")


def rename(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.people import rename

    return _say(rename(options.case, options.name, options.new_name))


def merge_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("names", nargs="+", metavar="NAME")
    parser.add_argument("--into", required=True, metavar="NAME", help="the person who takes over their files")


def merge(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.people import merge

    return _say(merge(options.case, options.names, options.into))


def split_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("name", metavar="NAME", help="the person who holds the files now")
    parser.add_argument("paths", nargs="+", metavar="PATH", help=_PATH_HELP)
    parser.add_argument("--to", required=True, metavar="NAME", help="the new person")
    parser.add_argument("--join", action="store_true", help="the person named by --to exists already")


def split(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.people import select_files, split

    return _say(split(options.case, select_files(options.case, options.name, options.paths), options.to, options.join))


def include_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument("paths", nargs="*", metavar="PATH", help=_PATH_HELP)
    parser.add_argument("--user", metavar="NAME", help="this person's files: all, or those at the paths")


def _selected(options: argparse.Namespace) -> list[int]:
    from mepesd_gui.workflows.people import select_files

    if options.user is None and not options.paths:
        raise MepesdError("Name the files by their paths, or a person with --user.")
    return select_files(options.case, options.user, options.paths)


def include(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.people import include

    return _say(include(options.case, _selected(options)))


def exclude_options(parser: argparse.ArgumentParser) -> None:
    include_options(parser)
    why = parser.add_mutually_exclusive_group(required=True)
    why.add_argument("--reason", metavar="TEXT", help="recorded in the case, for the report")
    why.add_argument("--known", type=Path, metavar="HASHES", help="a list of the MD5, SHA-1 or SHA-256 of known files")


def exclude(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.known_files import exclude_known
    from mepesd_gui.workflows.people import exclude

    if options.known is None:
        return _say(exclude(options.case, _selected(options), options.reason))
    if options.user is not None or options.paths:
        raise MepesdError("--known applies to the whole case, so it takes no paths and no --user.")
    return _say(exclude_known(options.case, options.known, monitor))


def undo_import_options(parser: argparse.ArgumentParser) -> None:
    add_case(parser)
    parser.add_argument(
        "number", nargs="?", type=positive, metavar="NUMBER", help="as `mepesd people` prints it (default: the last)"
    )


def undo_import(options: argparse.Namespace, _: Monitor) -> int:
    from mepesd_gui.workflows.people import undo_import

    return _say(undo_import(options.case, options.number))
