"""The stored values of every page of a TIFF, and of every frame of an animated GIF, PNG or WebP."""

import hashlib
import struct
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial
from itertools import count
from typing import NamedTuple

from PIL import ImageFile as Pillow

from mepesd_gui.imaging.header import LOSSY_TIFF, opened, sample_bits
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.imaging.samples import loaded_samples, low_bytes, read_raster
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.layout import Role

MAX_FRAMES, MAX_FRAME_PIXELS = 1000, 256_000_000  # in one file; the pixels are those of all its frames
_PILLOW_SAVES = (
    'python -c "import sys; from PIL import Image; '
    "i = Image.open(sys.argv[1]); i.seek({index}); i.save('{name}')\" FILE"
)


class _Kind(NamedTuple):
    word: str
    name: str  # of the file that `command` writes
    command: str


_KINDS = {
    "TIFF": _Kind("page", "page.tif", "tiffcp FILE,{index} {name}"),
    "GIF": _Kind("frame", "frame.gif", "gifsicle FILE '#{index}' -o {name}"),
    "PNG": _Kind("frame", "frame.png", _PILLOW_SAVES),
    "WebP": _Kind("frame", "frame.png", _PILLOW_SAVES),
}


class Frame(ImageFile):
    """One page or frame, offered to the checks of samples as if it were the file's first."""

    def __init__(self, file: ImageFile, index: int, samples: Samples, data: bytes | None = None) -> None:
        super().__init__(data or file.data)
        self.header, self._samples, self._kind, self._index = file.header, samples, _KINDS[file.header.format], index

    @property
    def samples(self) -> Samples:
        return self._samples

    @property
    def damaged(self) -> bool:
        return False  # a frame that cannot be decoded is not offered

    @property
    def label(self) -> str:
        return f"{self._kind.word} {self._index + 1:,}"

    def command(self, on_a_file: str) -> str:
        """A command that is meant for a file of one picture, after one that makes such a file of this frame."""
        first = self._kind.command.format(index=self._index, name=self._kind.name)
        return f"{first} && {on_a_file.replace('FILE', self._kind.name)}" if on_a_file else first


class _Allowance:
    def __init__(self, word: str) -> None:
        self._word, self._pixels = word, MAX_FRAME_PIXELS

    def spend(self, index: int, width: int, height: int) -> None:
        self._pixels -= width * height
        if index >= MAX_FRAMES:
            raise UnusableImage(f"it is over the limit of {MAX_FRAMES:,} {self._word}s")
        if self._pixels < 0:
            raise UnusableImage(f"its {self._word}s are over the limit of {MAX_FRAME_PIXELS // 10**6} megapixels")


def _gif_frames(file: ImageFile, allowance: _Allowance) -> Iterator[Frame]:
    """Each as a GIF of its own. Drawing one frame over another would lose its indices and its palette."""
    assert file.layout
    data, spans = file.data, file.layout.spans
    for index, span in enumerate(each for each in spans if each.role == Role.PICTURE):
        if index:
            size = data[span.start + 5 : span.start + 9]
            allowance.spend(index, *struct.unpack("<HH", size.ljust(4, b"\0")))
            shared = data[10 : spans[1].end if data[10] & 0x80 else spans[0].end]
            alone = b"".join((data[:6], size, shared, b",\0\0\0\0", data[span.start + 5 : span.end], b";"))
            reading = read_raster(alone)
            if reading.damage or not reading.samples:
                raise UnusableImage(f"frame {index + 1:,} is damaged")
            yield Frame(file, index, reading.samples, alone)


def _chunk_names(file: ImageFile, offset: int) -> Iterator[bytes]:
    starts = (each.start + offset for each in (file.layout.spans if file.layout else ()))
    return (file.data[start : start + 4] for start in starts)


def _lossless_webp_frames(file: ImageFile) -> list[bool]:
    return [name == b"VP8L" for name in _chunk_names(file, 0) if name in (b"VP8L", b"VP8 ")]


def _drawn_frames(file: ImageFile, allowance: _Allowance) -> Iterator[Frame]:
    """As a viewer draws them, since an encoder stores only the rectangle in which a frame differs from the last."""
    data, name = file.data, file.header.format
    lossless = _lossless_webp_frames(file) if name == "WebP" else []
    if name == "WebP" and (len(lossless) < 2 or not any(lossless)):
        return
    if name == "PNG" and b"acTL" not in _chunk_names(file, 4):
        return
    with ExitStack() as stack:
        image = stack.enter_context(opened(data))
        twins: list[Pillow.ImageFile] = []  # for the low bytes of 16-bit colour

        def other_bytes(index: int) -> Array:
            twins[:] = twins or [stack.enter_context(opened(data))]
            twins[0].seek(index)
            return low_bytes(twins[0])

        for index in count(name == "TIFF") if getattr(image, "is_animated", False) else ():
            try:
                image.seek(index)
            except EOFError:
                return
            allowance.spend(index, *image.size)
            bits, lossy = sample_bits(image, data), image.info.get("compression") in LOSSY_TIFF
            if bits <= 16 and not lossy and all(lossless[index : index + 1]):
                samples = loaded_samples(image, bits, partial(other_bytes, index))
                if index or file.samples is None:
                    yield Frame(file, index, samples)


def _digest(samples: Samples) -> tuple[tuple[int, ...], bytes, bytes]:
    palette = b"" if samples.palette is None else samples.palette.tobytes()
    return samples.values.shape, palette, hashlib.sha256(samples.values.data).digest()


def later_frames(file: ImageFile) -> Iterator[Frame]:
    """Each different lossless one that `file.samples` does not hold. Raises UnusableImage at a limit or at damage."""
    if file.header.format in _KINDS and file.header.width:
        read: Callable[..., Iterator[Frame]] = _gif_frames if file.header.format == "GIF" else _drawn_frames
        seen = set()
        for frame in read(file, _Allowance(_KINDS[file.header.format].word)):
            if (digest := _digest(frame.samples)) not in seen:
                seen.add(digest)
                yield frame
