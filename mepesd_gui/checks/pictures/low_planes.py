"""A picture in one of the four lowest bit planes, or in several of them."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from PIL import Image

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.pictures.other_scene import shows_another_scene
from mepesd_gui.checks.pictures.plane_votes import PLANES, Region, Votes, likely_regions, votes
from mepesd_gui.imaging.encode import png_bytes
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.words import listed

# Packed data, overlays and near-lossless coding leave such pictures too, so one confirms nothing.
DOUBTFUL_CHANCE = 2e-4
_ALONE, _TOGETHER = 5.0, 6.0  # standard deviations, in one plane of one channel and in red, green and blue together
_FEWEST_VOTES = 3  # by which a further plane joins a picture that has been found
_SHORTEST_SIDE = 32
_CHANNEL_WORDS = {"R": "red", "G": "green", "B": "blue", "A": "alpha", "L": "grey"}

_Polls = dict[tuple[int, int], Votes]  # by channel and plane


class _Hidden(NamedTuple):
    channels: list[int]
    planes: range
    region: Region


def colour_deviations(polls: _Polls, plane: int) -> float:
    """Of a plane, or of it and the next lower one, if it is carried in each of red, green and blue."""
    best = 0.0
    for planes in ((plane,), (plane, plane - 1)):
        found = [polls.get((channel, each)) for channel in range(3) for each in planes]
        if all(each and each.carried for each in found):
            distinct = {np.array(each).tobytes(): np.array(each) for each in found}  # a grey picture votes once
            joint = Votes(*np.sum(list(distinct.values()), axis=0))
            best = max(best, (joint if len(planes) > 1 else joint.without_commonest_edge()).deviations)
    return best


def lone_deviations(poll: Votes) -> float:
    return poll.without_commonest_edge().deviations if poll.carried else 0.0


def _hidden_pictures(samples: Samples) -> Iterator[_Hidden]:
    values = samples.values
    regions = likely_regions(values)
    polls = {key: votes(samples.planes[key[0]], region, key[1]) for key, region in regions.items()}
    colours = 3 if values.shape[2] >= 3 else 1
    for group in (range(colours), range(colours, values.shape[2])):  # alpha is a picture of its own
        in_colour = [
            plane for plane in range(PLANES) if len(group) == 3 and colour_deviations(polls, plane) >= _TOGETHER
        ]
        alone = [key for key, poll in polls.items() if key[0] in group and lone_deviations(poll) >= _ALONE]
        if not in_colour and not alone:
            continue
        top = max(in_colour or [plane for _, plane in alone])
        joining = {key for key, poll in polls.items() if poll.carried and poll.lead >= _FEWEST_VOTES}
        channels = [each for each in group if in_colour or (each, top) in joining]
        region = regions[channels[0], top]
        while all((each, top + 1) in joining for each in channels):
            top += 1
        lowest = 0 if all((each, top - 1) in regions for each in channels) else top
        yield _Hidden(channels, range(lowest, top + 1), region)


def _described(hidden: _Hidden, letters: str) -> str:
    lowest, count = hidden.planes.start, len(hidden.planes)
    bits = f"bit {lowest}" if lowest else "the lowest bit" if count == 1 else f"the lowest {count} bits"
    return f"a picture in {bits} of {listed(_CHANNEL_WORDS[letters[each]] for each in hidden.channels)}"


def _command(hidden: _Hidden, channels: list[int]) -> str:
    top = 2 ** len(hidden.planes) - 1
    return (
        'python -c "import sys, numpy as n; from PIL import Image; '
        f"a = n.atleast_3d(Image.open(sys.argv[1]))[..., {channels}] >> {hidden.planes.start} & {top}; "
        f"Image.fromarray(a.squeeze() * {255 // top}).save('hidden.png')\" FILE"
    )


class LowPlanes(Check):
    name = "low-planes"
    label = "A picture in the low bits"
    version = 4

    def applies_to(self, file: ImageFile) -> bool:
        """A palette's indices may be made of separate bits for each colour, and so may 16-bit values."""
        samples = file.samples
        return samples is not None and samples.is_grey_or_rgb_bytes and min(samples.values.shape[:2]) >= _SHORTEST_SIDE

    def _found(self, file: ImageFile) -> Iterator[tuple[Finding, Region]]:
        assert file.samples
        values = file.samples.values
        for hidden in _hidden_pictures(file.samples):
            # A picture has one channel or three.
            channels = [0, 1, 2] if len(hidden.channels) > 1 else hidden.channels
            top = 2 ** len(hidden.planes) - 1
            picture = (values[..., channels] >> hidden.planes.start & top) * (255 // top)
            detail, weight, chance = _described(hidden, file.samples.channels), Weight.SUSPICIOUS, 0.0
            if len(hidden.channels) == 3 and shows_another_scene(values[hidden.region][..., :3], hidden.planes):
                detail += ", which shows another scene"
            else:
                detail += ", which ordinary software may also have left"
                weight, chance = Weight.TRACE, DOUBTFUL_CHANCE
            payload, command = png_bytes(Image.fromarray(picture.squeeze())), _command(hidden, channels)
            finding = Finding(self.name, detail, weight, chance, payload, payload_kind="png", reproduce=command)
            yield finding, hidden.region

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        return (finding for finding, _ in self._found(file))

    def locate(self, file: ImageFile, finding: Finding) -> Array | None:
        for found, region in self._found(file) if self.applies_to(file) else ():
            if found.detail == finding.detail and file.samples:
                mask = np.zeros(file.samples.values.shape[:2], bool)
                mask[region] = True
                return mask
        return None
