"""Rebuild the corpus of innocent images from its lists. What is already in OUT is kept."""

import argparse
import sys
from pathlib import Path

from benchmarks.corpus import edits, lists, origins


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m benchmarks corpus", description=__doc__)
    parser.add_argument("out", type=Path, metavar="OUT", help="the corpus's folder")
    parser.add_argument(
        "--clones", type=Path, metavar="DIR", help="git repositories, each named owner+name (default: OUT/clones)"
    )
    parser.add_argument(
        "--only",
        action="append",
        choices=[*lists.PARTS, *edits.PARTS],
        help=f"build this part; may be repeated (default: {', '.join(lists.PARTS)})",
    )
    args = parser.parse_args()
    parts = args.only or lists.PARTS

    problems = []
    if entries := [entry for part in lists.PARTS if part in parts for entry in lists.read(part)]:
        problems += origins.rebuild(entries, args.out, args.clones or args.out / "clones")
        present = sum((args.out / entry.target).is_file() for entry in entries)
        print(f"{present} of {len(entries)} listed files are present")
    for part in edits.PARTS:
        if part in parts:
            problems += edits.build(part, args.out)
            print(f"{part}: {sum(1 for _ in (args.out / part).glob('*/*'))} files are present")
    for problem in problems:
        print(problem, file=sys.stderr)
    return 1 if problems else 0


if __name__ == "__main__":
    sys.exit(main())
