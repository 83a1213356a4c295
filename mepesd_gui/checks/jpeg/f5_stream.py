"""How F5 stores a message: a keyed shuffle of all coefficients, then a Hamming code over the non-zero ones."""

import numpy as np
from numba import njit

from mepesd_gui.checks.jpeg.bits import little_endian, packed
from mepesd_gui.checks.jpeg.chances import length_odds
from mepesd_gui.checks.jpeg.java_random import LinearRandom, Sha1Random
from mepesd_gui.checks.jpeg.layout import HUFFMAN, JFIF, QUANTISATION, coding_segments, leading_segments
from mepesd_gui.checks.jpeg.scan_order import NATURAL, Walk, with_whole_units
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.jpeg_segments import COMMENT, SCAN
from mepesd_gui.imaging.provenance.tables import libjpeg_quality
from mepesd_gui.records.arrays import Array

_CREDIT = b"JPEG Encoder Copyright 1998, James R. Weeks and BioElectroMech"
# Markers and lengths: both quantisation tables share a segment, as do all four Huffman tables.
_LAYOUT = [(QUANTISATION, 130), (0xC0, 15), (HUFFMAN, 416), (SCAN, 10)]
_HEADER_BITS, _LENGTH_BITS = 32, 24  # the rest gives the bits in each code word
_MOST_CODE_BITS = 7
_UNUSED = 2  # in place of a bit: a zero or a DC coefficient


def has_encoders_layout(file: ImageFile) -> bool:
    """Go's encoder and many phones share it."""
    if [(each.marker, len(each.body)) for each in coding_segments(file.data)] != _LAYOUT:
        return False
    return file.jpeg is not None and libjpeg_quality(file.jpeg.luminance.table) is not None


def encoder_fingerprint(file: ImageFile) -> str:
    """What shows James R. Weeks's encoder, if anything. F5's option -c replaces the comment, so the layout counts."""
    segments = list(leading_segments(file.data))
    if any(each.marker == COMMENT and each.body.startswith(_CREDIT) for each in segments):
        return "comment"
    return "layout" if {JFIF, COMMENT} <= {each.marker for each in segments} and has_encoders_layout(file) else ""


def coefficient_bits(file: ImageFile) -> Array:
    values = Walk(NATURAL).values(with_whole_units(file))
    bits = (values & 1).astype(np.uint8) ^ (values < 0)
    bits[values == 0] = bits[::64] = _UNUSED
    return bits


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
def _first_used(bits: Array, count: int) -> Array:
    used, found = np.empty(min(count, len(bits)), np.uint8), 0
    for bit in bits:
        if found == len(used):
            break
        used[found] = bit
        found += bit != _UNUSED
    return used[:found]


def read_message(bits: Array, random: LinearRandom | Sha1Random) -> bytes:
    """Empty unless the header is one that F5 could have written here."""
    bits = _shuffled(bits, random.take(4 * len(bits)).view("<i4"))
    header = little_endian(_first_used(bits, _HEADER_BITS))
    for place, byte in enumerate(random.take(4).view(np.int8).tolist()):
        header ^= byte << 8 * place
    code_bits, length = divmod(header % 2**_HEADER_BITS, 1 << _LENGTH_BITS)
    if code_bits > _MOST_CODE_BITS or not length:
        return b""
    code_bits = max(code_bits, 1)
    group, groups = (1 << code_bits) - 1, -(-8 * length // code_bits)
    used = _first_used(bits, _HEADER_BITS + group * groups)[_HEADER_BITS:]
    if len(used) < group * groups:
        return b""
    codes = np.bitwise_xor.reduce(used.reshape(groups, group) * np.arange(1, group + 1, dtype=np.uint8), axis=1)
    stored = packed(np.unpackbits(codes[:, None], axis=1, count=code_bits, bitorder="little").ravel(), "little")
    return (np.frombuffer(stored, np.uint8)[:length] ^ random.take(length)).tobytes()


def header_chance(message: bytes) -> float:
    """That one wrong key gives so good a header."""
    return (_MOST_CODE_BITS + 1) / 2 ** (_HEADER_BITS - _LENGTH_BITS) * length_odds(len(message), _LENGTH_BITS)
