"""A lossless file that was a JPEG, and has had pixels changed by one step since, whatever the tool and the key."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import NamedTuple

import numpy as np

from mepesd_gui.checks.pixels.causes import Fit, chance_of_overwriting, follows_colour
from mepesd_gui.checks.pixels.extent import chance_of_end
from mepesd_gui.checks.pixels.jpeg_chroma import BRIGHTNESS, chroma_command, may_be_interpolated, rebuild_chroma
from mepesd_gui.checks.pixels.jpeg_colours import DECODERS, Colours
from mepesd_gui.checks.pixels.jpeg_lattice import Lattice, changed_pixels, recover_lattice
from mepesd_gui.checks.pixels.sample_check import LARGEST_CHANCE, SampleCheck, Trace
from mepesd_gui.checks.pixels.scatter import even_scatter, keeps_to_levels
from mepesd_gui.checks.pixels.streams import mask_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding

# Of an even scatter that may be noise. It is above the measured share of innocent files, so that it confirms none.
NOISE_CHANCE = 0.002
_FEWEST_CHANGES = 40  # no fewer can reach a chance worth reporting
_HIGHEST_RATE = 0.5  # of impossible tints: any picture that never was a JPEG has three in four
_SAMPLE, _SAMPLE_DEVIATIONS = 4000, 6  # pixels; by which their rate must exceed that
_HIGHEST_GREY_RATE = 0.15  # rounding again after a slight change of tone moves about a quarter of the pixels
_LEAST_SPREAD = 0.1  # the variance of a flat tint, from rounding
_LATTICE_SIDE = 1024  # pixels of the middle that are searched for it
# A filter moves all three channels of far more pixels than it gives odd tints, and so takes the brightness off the
# lattice. Decoding leaves a variance of about 0.13 around it, and a key's changes add less than this for their rate.
_MOST_VARIANCE, _VARIANCE_BY_RATE = 0.19, 0.25
_MID_ROW = 24  # pixels from either edge: a banner or a border ends with a row
_CLEAN_ROWS = 8  # at least, after a run: filters spare a picture's last rows
_LEAST_RUN_RATE, _LEAST_END_DENSITY = 0.3, 0.75
_STRETCH, _LEAST_STRETCH_SHARE = 48, 0.95  # a run's stretches of pixels that must each hold a change


class _Decoded(NamedTuple):
    """A colour picture, held against what one decoder can give."""

    decoder: str
    odd: Array
    known: Array  # the pixels that could show a change
    chance_without_jpeg: Callable[[], float]
    command: str
    fit: Fit


def _tint_fit(values: Array, decoder: int, positions: Array, steps: Array) -> Array:
    """Nothing for an impossible tint, and most for one like those around it, since a JPEG's chroma is smooth."""
    width, pixels = values.shape[1], values.reshape(-1, values.shape[2])
    around = pixels.take(positions[:, None] + [-1, 1, -width, width], axis=0, mode="clip")[..., :3]
    moved = pixels[positions, None, :3] + steps
    impossible = Colours(moved.astype(np.uint8).reshape(-1, 3)).impossible(decoder).reshape(moved.shape[:2])
    usual = around.mean(axis=1, keepdims=True)
    spread = (around - usual).var(axis=2).mean(axis=1, keepdims=True) + _LEAST_SPREAD
    return np.where(impossible, 0.0, (1 + (moved - usual).var(axis=2) / spread) ** -2)


def _cause(pixels: Array, positions: Array, known: Array, fit: Fit, chance: float) -> tuple[str, float]:
    """Words and a chance for an even scatter. `chance` is that of the scatter itself, in a picture without noise."""
    if chance > LARGEST_CHANCE:
        return "", 1.0
    if (chance := chance + chance_of_overwriting(pixels, positions, known, fit)) <= LARGEST_CHANCE:
        return "scattered evenly and in the lowest bits alone, as by a key", chance
    return "scattered evenly, as by a key or by faint noise", NOISE_CHANCE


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
        "s = n.maximum(q, 1); c -= s * n.round(c / s) * ((q > 0) | (abs(c) > 2.5)); "
        "e = abs(idctn(c, axes=(1, 3), norm='ortho')); "
        f"odd = (abs(e - 1) < {lattice.tolerance}) & ((a + 128) % 255).all((1, 3), keepdims=True); "
        "Image.fromarray(odd.reshape(8 * h, -1)).save('changes.png')\" FILE"
    )


def _is_plainly_no_jpeg(values: Array) -> bool:
    """By a sample, which spares most photographs the look at every pixel."""
    pixels = values.reshape(-1, values.shape[2])
    sample = Colours(pixels.take(np.random.default_rng(0).integers(len(pixels), size=_SAMPLE), axis=0))
    count = sample.unclipped_count
    return bool(sample.impossible_count > _HIGHEST_RATE * count + _SAMPLE_DEVIATIONS * count**0.5 / 2)


