"""A lossless file that was a JPEG, and has had pixels changed by one step since, whatever the tool and the key."""

from collections.abc import Iterator, Sequence
from functools import partial

import numpy as np

from mepesd_gui.detectors.checks.pixels.extent import chance_of_end
from mepesd_gui.detectors.checks.pixels.jpeg_colours import DECODERS, Colours
from mepesd_gui.detectors.checks.pixels.jpeg_lattice import Lattice, changed_pixels, recover_lattice
from mepesd_gui.detectors.checks.pixels.sample_check import SampleCheck, Trace
from mepesd_gui.detectors.checks.pixels.scatter import measure_scatter
from mepesd_gui.detectors.checks.pixels.streams import mask_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding

_FEWEST_CHANGES = 40  # no fewer can reach a chance worth reporting
_HIGHEST_RATE = 0.5  # of impossible tints: any picture that never was a JPEG has three in four
_HIGHEST_GREY_RATE = 0.035  # a dithering decoder gives about 0.06, and slight sharpening more
_BRIGHTNESS = np.array([0.299, 0.587, 0.114], np.float32)
_LATTICE_SIDE = 1024  # pixels of the middle that are searched for it
# A filter moves all three channels of far more pixels than it gives odd tints, and so takes the brightness off the
# lattice. Decoding leaves a variance of about 0.13 around it, and a key's changes add less than this for their rate.
_MOST_VARIANCE, _VARIANCE_BY_RATE = 0.19, 0.25
_MID_ROW = 24  # pixels from either edge: a banner or a border ends with a row
_CLEAN_ROWS = 8  # at least, after a run: filters spare a picture's last rows
_LEAST_RUN_RATE, _LEAST_END_DENSITY = 0.3, 0.75
_STRETCH, _LEAST_STRETCH_SHARE = 48, 0.95  # a run's stretches of pixels that must each hold a change


def _colour_command(decoder: int) -> str:
    """Draws the impossible tints, from the decoder's formula alone."""
    return (
        'python -c "import sys, numpy as n; from PIL import Image; '
        "a = n.int32(Image.open(sys.argv[1]).convert('RGB')); u, v = n.mgrid[-128:128, -128:128]; "
        f"r, g, b = {DECODERS[decoder].formula}; "
        "odd = ~n.isin((a[..., 0] - a[..., 1]) * 999 + a[..., 2] - a[..., 1], (r - g) * 999 + b - g); "
        "Image.fromarray(odd & (a % 255 > 0).all(2)).save('changes.png')\" FILE"
    )


def _grey_command(lattice: Lattice) -> str:
    """Draws the pixels that are off the lattice."""
    return (
        'python -c "import sys, numpy as n; from PIL import Image; from scipy.fft import dctn, idctn; '
        f"a = n.float64(Image.open(sys.argv[1]).convert('L'))[{lattice.top}:, {lattice.left}:] - 128; "
        "h, w = n.array(a.shape) // 8; a = a[: 8 * h, : 8 * w].reshape(h, 8, w, 8); "
        "c = dctn(a, axes=(1, 3), norm='ortho'); "
        f"q = n.reshape({lattice.steps.astype(int).tolist()}, (8, 1, 8)); "
        "c = n.where(q, c - q * n.round(c / n.maximum(q, 1)), c * (abs(c) < 2.5)) * (q != 1); "
        "odd = (abs(idctn(c, axes=(1, 3), norm='ortho')) > 0.85) & ((a + 128) % 255).all((1, 3), keepdims=True); "
        "Image.fromarray(odd.reshape(8 * h, -1)).save('changes.png')\" FILE"
    )


