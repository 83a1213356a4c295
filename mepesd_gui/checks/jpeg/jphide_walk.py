"""Where JPHide 0.3 puts its bits: in passes over one frequency of one component, thinned by a keyed stream."""

import numpy as np

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit

HEADER_BITS = 64
SEED_BYTES = 8  # the low bytes of the first block's first coefficients, which are left as they are

# The format's passes, from its public-domain table: the component (Y, Cb or Cr), the frequency in natural order, and
# a mode. Modes 0 to 3 use the lowest bit, and pass over more and more coefficients. A mode of -n uses the second
# bit, of magnitudes above n.
_TABLE = """
    Y0:0 R0:0 B0:0 Y8:0 Y1:0 Y9:0 Y16:0 Y25:0 Y11:0 Y2:0 Y24:0 R1:1 B1:1 R8:1 B8:1 Y17:0 Y10:0 Y3:0 Y32:0 Y18:0
    Y40:0 R2:1 B2:1 Y26:0 Y4:0 Y33:0 R16:1 B16:1 Y19:0 R9:1 B9:1 Y27:0 R10:2 B10:2 R17:2 B17:2 Y12:0 Y34:0 Y41:0
    Y48:0 R3:2 B3:2 Y5:1 Y20:1 R18:2 B18:2 R24:2 B24:2 R11:2 B11:2 Y42:1 Y35:1 Y28:1 R25:2 B25:2 Y49:1 Y6:1 Y21:2
    Y43:2 Y13:2 Y36:2 Y50:2 Y56:2 Y14:2 Y22:2 Y8:-15 Y9:-7 Y0:-15 Y1:-7 Y16:-7 Y2:-7 Y17:-3 Y10:-3 Y23:2 Y25:-3
    Y18:-3 Y24:-3 Y7:2 Y3:-3 Y32:-3 R4:2 B4:2 R19:2 B19:2 Y29:2 Y11:-3 R26:2 B26:2 R12:2 B12:2 Y51:2 Y15:2 Y44:2
    R27:2 B27:2 Y57:2 R5:2 B5:2 Y31:2 Y58:2 Y30:2 R40:2 B40:2 Y26:-3 R20:2 B20:2 Y33:-3 Y19:-3 R32:2 B32:2 R33:2
    B33:2 R13:2 B13:2 R34:2 B34:2 Y59:2 Y37:2 Y4:-3 R28:2 B28:2 R35:2 B35:2 Y52:2 R21:2 B21:2 Y39:2 R6:2 B6:2 Y38:2
    Y45:2 Y12:-3 R14:2 B14:2 R36:2 B36:2 Y40:-3 Y60:2 R29:2 B29:2 R22:2 B22:2 R42:2 B42:2 R7:2 B7:2 Y27:-3 R43:2
    B43:2 R41:2 B41:2 R15:2 B15:2 Y47:2 Y46:2 R48:2 B48:2 Y53:2 Y61:2 Y54:2 Y62:3 Y55:3 Y34:-3 Y63:3 Y20:-3 R23:3
    B23:3 R44:3 B44:3 R37:3 B37:3 R30:3 B30:3 R50:3 B50:3 R52:3 B52:3 R31:3 B31:3 R49:3 R38:3 B49:3 B38:3 R53:3
    B53:3 R45:3 B45:3 R51:3 B51:3 R56:3 B56:3 R39:3 B39:3 R46:3 B46:3 Y5:-3 Y41:-3 R57:3 B57:3 R58:3 B58:3 R60:3
    B60:3 R47:3 B47:3 R61:3 R54:3 B61:3 B54:3 R59:3 B59:3 R62:3 B62:3 R55:3 B55:3 R63:3 B63:3 Y13:-3 Y6:-3 Y28:-3
    Y48:-3 Y21:-3 Y35:-3 Y42:-3 Y36:-3 Y23:-3 Y14:-3 Y7:-3 Y49:-3 Y43:-3 Y22:-3 Y63:-3 Y62:-3 Y61:-3 Y60:-3 Y59:-3
    Y58:-3 Y57:-3 Y56:-3 Y55:-3 Y54:-3 Y53:-3 Y52:-3 Y51:-3 Y50:-3 Y47:-3 Y46:-3 Y45:-3 Y44:-3 Y39:-3 Y38:-3 Y37:-3
    Y31:-3 Y30:-3 Y29:-3 Y15:-3
"""
_PASSES = np.array([("YBR".index(each[0]), *map(int, each[1:].split(":"))) for each in _TABLE.split()])
# Near a message's end, each new pass uses half as many coefficients as the last. The first such pass starts with
# under 12,000 bits left, and each of the next two waits for this many bits.
_TAIL_BITS, _TAIL_WAITS = 12_000, (1200, 120, 999_999)
_MOST_DRAWS = 5  # from one stream, for one coefficient


@njit(cache=True, nogil=True, inline="always")
def _chosen(size: int, mode: int, stream: Array, at: int) -> tuple[bool, int]:
    """Whether a coefficient of this magnitude holds a bit, and the place in the stream after deciding."""
    if mode < 0:
        return ((stream[at] | stream[at + 1]) != 0, at + 2) if size > -mode else (False, at)
    if mode == 3:
        at += 1
        if not stream[at - 1]:
            return False, at
    if size <= 1:
        draws = 2 if mode else 1
        at += draws
        if stream[at - 1] | stream[at - draws]:
            return False, at
    return (stream[at] != 0, at + 1) if mode > 1 else (True, at)


@njit(cache=True, nogil=True)
def _read(planes: tuple[Array, ...], passes: Array, choosing: Array, thinning: Array, bits: Array) -> int:
    found, chosen_at, thinned_at, halvings = 0, 0, 0, 0
    thin_after = max(HEADER_BITS - 1, len(bits) - _TAIL_BITS)
    for number, (component, frequency, mode) in enumerate(passes):
        if number and found > thin_after and halvings < len(_TAIL_WAITS):
            thin_after, halvings = found + _TAIL_WAITS[halvings], halvings + 1
        plane = planes[component]
        for block in range(1 if component == 0 and frequency < SEED_BYTES else 0, len(plane)):
            if chosen_at + _MOST_DRAWS > len(choosing) or thinned_at + halvings > len(thinning):
                return -1
            size = abs(int(plane[block, frequency]))
            used, chosen_at = _chosen(size, mode, choosing, chosen_at)
            for _ in range(halvings):
                if used:
                    used, thinned_at = thinning[thinned_at] != 0, thinned_at + 1
            if used:
                bits[found] = size >> (mode < 0) & 1
                found += 1
                if found == len(bits):
                    return found
    return found


def read_bits(planes: tuple[Array, ...], choosing: Array, thinning: Array, count: int) -> Array | None:
    """The first `count` bits, which are the header's and all of the message's; fewer if the picture has no more.

    Each plane is [block, frequency]. The streams are arrays of bits, and the result is None if one is too short.
    """
    bits = np.empty(count, np.uint8)
    found = _read(planes, _PASSES, choosing, thinning, bits)
    return None if found < 0 else bits[:found]
