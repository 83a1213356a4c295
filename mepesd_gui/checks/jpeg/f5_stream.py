"""How F5 stores a message: a keyed shuffle of all coefficients, then a Hamming code over the non-zero ones."""

import numpy as np

from mepesd_gui.checks.jpeg.bits import little_endian
from mepesd_gui.checks.jpeg.java_random import LinearRandom, Sha1Random
from mepesd_gui.checks.jpeg.scan_order import NATURAL, Walk, with_whole_units
from mepesd_gui.checks.payloads.chances import length_odds
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import COMMENT
from mepesd_gui.imaging.provenance import tools
from mepesd_gui.imaging.provenance.structure import JFIF, structure_in
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

_CREDIT = b"JPEG Encoder Copyright 1998, James R. Weeks and BioElectroMech"
_HEADER_BITS, _LENGTH_BITS = 32, 24  # the rest gives the bits in each code word
_MOST_CODE_BITS = 7
_MOST_SHUFFLED = 400_000_000  # coefficients, over all the keys: each key shuffles all of a file's
_UNUSED = 2  # in place of a bit: a zero or a DC coefficient


def encoder_fingerprint(file: ImageFile) -> str:
    """What shows James R. Weeks's encoder, if anything. F5's option -c replaces the comment, so the layout counts."""
    if file.jpeg is None:
        return ""
    structure = structure_in(file)
    if structure.body(COMMENT, _CREDIT):
        return "comment"
    commented = any(marker == COMMENT for marker, _ in structure.metadata)
    return "layout" if commented and structure.body(*JFIF) and tools.F5.can_have_written(file) else ""


def carried_bits(values: Array) -> Array:
    """The bit that each coefficient stands for. `values` holds whole blocks, each starting with its DC coefficient."""
    bits = (values & 1).astype(np.uint8) ^ (values < 0)
    bits[values == 0] = bits[::64] = _UNUSED
    return bits


def most_keys(bits: Array) -> int:
    return max(3, _MOST_SHUFFLED // (len(bits) + 1))


def coefficient_bits(file: ImageFile) -> Array:
    return carried_bits(Walk(NATURAL).values(with_whole_units(file)))


@njit(cache=True, nogil=True)
def _shuffled(bits: Array, noise: Array) -> Array:
    """Each draw is four bytes, joined as Java's signed bytes are: a negative one sets all the bits above it."""
    for index in range(len(noise)):
        word = noise[index]
        signs = word & 0x808080
        noise[index] = word | -(signs & -signs)
    bits = bits.copy()
    for index in range(len(bits)):
        number, left = noise[index], len(bits) - index
        other = np.uint64(min(max(number - np.floor(number / left) * left, 0), left - 1))  # quicker than %
        last = np.uint64(left - 1)
        bits[other], bits[last] = bits[last], bits[other]
    return bits


@njit(cache=True, nogil=True)
def first_used(bits: Array, count: int) -> Array:
    used, found = np.empty(min(count, len(bits)), np.uint8), 0
    for bit in bits:
        if found == len(used):
            break
        used[found] = bit
        found += bit != _UNUSED
    return used[:found]


def decoded(bits: Array, skipped: int, code_bits: int, length: int) -> Array | None:
    """The `length` bytes that follow `skipped` used bits of the shuffled `bits`. None if those run out."""
    group, groups = (1 << code_bits) - 1, -(-8 * length // code_bits)
    if skipped + group * groups > len(bits):
        return None
    used = first_used(bits, skipped + group * groups)[skipped:]
    if len(used) < group * groups:
        return None
    codes = np.bitwise_xor.reduce(used.reshape(groups, group) * np.arange(1, group + 1, dtype="<u2"), axis=1)
    stream = np.unpackbits(codes.view(np.uint8).reshape(groups, 2), axis=1, count=code_bits, bitorder="little")
    return np.packbits(stream.ravel(), bitorder="little")[:length]


def read_message(bits: Array, random: LinearRandom | Sha1Random) -> bytes:
    """Empty unless the header is one that F5 could have written here."""
    bits = _shuffled(bits, random.take(4 * len(bits)).view("<i4"))
    header = little_endian(first_used(bits, _HEADER_BITS))
    for place, byte in enumerate(random.take(4).view(np.int8).tolist()):
        header ^= byte << 8 * place
    code_bits, length = divmod(header % 2**_HEADER_BITS, 1 << _LENGTH_BITS)
    if code_bits > _MOST_CODE_BITS or not length:
        return b""
    stored = decoded(bits, _HEADER_BITS, max(code_bits, 1), length)
    return b"" if stored is None else (stored ^ random.take(length)).tobytes()


def header_chance(message: bytes) -> float:
    """That one wrong key gives so good a header."""
    return (_MOST_CODE_BITS + 1) / 2 ** (_HEADER_BITS - _LENGTH_BITS) * length_odds(len(message), _LENGTH_BITS)
