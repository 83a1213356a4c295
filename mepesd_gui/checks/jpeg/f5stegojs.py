"""f5stegojs: F5 in the luminance alone, where RC4 draws the shuffle and then masks the bytes. It has no default key."""

import shlex
from collections.abc import Iterator, Sequence

import numpy as np
from Crypto.Cipher import ARC4

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.jpeg.bits import little_endian
from mepesd_gui.checks.jpeg.f5_stream import carried_bits, decoded, first_used
from mepesd_gui.checks.jpeg.scan_order import with_whole_units
from mepesd_gui.checks.payloads import kind_of
from mepesd_gui.checks.payloads.chances import LARGEST_QUICK, content_chance, length_odds, stated
from mepesd_gui.imaging.blocks import ZIGZAG
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.imaging.provenance.tools import F5STEGOJS
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.compiled import njit
from mepesd_gui.records.findings import Finding

# Each key shuffles all the luminance, and a third of ordinary JPEGs have this layout.
_MOST_SHUFFLED, _FEWEST_KEYS = 50_000_000, 10
_CODE_FIELD = 4  # bits: one less than the bits in each code word
_SHORT_LENGTH = 15  # bits; if the next one is set, a third byte holds the rest
_LONGEST_KEY = 256  # bytes: RC4 reads no more


@njit(cache=True, nogil=True)
def _shuffled(bits: Array, noise: Array) -> Array:
    bits = bits.copy()
    for index in range(1, len(bits)):
        other = noise[index] % np.uint32(index + 1)
        bits[other], bits[index] = bits[index], bits[other]
    return bits


def read_message(bits: Array, key: bytes) -> bytes:
    """Empty unless the stated length fits. Any other result may still be noise."""
    rc4 = ARC4.new(key[:_LONGEST_KEY])
    bits = _shuffled(bits, np.frombuffer(rc4.encrypt(bytes(4 * len(bits))), "<u4"))
    code_bits = 1 + (little_endian(first_used(bits, _CODE_FIELD)) ^ rc4.encrypt(b"\0")[0]) % 2**_CODE_FIELD
    if (start := decoded(bits, _CODE_FIELD, code_bits, 3)) is None:
        return b""
    head = rc4.decrypt(start.tobytes())
    is_long, length = divmod(int.from_bytes(head[:2], "little"), 1 << _SHORT_LENGTH)
    length += is_long * head[2] << _SHORT_LENGTH
    if not length or (stored := decoded(bits, _CODE_FIELD, code_bits, 2 + is_long + length)) is None:
        return b""
    return head[2 + is_long :] + rc4.decrypt(stored[3:].tobytes())


def _keys(passphrases: Sequence[str]) -> dict[bytes, str]:
    """With the passphrase of each. The tool's command reads a key of digits as a number, and so drops leading zeros."""
    keys: dict[bytes, str] = {}
    for passphrase in passphrases:
        for key in (passphrase, passphrase.lstrip("0") if passphrase.isdigit() else ""):
            keys.setdefault(key.encode(), passphrase)
    keys.pop(b"", None)
    return keys


class F5Stegojs(Check):
    name = "f5stegojs"
    label = "f5stegojs, with one of the first listed keys"

    def applies_to(self, file: ImageFile) -> bool:
        return F5STEGOJS.can_have_written(file)

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        if not any(passphrases) or (jpeg := with_whole_units(file).jpeg) is None:
            return
        bits = carried_bits(jpeg.luminance.coefficients.reshape(-1, 64).take(ZIGZAG, axis=1).ravel())
        keys = _keys(passphrases[: 1 + max(_FEWEST_KEYS, _MOST_SHUFFLED // len(bits))])
        for key, passphrase in keys.items():
            if not (message := read_message(bits, key)):
                continue
            chance = len(keys) * min(1, length_odds(len(message), _SHORT_LENGTH + 1)) * content_chance(message)
            if chance <= LARGEST_QUICK:
                yield Finding(
                    self.name,
                    "an f5stegojs message, in the luminance coefficients",
                    chance=stated(chance),
                    payload=message,
                    payload_kind=kind_of(message),
                    reproduce=f"f5stego -x -p {shlex.quote(passphrase)} FILE payload",
                    passphrase=passphrase,
                )
                return