def _brightness_lattice(values: Array, unclipped: Array) -> Lattice | None:
    top, left = (max(0, side - _LATTICE_SIDE) // 16 * 8 for side in unclipped.shape)  # keeps the grid
    middle = np.s_[top : top + _LATTICE_SIDE, left : left + _LATTICE_SIDE]
    return recover_lattice(values[middle][..., :3] @ BRIGHTNESS * unclipped[middle])


def _chance_of_run(samples: Samples, odd: Array, known: Array) -> float:
    """That the odd pixels would fill the first rows and stop within a row, as a payload with no header does."""
    width = odd.shape[1]
    if odd[-_CLEAN_ROWS:].any():
        return 1.0
    last_row = int(np.flatnonzero(odd.any(axis=1))[-1])
    end = last_row * width + int(np.flatnonzero(odd[last_row])[-1]) + 1
    row, column = divmod(end, width)
    # An edit of the sky thins out towards its lower edge, where a payload is as dense as anywhere.
    last_parts = (np.s_[row, :column], np.s_[row - 1, column:])[: 1 + (row > 0)]
    if any(odd[part].sum() < _LEAST_RUN_RATE * known[part].sum() for part in last_parts):
        return 1.0
    stretches = odd.ravel()[:end][known.ravel()[:end]]
    stretches = stretches[len(stretches) % _STRETCH :].reshape(-1, _STRETCH)
    if not _MID_ROW <= column <= width - _MID_ROW or len(stretches) < 2:
        return 1.0
    if known[row + 1 :].sum() < _CLEAN_ROWS * width or stretches.any(axis=1).mean() < _LEAST_STRETCH_SHARE:
        return 1.0
    if any(odd[part].sum() < _LEAST_END_DENSITY * stretches.mean() * known[part].sum() for part in last_parts):
        return 1.0
    return min(1.0, width * chance_of_end(samples, end))


class ConvertedJpeg(SampleCheck):
    name = "converted-jpeg"
    label = "Changed pixels in a converted JPEG"
    version = 3

    def applies_to(self, file: ImageFile) -> bool:
        samples = file.samples
        return samples is not None and samples.is_grey_or_rgb_bytes and super().applies_to(file)

    def is_worth_listing(self, finding: Finding) -> bool:
        return finding.chance == NOISE_CHANCE or super().is_worth_listing(finding)

    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]:
        # What follows a fault is junk.
        if not file.damaged:
            yield from self._in_colour(samples) if samples.channels.startswith("RGB") else self._in_grey(samples)

    def _in_colour(self, samples: Samples) -> Iterator[Trace]:
        values = samples.values
        interpolated = may_be_interpolated(values)
        if not interpolated and _is_plainly_no_jpeg(values):
            return
        colours = Colours(values.reshape(-1, values.shape[2]))
        if colours.impossible_count < _FEWEST_CHANGES:
            return
        unclipped = colours.unclipped.reshape(values.shape[:2])
        rebuilt = rebuild_chroma(values, unclipped) if interpolated else None
        if rebuilt and 2 * rebuilt.odd.sum() < (colours.impossible(colours.decoder) & rebuilt.known.ravel()).sum():
            decoded = _Decoded(
                "FFmpeg",
                rebuilt.odd,
                rebuilt.known,
                lambda: rebuilt.chance,
                chroma_command(rebuilt),
                rebuilt.fit_after,
            )
        elif colours.impossible_count <= _HIGHEST_RATE * colours.unclipped_count:
            odd = colours.impossible(colours.decoder).reshape(unclipped.shape)
            name, command = DECODERS[colours.decoder].name, _colour_command(colours.decoder)
            fit = partial(_tint_fit, values, colours.decoder)
            decoded = _Decoded(name, odd, unclipped, colours.chance_without_jpeg, command, fit)
        else:
            return
        yield from self._odd_colours(samples, decoded)

    def _odd_colours(self, samples: Samples, decoded: _Decoded) -> Iterator[Trace]:
        values, odd, known = samples.values, decoded.odd, decoded.known
        if not _FEWEST_CHANGES <= np.count_nonzero(odd) <= _HIGHEST_RATE * np.count_nonzero(known):
            return
        scatter = even_scatter(odd, known, values)
        if scatter:
            positions, chance, how = scatter.positions, scatter.chance, ""
        elif (chance := _chance_of_run(samples, odd, known)) < 1:
            positions, how = np.flatnonzero(odd), "from the top left up to one point in a row, and nowhere else"
        else:
            return
        proof = decoded.chance_without_jpeg()
        if lattice := _brightness_lattice(values, known):
            if scatter and lattice.variance > _MOST_VARIANCE + _VARIANCE_BY_RATE * len(positions) / known.sum():
                return
            proof = min(proof, lattice.chance)  # all that a picture of few tints has
        chance += proof
        if scatter:
            pixels = values.reshape(-1, values.shape[2])[:, :3]
            how, chance = _cause(pixels, positions, known, decoded.fit, chance)
            if chance == NOISE_CHANCE and follows_colour(pixels, odd, known):
                return
        detail = (
            f"a picture that was once a JPEG (decoded by {decoded.decoder}), in which {len(positions):,} pixels "
            f"have colours that a JPEG cannot produce, {how}"
        )
        finding = Finding(self.name, detail, chance=chance, reproduce=decoded.command)
        yield Trace(finding, partial(mask_of, samples, positions))

    def _in_grey(self, samples: Samples) -> Iterator[Trace]:
        grey = samples.values[..., 0]
        lattice = recover_lattice(grey)
        if not lattice or lattice.chance == 1 or not (changes := changed_pixels(grey, lattice)):
            return
        changed, known, original = changes
        if not _FEWEST_CHANGES <= np.count_nonzero(changed) <= _HIGHEST_GREY_RATE * np.count_nonzero(known):
            return
        if keeps_to_levels(original[changed], original[known]):
            return
        if scatter := even_scatter(changed, known, original[..., None]):
            pixels, before = grey.reshape(-1, 1), original.reshape(-1, 1)
            how, chance = _cause(
                pixels,
                scatter.positions,
                known,
                lambda positions, steps: pixels[positions] + steps[..., 0] == before[positions],
                scatter.chance + lattice.chance,
            )
            detail = f"a decoded JPEG with {len(scatter.positions):,} pixels one step from what its blocks give, {how}"
            finding = Finding(self.name, detail, chance=chance, reproduce=_grey_command(lattice))
            yield Trace(finding, partial(mask_of, samples, scatter.positions))
