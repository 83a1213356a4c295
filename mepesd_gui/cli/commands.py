"""The commands of `mepesd`. Results go to standard output; progress and messages to standard error.

Each command imports its workflow only when it runs, which keeps --help quick.
"""

import argparse
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NoReturn

from mepesd_gui.cli import analysis, cluster, evidence, links, people, practice, reports, research, scan, train
from mepesd_gui.cli.options import add_case, tell
from mepesd_gui.records.progress import Monitor, Progress
from mepesd_gui.records.release import program_version

Command = tuple[str, Callable[[argparse.ArgumentParser], None], Callable[[argparse.Namespace, Monitor], int]]

COMMANDS: dict[str, Command] = {
    "demo": ("build and analyse a practice case, then open it", practice.demo_options, practice.demo),
    "import": ("add users to a case, creating it if need be", evidence.import_options, evidence.import_),
    "analyse": ("do the analysis that is still missing", analysis.analyse_options, analysis.analyse),
    "rank": ("print the ranking", analysis.rank_options, analysis.rank),
    "files": ("print every file, the most suspicious first", analysis.files_options, analysis.files),
    "links": ("print who shares a payload, a key, a carrier or an original", links.links_options, links.links),
    "scan": ("examine files with no case", scan.scan_options, scan.scan),
    "extract": ("write out the payloads that were recovered", scan.extract_options, scan.extract),
    "mark": ("tag files, write notes on them and make them exhibits", reports.mark_options, reports.mark),
    "conclude": ("record the examiner's conclusion for the report", reports.conclude_options, reports.conclude),
    "export": ("write CSV, JSON, hash lists and CASE/UCO to a folder", reports.export_options, reports.export),
    "report": ("write the PDF report", reports.report_options, reports.report),
    "verify": ("hash the evidence again and check the audit log", evidence.verify_options, evidence.verify),
    "relink": ("find moved evidence by its hashes", evidence.relink_options, evidence.relink),
    "people": ("list the people and the imports", add_case, people.people),
    "rename": ("give a person another name", people.rename_options, people.rename),
    "merge": ("make several people one", people.merge_options, people.merge),
    "split": ("give some of a person's files to another", people.split_options, people.split),
    "exclude": ("leave out a person, some files, or known files", people.exclude_options, people.exclude),
    "include": ("take excluded files in again", people.include_options, people.include),
    "undo-import": ("remove what an import added", people.undo_import_options, people.undo_import),
    "cluster": ("run a cluster's scheduler or one of its workers, over TLS", cluster.cluster_options, cluster.cluster),
    "train": ("train a detector or a network on your own covers", train.add_arguments, train.run),
    "calibrate": ("run Progonov's re-embedding experiment", research.calibrate_options, research.calibrate),
    "evaluate": ("run Zhong et al.'s experiments", research.evaluate_options, research.evaluate),
    "self-test": ("check known answers on this installation", lambda _: None, practice.self_test),
}


class _ProgressLine:
    """One line that rewrites itself on a terminal; a line every few seconds in a log."""

    def __init__(self) -> None:
        self._shown_at, self._stage = 0.0, ""

    def __call__(self, progress: Progress) -> None:
        if sys.stderr.isatty() and not progress.curves:
            print(
                f"\x1b[K{progress}",
                end="\r" if progress.done < progress.total else "\r\x1b[K",
                file=sys.stderr,
                flush=True,
            )
        elif progress.curves or progress.stage != self._stage or time.monotonic() - self._shown_at > 10:
            self._shown_at, self._stage = time.monotonic(), progress.stage
            print(progress, file=sys.stderr, flush=True)


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        """It quotes the arguments, which a shell's wildcard may have taken from the evidence."""
        self.print_usage(sys.stderr)
        tell(f"{self.prog}: error: {message}")
        self.exit(2)


def build_parser() -> argparse.ArgumentParser:
    parser = _Parser(
        prog="mepesd",
        usage="mepesd [CASE] | mepesd COMMAND ...",
        description="Find which of many people hide data in the images they share. With no command, opens the window.",
    )
    parser.add_argument("--version", action="version", version=f"mepesd {program_version()}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", prog="mepesd", required=True)
    for name, (purpose, add_options, run) in COMMANDS.items():
        command = commands.add_parser(name, help=purpose, description=f"{purpose[0].upper()}{purpose[1:]}.")
        add_options(command)
        command.set_defaults(run=run)
    return parser


def run_command(arguments: list[str]) -> int:
    if not arguments:
        return practice.open_window(None)
    case = Path(arguments[0])
    if len(arguments) == 1 and arguments[0] not in COMMANDS and (case.suffix == ".mepesd" or case.is_file()):
        from mepesd_gui.workflows.custody import check_case

        check_case(case)
        return practice.open_window(case)
    options = build_parser().parse_args(arguments)
    options.arguments = arguments
    status: int = options.run(options, Monitor(_ProgressLine()))
    sys.stdout.flush()
    return status
