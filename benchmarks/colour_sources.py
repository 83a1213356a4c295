"""Lossless colour images from sources that the colour model never saw, in one case of 30 users.

    python -m benchmarks colour_sources DATA SOURCES WORK

SOURCES is the `test` folder of the corpus's `sources`. Each user in turn hides data in all of their images, among the
innocent others. The processing is Pillow's, and shares no code with the histories of training.
"""

import argparse
import io
import itertools
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from PIL import Image, ImageEnhance, ImageFilter
from PIL.Image import Resampling

from benchmarks.support.rate_tables import Rate, publish, write_table
from benchmarks.support.real_users import Bench, Person, Photo
from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.content import is_photograph
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import png_bytes
from mepesd_gui.imaging.header import opened
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.methods import ADAPTIVE, LSB_MATCHING, METHODS
from mepesd_gui.records.results import CONFIRMED, LEAD, NOTHING_FOUND

IMAGES, SIDE = 20, 256
_FEWEST_SMALL_PHOTOS = 12  # each gives only two crops
FAMILIES = (LSB_MATCHING, ADAPTIVE)
LOSSLESS, DECODED = "Lossless sets: Kodak, CID22, and `lossless-02` whole and halved", "HEIC and JPEG at their own size"
REDUCED, EDITED = "HEIC, cameras and Flickr, reduced", "Reduced, then sharpened, brightened or saturated"
NOISY = "Reduced, with noise of deviation 1 or 2, or with dither"


def _noisy(image, deviation, rng):
    return np.asarray(image) + rng.normal(0, deviation, (SIDE, SIDE, 3))


def _dithered(image, rng):
    return 255 * (np.asarray(image) / 255) ** 0.85 + rng.uniform(-0.5, 0.5, (SIDE, SIDE, 3))


EDITS = {
    "": lambda image, rng: image,
    "sharpened": lambda image, rng: image.filter(ImageFilter.UnsharpMask(1.5, 80, 2)),
    "crisper": lambda image, rng: ImageEnhance.Sharpness(image).enhance(1.5),
    "brightened": lambda image, rng: ImageEnhance.Brightness(image).enhance(1.12),
    "saturated": lambda image, rng: ImageEnhance.Color(image).enhance(1.3),
    "noise 0.4": lambda image, rng: _noisy(image, 0.4, rng),
    "noise 1": lambda image, rng: _noisy(image, 1, rng),
    "noise 2": lambda image, rng: _noisy(image, 2, rng),
    "dithered": _dithered,
}
# The kind, the longer side in pixels (0 leaves it), the resampler and the edit: for each camera, then for Flickr.
CAMERAS = [
    (REDUCED, 512, Resampling.LANCZOS, ""),
    (DECODED, 0, None, ""),
    (REDUCED, 1024, Resampling.BICUBIC, ""),
    (EDITED, 1280, Resampling.LANCZOS, "sharpened"),
    (NOISY, 1024, Resampling.LANCZOS, "noise 1"),
    (REDUCED, 2016, Resampling.BOX, ""),
    (REDUCED, 640, Resampling.BILINEAR, ""),
    (EDITED, 800, Resampling.BICUBIC, "brightened"),
    (REDUCED, 1600, Resampling.LANCZOS, ""),
    (NOISY, 1280, Resampling.BICUBIC, "dithered"),
    (DECODED, 0, None, ""),
    (EDITED, 1920, Resampling.BILINEAR, "saturated"),
    (REDUCED, 768, Resampling.HAMMING, ""),
    (REDUCED, 512, Resampling.BICUBIC, ""),
]
FLICKR = [
    (REDUCED, 512, Resampling.LANCZOS, ""),
    (DECODED, 0, None, ""),
    (REDUCED, 640, Resampling.BICUBIC, ""),
    (EDITED, 600, Resampling.BILINEAR, "crisper"),
    (NOISY, 640, Resampling.LANCZOS, "noise 2"),
    (REDUCED, 540, Resampling.BOX, ""),
    (EDITED, 512, Resampling.BICUBIC, "saturated"),
    (REDUCED, 800, Resampling.LANCZOS, ""),
    (EDITED, 700, Resampling.LANCZOS, "sharpened"),
    (REDUCED, 576, Resampling.BICUBIC, ""),
]


