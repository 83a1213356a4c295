"""Ways in which a short program may write a message into RGBA pixels, each written without the product's help."""

import base64
import zlib

import numpy as np

from tests.support.hidden_bits import character_bits, hide_bits


def _numbers(values):
    return np.arange(values[..., 0].size).reshape(values.shape[:2])


def _tiles(numbers, side):
    corners = range(0, max(numbers.shape), side)
    return np.hstack([numbers[y : y + side, x : x + side].ravel() for y in corners for x in corners])


def _plain(route=None, header=32, period=8, width=8, low_bits_first=False, encode=bytes, **layout):
    """A length in `header` bits, the message and a zero."""

    def hide(values, message):
        stored = encode(message)
        length = [len(stored) >> each & 1 for each in range(header)[:: 1 if low_bits_first else -1]]
        bits = np.append(length, character_bits(stored + b"\0", period, width, low_bits_first))
        hide_bits(values, bits, pixels=route and route(_numbers(values), len(bits)), **layout)

    return hide


def _spread_samples(values, message):
    bits, flat = character_bits(message + b"\0"), values[..., 2::-1].reshape(-1, 1, 1)
    hide_bits(flat, bits, (0,), pixels=np.arange(0, flat.size, flat.size // len(bits)))
    values[..., 2::-1] = flat.reshape(*values.shape[:2], 3)


def _alpha_digits(values, message):
    digits = character_bits(message, 16, 16, True)
    digits = np.pad(digits, (0, -len(digits) % 3)).reshape(-1, 3) @ [1, 2, 4]
    values.reshape(-1, 4)[: len(digits), 3] = 245 + digits


def _decimal_digits(values, message):
    used = values.reshape(-1, 4)[: len(message) + 1, :3]
    used[:] = np.minimum(used, 249) // 10 * 10 + np.array([*message, 0])[:, None] // [100, 10, 1] % 10


def _digits_in_three_pixels(values, message):
    flat = values.reshape(-1, 4)
    for number, code in enumerate(message + b"\0"):
        used = flat[number : number + 3, number % 3]
        used[:] = np.minimum(used, 249) // 10 * 10 + code // np.array([100, 10, 1]) % 10


def _parity(values, message):
    bits = character_bits(message + b"\0")
    used = values.reshape(-1, 4)[: len(bits)]
    used[:, 2] ^= np.uint8(used[:, :3].sum(axis=1) & 1 != bits)


def _in_turn(values, message):
    bits, flat = character_bits(message + b"\0"), values.reshape(-1, 4)
    at = np.arange(len(bits)), np.arange(len(bits)) % 3
    flat[at] = flat[at] & 0xFE | bits


SCHEMES = {
    "a header of 30 bits, by columns": _plain(lambda i, _: i.T, 30, depths=2),
    "a header of 300 bytes": _plain(header=2400),
    "from the second row": _plain(lambda i, _: i[1:], depths=2, channels=(2, 1, 0)),
    "from the middle": _plain(lambda i, _: i[len(i) // 2 :].ravel()[7:]),
    "without the last row": _plain(lambda i, _: i[:-1].T),
    "without a border": _plain(lambda i, _: i[1:-1, 1:-1]),
    "to and fro": _plain(lambda i, _: np.hstack([row[:: (-1) ** k] for k, row in enumerate(i)])),
    "from the last pixel": _plain(lambda i, _: i[::-1, ::-1], channels=(2,)),
    "tiles of 128": _plain(lambda i, _: _tiles(i, 128), depths=2),
    "tiles of 8": _plain(lambda i, _: _tiles(i, 8)),
    "green, alpha and red": _plain(channels=(1, 3, 0), depths=2, low_first=True, low_bits_first=True),
    "2, 3 and 3 bits": _plain(depths=(2, 3, 3)),
    "4 bits of blue and green": _plain(channels=(2, 1), depths=4),
    "whole alpha": _plain(channels=(3,), depths=8),
    "7 bits": _plain(header=20, period=7, width=7),
    "7 bits, low first": _plain(header=0, period=7, width=7, low_bits_first=True, channels=(0,)),
    "9 bits": _plain(header=0, period=9),
    "12 bits": _plain(header=0, period=12, depths=2),
    "16 bits": _plain(period=16, width=16, header=0),
    "16 bits, low first": _plain(period=16, width=16, header=0, low_bits_first=True, channels=(2,)),
    "32 bits": _plain(period=32, width=32, header=0),
    "UTF-16": _plain(encode=lambda text: text.decode().encode("utf-16-le"), header=0),
    "base64": _plain(header=21, encode=base64.b64encode),
    "hexadecimal": _plain(header=33, encode=lambda text: text.hex().encode()),
    "zlib after 33 bits": _plain(header=33, encode=zlib.compress),
    "MobiStego's marks": _plain(header=0, encode=lambda text: b"@!#" + text + b"#!@", depths=2),
    "every third pixel": _plain(lambda i, _: i.ravel()[::3], channels=(2,)),
    "spread over the pixels": _plain(lambda i, bits: i.ravel()[:: i.size // -(bits // -3)]),
    "spread over the samples": _spread_samples,
    "digits in alpha": _alpha_digits,
    "decimal digits": _decimal_digits,
    "digits in three pixels": _digits_in_three_pixels,
    "parity": _parity,
    "channels in turn": _in_turn,
}
