"""The CPU time that links take in large made-up cases, and that gathering a long chat's words takes."""

import tempfile
import time
from pathlib import Path

import numpy as np

from mepesd_gui.evidence.words import likely_words
from mepesd_gui.workflows.links import case_links
from mepesd_gui.workflows.word_lists import MOST_CHARACTERS
from tests.support.linked_cases import hiding, made_up_case


def links(files: int, folder: Path) -> None:
    """A hundred files a person. One in five is a carrier, and each payload and key is in about four of those."""
    rng = np.random.default_rng(0)
    held = [(f"person {n // 100}", f"{n}.png", f"{1 + n % 28}/{1 + n % 12}/2021, 9:{n % 60:02}") for n in range(files)]
    shared = rng.integers(files // 20, size=(files // 5, 2))
    found = {f"{5 * n}.png": [hiding(b"message %d" % a, passphrase=f"key {b}")] for n, (a, b) in enumerate(shared)}
    case = made_up_case(folder / f"{files}.mepesd", held, found)
    started = time.process_time()
    linked = case_links(case).links
    print(f"{files:,} files of {files // 100:,} people: {len(linked):,} links in {time.process_time() - started:.2f} s")


def words() -> None:
    rng = np.random.default_rng(0)
    vocabulary = np.array(["".join(rng.choice(list("abcdefghilmnoprstu"), 5)) for _ in range(30_000)])
    lines = (f"[31/12/2020, 23:59:59] Ana: {' '.join(each)}." for each in rng.choice(vocabulary, (100_000, 8)))
    text, started = "\n".join(lines)[:MOST_CHARACTERS], time.process_time()
    count = len(likely_words([(text, "")]))
    print(f"A transcript of {len(text):,} characters: {count:,} words in {time.process_time() - started:.1f} s")


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        for files in (10_000, 100_000):
            links(files, Path(folder))
    words()


if __name__ == "__main__":
    main()
