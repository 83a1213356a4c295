"""Extract the images listed in sources.csv from git repositories into OUT/SPLIT/SOURCE/NNN.ext."""

import argparse
import csv
import os
import subprocess
import sys
from collections import Counter, defaultdict
from pathlib import Path, PurePosixPath


def find_git_dir(folder: Path) -> Path | None:
    """Return the git directory of a repository, bare or not, that is the folder or lies directly inside it."""
    for candidate in (folder, *sorted(folder.glob("*"))):
        for path in (candidate, candidate / ".git"):
            if (path / "HEAD").is_file() and (path / "objects").is_dir():
                return path
    return None


def extract(git_dir: Path, blob: str, target: Path) -> bool:
    """Write the blob's exact bytes to target; return False if the repository lacks them."""
    command = ["git", f"--git-dir={git_dir}", "cat-file", "blob", blob]
    result = subprocess.run(command, capture_output=True, check=False)
    if result.returncode or result.stdout.startswith(b"version https://git-lfs"):
        return False
    target.parent.mkdir(parents=True, exist_ok=True)
    partial = target.with_name(f".{target.name}.part")  # An interrupted write must not count as done.
    partial.write_bytes(result.stdout)
    partial.replace(target)
    return True


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("clones", type=Path, help="folder of git repositories, each named owner+name")
    parser.add_argument("out", type=Path, help="output folder; files already there are skipped")
    parser.add_argument("--list", type=Path, required=True, help="sources.csv, which is kept with the image sets")
    parser.add_argument("--clone", action="store_true", help="bare-clone missing repositories from GitHub")
    args = parser.parse_args()

    seen: Counter[str] = Counter()
    wanted: defaultdict[str, list[tuple[str, Path]]] = defaultdict(list)
    with args.list.open(newline="", encoding="utf-8") as file:
        for row in csv.DictReader(file):
            source = row["source"]
            target = args.out / row["split"] / source / f"{seen[source]:03}{PurePosixPath(row['path']).suffix}"
            seen[source] += 1
            if not target.exists():
                wanted[row["repo"]].append((f"{row['commit']}:{row['path']}", target))

    missing = 0
    for repo, files in wanted.items():
        folder = args.clones / repo.replace("/", "+")
        if args.clone and find_git_dir(folder) is None:
            command = ["git", "clone", "--bare", "--", f"https://github.com/{repo}.git", str(folder)]
            subprocess.run(command, env={**os.environ, "GIT_TERMINAL_PROMPT": "0"}, check=False)
        git_dir = find_git_dir(folder)
        if git_dir is None:
            print(f"missing repository: {repo} ({len(files)} files)")
            missing += len(files)
            continue
        for blob, target in files:
            if not extract(git_dir, blob, target):
                print(f"missing file: {repo} {blob}")
                missing += 1
    total = sum(seen.values())
    print(f"{total - missing} of {total} files present, {missing} missing")
    return 1 if missing else 0


if __name__ == "__main__":
    sys.exit(main())
