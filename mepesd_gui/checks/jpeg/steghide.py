"""Steghide, in JPEG and BMP: opened with a passphrase, or found without one by trying every seed."""

import shlex
from collections.abc import Iterator, Sequence
from functools import lru_cache

import numpy as np

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.jpeg.steghide_message import Header, chance, read_header, read_message
from mepesd_gui.checks.jpeg.steghide_sieve import ROWS, magic_seeds
from mepesd_gui.checks.jpeg.steghide_stream import SEEDS, Stream, bmp_rows, read_stream, seed_of
from mepesd_gui.checks.payloads import kind_of
from mepesd_gui.checks.payloads.chances import LARGEST_QUICK, stated
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance.tools import STEGHIDE
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.findings import Finding

MOST_SAMPLES = 100_000_000  # the search's tables take four bytes for each
_WEAKEST = 0.01  # a likelier header says nothing, even in a case of one file


@lru_cache(maxsize=1)
def _seeds(passphrases: tuple[str, ...]) -> Array:
    return np.array([seed_of(each) for each in passphrases], np.int64)


def _finding(check: str, stream: Stream, header: Header, seeds_tried: int, passphrase: str | None) -> Finding:
    message = read_message(stream, header, passphrase)
    odds = 0.0 if message and message.verified else stated(chance(stream, header, seeds_tried))
    secrecy = f"encrypted with {header.cipher.name} ({header.mode})" if header.encrypted else "not encrypted"
    place = f"scattered by seed {header.seed:08x}"
    reproduce = "stegseek --seed FILE"
    if passphrase is not None:
        reproduce = f"steghide extract -sf FILE -xf payload -p {shlex.quote(passphrase)}"
    if message is None:
        size = header.bits // 8
        detail = f"a Steghide header for {size:,} bytes as stored, {secrecy}, {place}"
        return Finding(check, detail, chance=odds, payload_bytes=size, reproduce=reproduce, passphrase=passphrase)
    return Finding(
        check,
        f"a Steghide message, {secrecy}, {place}",
        chance=odds,
        payload=message.payload,
        payload_kind=kind_of(message.payload),
        reproduce=reproduce,
        passphrase=passphrase,
    )


def _listed_headers(stream: Stream, passphrases: Sequence[str]) -> Iterator[tuple[Header, str]]:
    seeds = _seeds(tuple(passphrases))
    for index in np.flatnonzero(stream.spell_magic(seeds)).tolist():
        if header := read_header(stream, int(seeds[index])):
            yield header, passphrases[index]


class Steghide(Check):
    name = "steghide"
    label = "Steghide, with no passphrase or a listed one"
    version = 2

    def applies_to(self, file: ImageFile) -> bool:
        return STEGHIDE.can_have_hidden_in(file) or bmp_rows(file.data) is not None

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        if stream := read_stream(file):
            for header, passphrase in _listed_headers(stream, passphrases):
                yield _finding(self.name, stream, header, len(passphrases), passphrase)


class SteghideSeeds(Check):
    name = "steghide-seeds"
    label = "Steghide, with any passphrase"
    version = 2
    slow = True

    def __init__(self, rows: range = range(ROWS)) -> None:
        self.rows = rows  # of the sieve; a part of them makes a quick test

    def applies_to(self, file: ImageFile) -> bool:
        """Steghide writes a JPEG afresh through libjpeg, and copies a BMP's headers."""
        if file.jpeg is not None:
            return STEGHIDE.can_have_hidden_in(file) and not file.damaged  # one sample more or fewer moves every draw
        return bmp_rows(file.data) is not None

    def with_seeds(self, file: ImageFile, seeds: Sequence[int]) -> Iterator[Finding]:
        """Try the seeds of other files, which takes no search."""
        if seeds and self.applies_to(file) and (stream := read_stream(file)):
            for index in np.flatnonzero(stream.spell_magic(np.array(seeds, np.int64))).tolist():
                header = read_header(stream, seeds[index])
                if header and (found := _finding(self.name, stream, header, len(seeds), None)).chance <= LARGEST_QUICK:
                    yield found

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        stream = read_stream(file)
        if stream is None or any(each.chance <= LARGEST_QUICK for each in Steghide().find(file, passphrases)):
            return  # too small to hold anything, or the quick check reports it
        if len(stream.samples) > MOST_SAMPLES:
            raise UnusableImage(f"over the seed search's limit of {MOST_SAMPLES:,} samples")
        findings = []
        for seed in magic_seeds(stream, self.rows):
            if header := read_header(stream, seed):
                findings.append(_finding(self.name, stream, header, SEEDS, None))
                if findings[-1].chance <= LARGEST_QUICK:
                    break  # a better one would change nothing
        if findings and (best := min(findings, key=lambda each: each.chance)).chance <= _WEAKEST:
            yield best
