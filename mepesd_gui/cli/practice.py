"""The window, the demo and the self-test."""

import argparse
from pathlib import Path

from mepesd_gui.cli.options import tell
from mepesd_gui.records.progress import Monitor


def open_window(case: Path | None) -> int:
    from mepesd_gui.gui.app import run

    return run(case)


def demo_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--case", type=Path, help="where to make it (default: your data folder)")
    parser.add_argument("--photos", type=Path, metavar="FOLDER", help="cut the images from these photographs")
    parser.add_argument("--no-window", action="store_true", help="print the ranking instead")


def demo(options: argparse.Namespace, monitor: Monitor) -> int:
    if not options.no_window:
        from mepesd_gui.gui.app import run

        return run(options.case, practice=True, photos=options.photos)
    from mepesd_gui.records.practice import ANSWERS
    from mepesd_gui.report.tables import as_text
    from mepesd_gui.workflows.demo import make_demo
    from mepesd_gui.workflows.ranking import overview

    case = make_demo(options.case, options.photos, monitor)
    tell(f"The practice case is {case}")
    tell(ANSWERS)
    print(as_text(overview(case)), end="", flush=True)
    return 0


def self_test(_: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.workflows.self_test import self_test

    results = self_test(monitor)
    for name, fault in results:
        print(f"FAILED  {name}: {fault}" if fault else f"ok      {name}")
    return int(any(fault for _, fault in results))
