"""stegpy in PNG, BMP, WebP and GIF: one, two or four bits of each RGB sample or palette index, the low bits first."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np
from PIL import ImageSequence

from mepesd_gui.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.checks.pixels.streams import Layout, Stream
from mepesd_gui.checks.stegpy_message import read_message
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding

_DEPTHS = (2, 1, 4)
_MOST_ANIMATED_PIXELS = 50_000_000  # over all frames


def _all_frames(data: bytes, first: Samples) -> Samples:
    """An animation's palette indices, frame under frame. stegpy gives all frames one palette of distinct colours."""
    assert first.palette is not None
    weights = np.array([1 << 16, 1 << 8, 1], np.int32)
    colours, indices = np.unique(first.palette @ weights, return_index=True)
    frames: list[Array] = []
    with opened(data) as animation:
        for frame in ImageSequence.Iterator(animation):
            if frame.size != first.values.shape[1::-1] or len(frames) * first.values.size > _MOST_ANIMATED_PIXELS:
                break
            found = np.searchsorted(colours, np.asarray(frame.convert("RGB")) @ weights)
            frames.append(indices.take(found, mode="clip").astype(np.uint8))
    return Samples(np.concatenate(frames)[..., None], "P") if frames else first


class Stegpy(SampleCheck):
    name = "stegpy"
    label = "stegpy"

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        channels = "RGB" if samples.channels.startswith("RGB") else samples.channels[0]
        for depth in _DEPTHS:
            layout = Layout(channels, depth, low_first=True, reverse=True)
            stream = whole = Stream(samples, layout)
            if not (message := read_message(stream.read, ())):
                continue
            if message.stored_size == stream.capacity and file.header.format == "GIF" and samples.palette is not None:
                whole = Stream(_all_frames(file.data, samples), layout)
            message = read_message(whole.read, passphrases) or message
            detail = (
                f"stegpy's {'encrypted message' if message.encrypted else 'header and payload'}, {stream.description}"
            )
            command = "stegpy FILE" + " -p" * message.encrypted
            if message.payload is None:
                finding = Finding(self.name, detail, payload_bytes=message.payload_size, reproduce=command)
            else:
                finding = self.recovered(detail, message.payload, command, passphrase=message.passphrase)
            yield Trace(finding, partial(stream.mask, message.stored_size))
