"""Commands with which another program prints a bit stream: zsteg where it can, and otherwise Pillow with NumPy."""

import numpy as np

from mepesd_gui.checks.pixels.streams import Stream


def _numpy_command(stream: Stream, load: str, channels: str) -> str:
    """`load` is an expression for [row, column, channel], with those channels."""
    layout = stream.layout
    places = [
        (channel, layout.shift + bit)
        for channel, depth in layout.fields(channels)
        for bit in (range(depth) if layout.low_first else reversed(range(depth)))
    ]
    columns, shifts = (list(each) for each in zip(*places, strict=True))
    return (
        f'python -c "import sys, numpy as n; from PIL import Image; f = sys.argv[1]; a = n.atleast_3d({load}); '
        f"i = n.arange(a[..., 0].size).reshape(a.shape[:2]); a = a.reshape(i.size, -1)[{stream.route.numpy}]; "
        f"sys.stdout.buffer.write(n.packbits(a[{stream.skip}:, {columns}] >> n.uint8({shifts}) & 1, "
        f"bitorder='{'little' if layout.reverse else 'big'}'))\" FILE"
    )


def pixels_command(image_format: str | None, stream: Stream) -> str:
    layout, samples = stream.layout, stream.samples
    colours = set(layout.channels) <= set("RGBA")
    plain = not (layout.low_first or layout.depths or stream.skip) and samples.values.dtype == np.uint8
    pair = len(layout.channels) == 2  # zsteg takes that for one channel and its bits, and prints nothing
    if image_format in ("PNG", "BMP") and stream.route.zsteg and colours and plain and not pair:
        bits = f"{1 << layout.shift:08b}" if layout.shift else layout.depth
        order = "msb" if layout.reverse else "lsb"
        return f"zsteg -E b{bits},{layout.channels.lower()},{order},{stream.route.zsteg} FILE"
    if samples.values.dtype == np.uint16 and samples.channels.startswith("RGB"):  # Pillow drops the low bytes
        return _numpy_command(stream, "__import__('cv2').imread(f, -1)", "BGRA")
    if colours and samples.channels[0] == "P":
        return _numpy_command(stream, "Image.open(f).convert('RGBA')", "RGBA")
    return _numpy_command(stream, "Image.open(f)", samples.channels)


def palette_command(stream: Stream) -> str:
    return _numpy_command(stream, "n.reshape(Image.open(f).getpalette(), (1, -1, 3))", "RGB")


def file_bytes_command(start: int, stream: Stream) -> str:
    return _numpy_command(stream, f"n.fromfile(f, 'u1')[{start}:]", "L")
