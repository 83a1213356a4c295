"""Write bits into images without the product's help, and make awkward images for fuzzing."""

import hashlib
import io
import struct
import zlib

import numpy as np
from PIL import Image

from tests.support import FIXTURES

CARRIERS = sorted((FIXTURES / "pixel_carriers").iterdir())  # made by `python -m benchmarks pixel_tools`
FORGED_STARTS = (
    *(b"stegv3", bytes(16) + b"gAAAAA", b"OPENSTEGO\x01", b"OPENSTEGO\x02", b"99999999:", b"40:", b"RD", bytes(6)),
    *(b"\x20\0\0", b"\x20\0\0\x10\0\0", b"PK\x03\x04", b"x\x9c", b"\x89PNG\r\n\x1a\n", b"MZ", b"\xff\xfea\0b\0c\0"),
)
FORGED_RECORDS = (
    *('{"text":"hello"}', '{"text":7}', '{"text":"\\ud800"}', '{"text":' + "[" * 1200, '{"iv":"', '{"iv":"","ct":1}'),
    *(
        f'{{"iv":"AAAAAAAAAAAAAAAAAAAAAA","salt":"AAAA","ct":"AAAAAAAAAAAAAAAA",{each}}}'
        for each in ('"iter":1e99', '"iter":-1', '"iter":"9"', '"ks":[]', '"ts":0', '"ts":1e999', '"ct":"A"', '"iv":""')
    ),
)


def write_bits(samples, data, depth=1, shift=0, bit_order="big"):
    """Into the first elements of an array or a view of one, in place; as much as fits."""
    bits = np.unpackbits(np.frombuffer(data, np.uint8), bitorder=bit_order)
    fields = np.append(bits, [0] * (-len(bits) % depth)).reshape(-1, depth) @ (1 << np.arange(depth)[::-1])
    fields = fields[: samples.size].astype(int)
    samples.flat[: len(fields)] = (
        samples.flat[: len(fields)].astype(int) & ~((1 << depth) - 1 << shift) | fields << shift
    )


def saved(values, kind="PNG", palette=None):
    image = Image.fromarray(values[..., 0] if values.ndim == 3 and values.shape[2] == 1 else values)
    if palette is not None:
        image.putpalette(palette)
    image.save(buffer := io.BytesIO(), kind, optimize=False, compress_level=1, lossless=True)
    return buffer.getvalue()


def awkward_image(random):
    """A real carrier with some bits flipped, or a forged header in noise, a pattern or a flat area of any shape."""
    if random.random() < 0.3:
        return forged_for_a_reader(random)
    if random.random() < 0.4:
        with Image.open(CARRIERS[random.integers(len(CARRIERS))]) as image:
            values, palette = np.array(image), image.getpalette()
        flipped = random.integers(min(values.size, random.choice([100, 1000, 10_000])), size=random.integers(1, 20))
        values.flat[flipped] ^= np.uint8(1 << random.integers(2))
        return saved(values[: random.integers(1, 2 * len(values))], "GIF" if palette else "PNG", palette)
    shape = (*random.choice([1, 2, 3, 7, 16, 17, 64, 90], 2), random.integers(1, 5))
    period = random.choice([1, 2, 3, 8, 24, 100_000])
    values = np.resize(random.integers(256, size=period, dtype=np.uint8), shape)
    tail = random.choice(np.uint8([0, 1, 2, 65, 255, *random.integers(256, size=3)]), random.integers(400)).tobytes()
    forged = FORGED_STARTS[random.integers(len(FORGED_STARTS))] + tail
    kind = "BMP" if shape[2] != 2 and random.random() < 0.3 else "PNG"
    target = values[::-1, :, ::-1] if kind == "BMP" else values[..., :3]
    write_bits(target, forged, random.choice([1, 1, 2, 8]), bit_order=random.choice(["big", "big", "little"]))
    if shape[2] == 1 and random.random() < 0.5:
        return saved(values, random.choice([kind, "GIF"]), random.bytes(3 * random.integers(1, 257)))
    return saved(values.astype(np.uint16) if shape[2] == 1 and kind == "PNG" else values, kind)


def character_bits(data, period=8, width=8, low_first=False):
    """Each code takes `width` bits, and zeros fill the rest of its period."""
    bits = np.array(list(data))[:, None] >> np.arange(width)[:: 1 if low_first else -1] & 1
    return np.pad(bits, ((0, 0), (0, period - width))).ravel()