@dataclass(frozen=True)
class ColourPhoto(Photo):
    def made(self):
        data, rng = self.path.read_bytes(), keyed_rng("colour sources", self.path.name, self.treatment, self.amount)
        if self.treatment in METHODS:
            planes = embed(self.treatment, decode(data), self.amount, rng).planes
            return png_bytes(Image.fromarray(planes.transpose(1, 2, 0)))
        return _edited(Image.open(io.BytesIO(data)), self.treatment, rng) if self.treatment else data


def _edited(image, edit, rng):
    return png_bytes(Image.fromarray(np.clip(np.rint(EDITS[edit](image, rng)), 0, 255).astype(np.uint8)))


def _crops(path, longer, resampler, rng):
    """Those that do not overlap and are colour photographs, in a random order."""
    with opened(path.read_bytes()) as file:
        image = file.convert("RGB")
    if longer:
        scale = max(longer / max(image.size), SIDE / min(image.size))
        image = image.resize([round(side * scale) for side in image.size], resampler)
    corners = list(itertools.product(*(range(side % SIDE // 2, side - SIDE + 1, SIDE) for side in image.size)))
    for left, top in rng.permutation(corners).tolist():
        crop = image.crop((left, top, left + SIDE, top + SIDE))
        if (picture := decode(png_bytes(crop))).domain == "colour" and is_photograph(picture):
            yield crop


def user(folder, work, kind, longer=0, resampler=None, edit=""):
    """A source with too few photographs gives several crops of each."""
    name = f"{folder.name}-{longer}{edit}"
    kept, rng = work / "covers" / name, keyed_rng("colour user", name)
    if not kept.exists():
        paths = sorted(folder.iterdir())
        each = -(-IMAGES // len(paths)) + (len(paths) < IMAGES)
        crops = (list(itertools.islice(_crops(path, longer, resampler, rng), each)) for path in paths)
        crops = itertools.islice(filter(None, crops), IMAGES)
        in_turn = [crop for turn in itertools.zip_longest(*crops) for crop in turn if crop]
        (partial := work / "partial").mkdir(exist_ok=True)
        for number, crop in enumerate(in_turn[:IMAGES]):
            (partial / f"{name}-{number}.png").write_bytes(_edited(crop, edit, rng))
        kept.parent.mkdir(exist_ok=True)
        partial.rename(kept)
    return Person(kind, tuple(map(ColourPhoto, sorted(kept.iterdir()))))


def innocents(data, sources, work):
    plans = [
        *((folder, LOSSLESS) for folder in sorted((data / "lossless-colour").iterdir())),
        (sources / "lossless-02", LOSSLESS),
        (sources / "lossless-02", LOSSLESS, 1368, Resampling.LANCZOS),
        (sources / "heic-01", DECODED),
        (sources / "heic-01", REDUCED, 1008, Resampling.LANCZOS),
    ]
    for pattern, treatments in (("camera-*", CAMERAS), ("flickr-*", FLICKR)):
        fewest = _FEWEST_SMALL_PHOTOS if treatments is FLICKR else 0
        folders = [each for each in sorted(sources.glob(pattern)) if len(list(each.iterdir())) >= fewest]
        plans += [(folder, *each) for folder, each in zip(folders, treatments, strict=False)]
    return [user(folder, work, *rest) for folder, *rest in plans]


def treated_among_others(bench, people, place, treatment, amount=0.0, without=None):
    person = people[place]
    treated = replace(person, photos=tuple(ColourPhoto(each.path, treatment, amount) for each in person.photos))
    return bench.judge(
        [treated, *people[:place], *people[place + 1 :]], bench.without(without) if without else ModelSet()
    )[0][0]


def table(bench, people):
    results, files = bench.judge(people, ModelSet(), with_power=True)
    columns = {
        "Innocents who were leads": [each.verdict == LEAD for each in results],
        "Innocents given “nothing found”": [each.verdict == NOTHING_FOUND for each in results],
    }
    print(f"The highest innocent file scores {max(file.score or 0 for held in files for file in held):.1f}")
    hiders = [[] for _ in FAMILIES]
    for place, (person, result) in enumerate(zip(people, results, strict=True)):
        for family, found in zip(FAMILIES, hiders, strict=True):
            found.append(treated_among_others(bench, people, place, *family.target))
        shown = [f"{each.score:5.1f} {each.basis} {each.family}" for each in (result, *(row[-1] for row in hiders))]
        print(person.photos[0].path.parent.name, len(person.photos), result.verdict, *shown, sep=" | ", flush=True)
    for family, found in zip(FAMILIES, hiders, strict=True):
        label = f"{METHODS[family.method].label} {family.payload}"
        columns[f"{label}: leads"] = [each.verdict == LEAD for each in found]
        print(f"{label}: {sum(each.basis == CONFIRMED for each in found)} leads rest on an exact check")
    kinds = {kind: [each.source == kind for each in people] for kind in (LOSSLESS, DECODED, REDUCED, EDITED, NOISY)}
    kinds["All"] = [True] * len(people)
    rows = [
        ("", kind, *(Rate.of(itertools.compress(column, members)) for column in columns.values()))
        for kind, members in kinds.items()
    ]
    users = f"users of {IMAGES} small lossless colour images"
    words = [f"Innocent {users} who were leads", f"Innocent {users} given “nothing found”"]
    for method, payload in (family.target for family in FAMILIES):
        hiding = f"{METHODS[method].label} at {METHODS[method].amount(payload)}"
        words.append(f"{hiding} in all of {IMAGES} small lossless colour images made a lead")
    reported = [("colour", what, rate) for what, rate in zip(words, rows[-1][2:], strict=True)]
    return {"headings": ("Source", *columns), "rows": rows, "reported": reported}, results


def limits(bench, people, results):
    """Faint noise, which is LSB matching by another name, and the amounts that verdicts claim would be caught."""
    reduced = [place for place, each in enumerate(people) if each.source == REDUCED][::4]
    noisy = [treated_among_others(bench, people, place, "noise 0.4") for place in reduced]
    claims = [
        (place, family.method, result.in_every_image[family.method].payload)
        for family in FAMILIES
        for place, result in list(enumerate(results))[::2]
        if family.method in result.in_every_image
    ]
    planted = [treated_among_others(bench, people, *claim) for claim in claims]
    return [
        ["Case", "Leads"],
        *(
            [case, str(Rate.of(each.verdict == LEAD for each in found))]
            for case, found in (
                ("Every second user hides each amount that their verdict says would have been caught", planted),
                ("An innocent user adds noise of deviation 0.4 to each channel of finished 8-bit images", noisy),
            )
        ),
    ]


def ablation(bench, people):
    """The leads when each statistic in turn abstains."""
    statistics = {"All": None, "Without the trained detector": "learned", "Without the colour model": "colour-noise"}
    lines = [["Leads", *statistics]]
    for method, payload in (family.target for family in FAMILIES):
        leads = (
            sum(
                treated_among_others(bench, people, at, method, payload, name).verdict == LEAD
                for at in range(len(people))
            )
            for name in statistics.values()
        )
        lines.append(
            [f"{len(people)} people's colour images: {METHODS[method].label} at {payload} bpp", *map(str, leads)]
        )
    return lines


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("data", "sources", "work"):
        parser.add_argument(name, type=Path)
    options = parser.parse_args()
    bench = Bench(options.work)
    people = innocents(options.data, options.sources, options.work)
    study, results = table(bench, people)
    publish("colour_sources", study)
    write_table("colour_limits", limits(bench, people, results))
    write_table("colour_ablation", ablation(bench, people))
