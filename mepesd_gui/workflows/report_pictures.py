"""Draw a file for the report: the picture, and where its findings lie. This runs in a worker."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image
from scipy.ndimage import binary_dilation

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.reading import read_original
from mepesd_gui.imaging import display
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.heat_maps import COMPUTED, MAP_SIDE, NOT_EVIDENCE, HeatMap, Scale, why_no_map
from mepesd_gui.records.methods import METHODS, Family
from mepesd_gui.records.pairs import PAIR_CHECK
from mepesd_gui.report.materials import Drawing
from mepesd_gui.report.words import counted
from mepesd_gui.workflows.inspect_image import inspect_image
from mepesd_gui.workflows.locating import locate

_SIDE = 420  # pixels: about 250 an inch at the size printed
_MARK = np.array((213, 94, 0), np.uint8)
_LEAST_MARKED, _THICKENING = 0.03, 6  # marks on a smaller share of the picture grow by so many pixels, to show in print
_BAR = 12  # pixels: the height of a map's bar of colours


def _marked(photo: Array, mask: Array, orientation: int, compared: bool) -> Drawing:
    upright = display.upright(mask, orientation)
    small = np.asarray(Image.fromarray(upright.astype(np.float32)).resize(photo.shape[1::-1], Image.Resampling.BOX)) > 0
    pixels = counted(int(mask.sum()), "pixel")  # a comparison marks whole blocks of a JPEG
    caption = "Orange: where it differs from its original" if compared else f"Orange: the {pixels} where the data lies"
    if small.mean() < _LEAST_MARKED:
        small, caption = binary_dilation(small, iterations=_THICKENING), f"{caption}, drawn thicker"
    pale = np.repeat(128 + photo.mean(axis=2, keepdims=True) / 2.5, 3, axis=2).astype(np.uint8)
    return Drawing(np.where(small[..., None], pale // 4 + _MARK // 4 * 3, pale), f"{caption}.")


def _painted(values: Array, scale: Scale) -> Image.Image:
    places = np.linspace(scale.low, scale.high, len(scale.stops))
    channels = [np.interp(values, places, channel) for channel in np.transpose(scale.stops)]
    return Image.fromarray(np.stack(channels, axis=-1).astype(np.uint8))


def _over_photo(photo: Array, longer_side: int, heat: HeatMap) -> Array:
    """The map on a grey copy of the photo, above a bar of its scale. `longer_side` is that of the full photo."""
    (height, width), scale = photo.shape[:2], heat.scale
    left, top, across, down = (round(each * max(height, width) / longer_side) for each in heat.place)
    canvas = Image.new("RGB", (width, height + 2 * _BAR), "white")
    grey, colours = Image.fromarray(photo).convert("L").convert("RGB"), _painted(heat.values, scale)
    colours = colours.resize((max(across, 1), max(down, 1)), Image.Resampling.BOX)
    grey.paste(colours, (left, top), colours)
    canvas.paste(grey)
    bar = _painted(np.tile(np.linspace(scale.low, scale.high, width), (_BAR, 1)), scale)
    canvas.paste(Image.alpha_composite(Image.new("RGBA", bar.size, "grey"), bar), (0, height + _BAR))
    return np.asarray(canvas)


def _likely_places(case_path: Path, file: EvidenceFile, photo: Array, family: Family) -> list[Drawing]:
    if (heat := inspect_image(case_path, file, (0, 0), [COMPUTED], family.target).maps.get(COMPUTED)) is None:
        return []
    longer_side, meaning = max(file.width, file.height), heat.scale.meaning
    part = " in the coloured part of this photo" if longer_side > MAP_SIDE else ""
    caption = (
        f"Where {METHODS[family.method].label} would hide data{part}. {NOT_EVIDENCE} "
        f"The bar runs from 0 to {heat.scale.high:g} ({meaning[0].lower()}{meaning[1:]})."
    )
    return [Drawing(_over_photo(photo, longer_side, heat), caption)]


def figures(case_path: Path, file: EvidenceFile, findings: Sequence[Finding], adaptive: Family | None) -> list[Drawing]:
    """The map of likely places is drawn only where an adaptive method is suspected, since no other follows it."""
    with open_case(case_path) as case:
        data = read_original(case.copies(file.sha256 or ""))
    photo, parsed = display.thumbnail(data, _SIDE), ImageFile(data)
    drawn = [Drawing(photo, "")]
    for finding in findings:
        mask = locate(case_path, file.sha256 or "", parsed, finding)
        if mask is not None and mask.any():
            return [*drawn, _marked(photo, mask, display.stored_part(data, 0, 0, 1)[1], finding.check == PAIR_CHECK)]
    # A lead's family is that of one kind of image, and their other images may be of another.
    fits = adaptive and METHODS[adaptive.method].jpeg == (file.format == "JPEG")
    if adaptive and fits and not why_no_map(findings, adaptive.method):
        return drawn + _likely_places(case_path, file, photo, adaptive)
    return drawn