def _brightness_lattice(values: Array, unclipped: Array) -> Lattice | None:
    top, left = (max(0, side - _LATTICE_SIDE) // 2 for side in unclipped.shape)
    middle = np.s_[top : top + _LATTICE_SIDE, left : left + _LATTICE_SIDE]
    return recover_lattice(values[middle][..., :3] @ _BRIGHTNESS * unclipped[middle])


def _chance_of_run(samples: Samples, odd: Array, known: Array) -> float:
    """That the odd pixels would fill the first rows and stop within a row, as a payload with no header does."""
    width = odd.shape[1]
    end = odd.size - int(odd.ravel()[::-1].argmax())
    row, column = divmod(end, width)
    stretches = odd.ravel()[:end][known.ravel()[:end]]
    stretches = stretches[len(stretches) % _STRETCH :].reshape(-1, _STRETCH)
    if not _MID_ROW <= column <= width - _MID_ROW or len(stretches) < 2:
        return 1.0
    if known[row + 1 :].sum() < _CLEAN_ROWS * width or stretches.any(axis=1).mean() < _LEAST_STRETCH_SHARE:
        return 1.0
    # An edit of the sky thins out towards its lower edge, where a payload is as dense as anywhere.
    for part in (np.s_[row, :column], np.s_[row - 1, column:])[: 1 + (row > 0)]:
        if odd[part].sum() < max(_LEAST_RUN_RATE, _LEAST_END_DENSITY * stretches.mean()) * known[part].sum():
            return 1.0
    return min(1.0, width * chance_of_end(samples, end))


class ConvertedJpeg(SampleCheck):
    name = "converted-jpeg"
    label = "Changed pixels in a converted JPEG"

    def applies_to(self, file: ImageFile) -> bool:
        samples = file.samples
        return (
            samples is not None
            and samples.values.dtype == np.uint8
            and samples.channels in ("RGB", "RGBA", "L", "LA")
            and super().applies_to(file)
        )

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        # What follows a fault is junk.
        if not file.damaged:
            yield from self._in_colour(samples) if samples.channels.startswith("RGB") else self._in_grey(samples)

    def _in_colour(self, samples: Samples) -> Iterator[Trace]:
        values = samples.values
        colours = Colours(values.reshape(-1, values.shape[2]))
        if not _FEWEST_CHANGES <= colours.impossible_count <= _HIGHEST_RATE * colours.unclipped_count:
            return
        odd, known = (
            each.reshape(values.shape[:2]) for each in (colours.impossible(colours.decoder), colours.unclipped)
        )
        scatter = measure_scatter(odd, known, values)
        scattered = scatter is not None and scatter.chance < 1
        if scatter and scattered:
            positions, chance, how = scatter.positions, scatter.chance, "scattered evenly, as by a key"
        elif (chance := _chance_of_run(samples, odd, known)) < 1:
            positions, how = np.flatnonzero(odd), "from the top left up to one point in a row, and nowhere else"
        else:
            return
        proof = colours.chance_without_jpeg()
        if lattice := _brightness_lattice(values, known):
            if scattered and lattice.variance > _MOST_VARIANCE + _VARIANCE_BY_RATE * len(positions) / known.sum():
                return
            proof = min(proof, lattice.chance)  # all that a picture of few tints has
        detail = (
            f"a JPEG as {DECODERS[colours.decoder].name} decodes it, with {len(positions):,} pixels "
            f"of colours that no JPEG gives, {how}"
        )
        finding = Finding(self.name, detail, chance=chance + proof, reproduce=_colour_command(colours.decoder))
        yield Trace(finding, partial(mask_of, samples, positions))

    def _in_grey(self, samples: Samples) -> Iterator[Trace]:
        grey = samples.values[..., 0]
        lattice = recover_lattice(grey)
        if not lattice or lattice.chance == 1 or not (masks := changed_pixels(grey, lattice)):
            return
        count, known = (np.count_nonzero(each) for each in masks)
        if _FEWEST_CHANGES <= count <= _HIGHEST_GREY_RATE * known and (
            scatter := measure_scatter(*masks, samples.values)
        ):
            detail = (
                f"a decoded JPEG with {len(scatter.positions):,} pixels one step from what its blocks give, "
                "scattered evenly, as by a key"
            )
            finding = Finding(
                self.name, detail, chance=scatter.chance + lattice.chance, reproduce=_grey_command(lattice)
            )
            yield Trace(finding, partial(mask_of, samples, scatter.positions))