def hide_bits(values, bits, channels=(0, 1, 2), depths=1, pixels=None, low_first=False):
    """In place, into the row-major `pixels` of [row, column, channel]. Returns the pixels used."""
    flat = values.reshape(-1, values.shape[2])
    depths = np.broadcast_to(depths, len(channels))
    slots = [
        (channel, shift)
        for channel, depth in zip(channels, depths, strict=True)
        for shift in range(depth)[:: 1 if low_first else -1]
    ]
    pixels = np.arange(len(flat)) if pixels is None else np.ravel(pixels)
    for slot, (channel, shift) in enumerate(slots):
        own = np.uint8(bits[slot :: len(slots)])
        at = pixels[: len(own)], channel
        flat[at] = flat[at] & ~np.uint8(1 << shift) | own << shift
    return pixels[: -(len(bits) // -len(slots))]


def hide_as_pixeljihad(values, record, passphrase="", length=None):
    """In place, in [row, column, RGB]; as much as fits."""
    words, taken = struct.unpack(">8i", hashlib.sha256(passphrase.encode()).digest()), set()
    bits = character_bits([len(record) if length is None else length, *map(ord, record)], 16, 16, True)
    total = values.size // 3 * 4
    for number, bit in enumerate(bits[: values.size]):
        place = abs(words[number % 8] * (number + 1)) % total
        while place in taken or place % 4 == 3:
            place = (place + 1) % total
        taken.add(place)
        at = place // 4 * 3 + place % 4
        values.flat[at] = values.flat[at] & 0xFE | bit


def hide_as_silenteye(values, content, compress=True, length=None):
    """In place, in [row, column, RGB]; as much as fits."""
    height, width, _ = values.shape
    stored = len(content).to_bytes(4) + zlib.compress(content, 9) if compress else content
    first = int(height * 0.95) * width + int(width * 0.95)
    header, needed = range(first, min(first + 4, height * width)), -(8 * len(stored) // -9)
    step = max(1, (height * width - 4) // needed)
    short = -(int(step**0.5) // -2)
    across, down = (step, 1) if step < 9 else (short, 2 * short) if width < height else (2 * short, short)
    row = column = 0 if step < 9 else short // 2
    pixels = []
    while len(pixels) < needed and row < height:
        if row * width + column in header:
            row, column = divmod(header.stop, width)
            continue
        pixels.append(row * width + column)
        row, column = row + down * ((column + across) // width), (column + across) % width
    for data, places in ((length or len(stored)).to_bytes(4, "little"), header), (stored, pixels):
        bits = character_bits(data, low_first=True)[: 9 * len(places)]
        hide_bits(values, bits, depths=3, pixels=np.array(places, int), low_first=True)


def palette_as_gifshuffle(colours, message):
    """The distinct `colours`, [index, RGB], in the order that holds the message."""
    number, order = int("1" + "".join(map(str, character_bits(message)[::-1])), 2), []
    for colour in sorted(map(tuple, colours), reverse=True):
        number, place = divmod(number, len(order) + 1)
        order.insert(place, colour)
    return np.uint8(order).tobytes()


def hide_as_imgsteg(values, message):
    """Small letters, spaces, commas and full stops, in place in [row, column, RGB]; as much as fits."""
    codes = [len(message), *({" ": 37, ".": 59, ",": 60}.get(each, ord(each) - ord("`")) for each in message)]
    blue = values.reshape(-1, 3)[: len(codes), 2]
    blue[:] = codes[: len(blue)]


def forged_for_a_reader(random):
    """A picture of any shape with a damaged record of a named tool, or with text in any stream."""
    values = random.integers(256, size=(*random.choice([1, 2, 5, 16, 33, 90], 2), 3), dtype=np.uint8)
    text = bytes(random.choice(list(b"the old harbour, \n#!@"), random.choice([1, 9, 40, 300])).tolist())
    length = random.choice([None, None, 1, 65535, values.size // 16 - 1, values.size // 8])
    match random.integers(6):
        case 0:
            record = FORGED_RECORDS[random.integers(len(FORGED_RECORDS))]
            hide_as_pixeljihad(values, record, length=length and max(0, length))
        case 1:
            content = random.choice([b"", b"2", b"5", b"5a<", b"9"]) + text
            hide_as_silenteye(values, content, random.random() < 0.5, length and max(1, length))
        case 2:
            colours = np.unique(random.integers(256, size=(random.integers(1, 257), 3)), axis=0)
            return saved(np.minimum(values[..., 0], len(colours) - 1), "GIF", palette_as_gifshuffle(colours, text[:40]))
        case 3:
            period, depth = random.choice([7, 8, 8, 9, 12, 16, 32]), random.choice([1, 1, 2, 3, 4, 8])
            bits = np.append([1] * random.integers(40), character_bits(b"@!#" + text, period, min(period, 16)))
            numbers = np.arange(values[..., 0].size).reshape(values.shape[:2])
            pixels = (numbers, numbers.T, numbers[::-1])[random.integers(3)].ravel()[:: random.choice([1, 1, 2, 5])]
            hide_bits(values, bits[: 3 * depth * len(pixels)], depths=depth, pixels=pixels)
        case 4:
            hide_as_imgsteg(values, "".join(random.choice(list("the old harbour,"), random.integers(256))))
        case 5:
            changed = random.random(values.shape[:2]) < random.choice([0.001, 0.05, 0.5])
            changed.ravel()[random.integers(2 * changed.size) :] = False
            return saved(np.dstack([values, 255 - np.uint8(changed)]))
    return saved(values, random.choice(["PNG", "BMP"]))
