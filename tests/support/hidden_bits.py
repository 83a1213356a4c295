"""Write bits into images without the product's help, and make awkward images for fuzzing."""

import io

import numpy as np
from PIL import Image

from tests.support import FIXTURES

CARRIERS = sorted((FIXTURES / "pixel_carriers").iterdir())  # made by `python -m benchmarks pixel_tools`
FORGED_STARTS = (
    *(b"stegv3", bytes(16) + b"gAAAAA", b"OPENSTEGO\x01", b"OPENSTEGO\x02", b"99999999:", b"40:", b"RD", bytes(6)),
    *(b"\x20\0\0", b"\x20\0\0\x10\0\0", b"PK\x03\x04", b"x\x9c", b"\x89PNG\r\n\x1a\n", b"MZ", b"\xff\xfea\0b\0c\0"),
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
