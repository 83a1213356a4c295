"""A practice case: real photographs, a careful steganographer, two users of real tools, and the ordinary analysis."""

import base64
import hashlib
from importlib.util import find_spec
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.embedding import tool_formats
from mepesd_gui.embedding.methods import embed
from mepesd_gui.evidence.guard import OutputGuard
from mepesd_gui.features.content import is_photograph
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes, png_bytes, with_luminance
from mepesd_gui.imaging.header import opened
from mepesd_gui.imaging.picture import Jpeg, Raster
from mepesd_gui.networks.model_library import data_folder
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import CaseError, MepesdError, UnusableImage
from mepesd_gui.records.practice import ANSWERS, PRACTICE_SETTINGS
from mepesd_gui.records.practice import JSTEG_USER as JSTEG_USER
from mepesd_gui.records.practice import LEADS as LEADS
from mepesd_gui.records.practice import PLANTED as PLANTED
from mepesd_gui.records.practice import STEGANO_USER as STEGANO_USER
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.analyse import analyse
from mepesd_gui.workflows.import_evidence import import_evidence

MESSAGE = b"Practice message: the parcel is in locker 31 at the east station. The code is 4096."  # it links two people
PAYMENTS = b"item,paid\npractice parcel 1,120\npractice parcel 2,340\n"
_USERS, _IMAGES, _SIDE = 8, 28, 256
# Of each user; the rest are JPEG. Two are under a tenth, so the JPEGs can clear their holder, and four leave an
# innocent user inconclusive. Together they are enough for the Calibration tab's experiment.
_LOSSLESS_IMAGES = (2, 4, 2, 4, 2, 2, 4, 4)
_QUALITY, _PAYLOAD = 70, 0.6
_DESCRIPTION = f"This is a practice case. {ANSWERS} The payload of {PLANTED} is {_PAYLOAD}."
SAMPLE_PHOTOS = (
    "astronaut.png",
    "camera.png",
    "chelsea.png",
    "coffee.png",
    "coins.png",
    "ihc.png",
    "motorcycle_left.png",
    "motorcycle_right.png",
)


def _sample_photos() -> list[Path]:
    """Photographs that scikit-image installs. It is located, not imported."""
    package = find_spec("skimage")
    if package is None or not package.submodule_search_locations:
        raise MepesdError("The demo's photographs come with scikit-image, which is not installed.")
    return [Path(package.submodule_search_locations[0], "data", name) for name in SAMPLE_PHOTOS]


def _read_photos(paths: list[Path], monitor: Monitor) -> list[Image.Image]:
    photos = []
    for path in monitor.each("Reading photographs", paths):
        try:
            with opened(path.read_bytes()) as image:
                photo = image.convert("RGB")
                if image.format != "PNG" or max(image.size) > 1024:  # scaling removes the traces of compression
                    scale = max(min(0.7, 700 / max(image.size)), (_SIDE + 8) / min(image.size))
                    photo = photo.resize(
                        (round(image.width * scale), round(image.height * scale)), Image.Resampling.BICUBIC
                    )
        except UnusableImage:
            continue
        if min(photo.size) >= _SIDE:
            photos.append(photo)
        if len(photos) == _USERS * _IMAGES:
            break
    return photos


def _crops(photos: list[Image.Image]) -> list[Image.Image]:
    rng, crops = keyed_rng("demo"), {}
    for attempt in range(20 * _USERS * _IMAGES if photos else 0):
        photo = photos[attempt % len(photos)]
        left, top = (int(rng.integers(side - _SIDE + 1)) for side in photo.size)
        crop = photo.crop((left, top, left + _SIDE, top + _SIDE))
        grey = Raster(np.asarray(crop.convert("L"))[None])
        if is_photograph(grey):
            crops[grey.digest()] = crop
        if len(crops) == _USERS * _IMAGES:
            return list(crops.values())
    raise MepesdError(f"The folder has too few photographs of more than {_SIDE}×{_SIDE} pixels for a practice case.")


def _with_hidden_data(cover: bytes, rng: np.random.Generator) -> bytes:
    picture = decode(cover)
    stego = embed(DOMAINS[picture.domain].reference.method, picture, _PAYLOAD, rng)
    return (
        with_luminance(cover, stego.luminance.coefficients)
        if isinstance(stego, Jpeg)
        else png_bytes(Image.fromarray(stego.main_plane()))
    )


def _owner(number: int) -> str:
    return f"user-{number // _IMAGES + 1}"


def _is_lossless(number: int) -> bool:
    return number % _IMAGES < _LOSSLESS_IMAGES[number // _IMAGES]


def _images_of(user: str) -> list[int]:
    return [number for number in range(_USERS * _IMAGES) if _owner(number) == user]


def _carriers(crops: list[Image.Image], covers: list[bytes]) -> dict[int, bytes]:
    """The images that hide something, by their numbers."""
    made = {number: _with_hidden_data(covers[number], keyed_rng("demo key", number)) for number in _images_of(PLANTED)}
    first = _images_of(STEGANO_USER)[0]
    jpegs = [number for number in _images_of(JSTEG_USER) if not _is_lossless(number)]
    *_, second_busiest, busiest = sorted(jpegs, key=lambda each: len(covers[each]))
    return made | {
        first: tool_formats.stegano(crops[first], MESSAGE),
        busiest: tool_formats.jsteg(covers[busiest], MESSAGE),
        second_busiest: tool_formats.appended_archive(covers[second_busiest], "payments.csv", PAYMENTS),
    }


def _build(case_path: Path, evidence: Path, photos: Path | None, monitor: Monitor) -> None:
    if evidence.exists():
        raise MepesdError(f"{evidence} already exists. Choose another name for the practice case.")
    paths = sorted(path for path in photos.rglob("*") if path.is_file()) if photos else _sample_photos()
    crops = _crops(_read_photos(paths, monitor))
    covers = [
        png_bytes(crop.convert("L")) if _is_lossless(number) else jpeg_bytes(crop, _QUALITY)
        for number, crop in enumerate(crops)
    ]
    carriers = _carriers(crops, covers)
    for number, cover in enumerate(covers):
        name = f"photo-{number % _IMAGES + 1:02}.{'png' if _is_lossless(number) else 'jpg'}"
        (evidence / _owner(number)).mkdir(parents=True, exist_ok=True)
        (evidence / _owner(number) / name).write_bytes(carriers.get(number, cover))
    create_case(case_path)
    with open_case(case_path, write=True) as case, case.transaction():
        case.set_detail("practice", True)
        case.set_detail("case number", "Practice")
        case.set_detail("description", _DESCRIPTION)
        for number in _images_of(PLANTED):
            sha256 = hashlib.sha256(carriers[number]).hexdigest()
            case.set_detail(f"practice cover {sha256}", base64.b64encode(covers[number]).decode())


def prepare_demo(case_path: Path | None, photos: Path | None, monitor: Monitor) -> Path:
    """Builds the case and its evidence folder side by side, unless they exist, and imports the evidence."""
    if case_path is None:
        # The answers are part of the name, so a case that an earlier release built is never shown with this tour.
        made_from = _DESCRIPTION.encode() + (bytes(photos.resolve()) if photos else b"")
        case_path = data_folder() / f"practice-{hashlib.sha256(made_from).hexdigest()[:6]}.mepesd"
        case_path.parent.mkdir(parents=True, exist_ok=True)
    OutputGuard([photos] if photos else []).check_outside(case_path)
    evidence = case_path.with_name(f"{case_path.stem}-evidence")
    if not case_path.exists():
        _build(case_path, evidence, photos, monitor)
    with open_case(case_path) as case:
        if not case.detail("practice"):
            raise CaseError(f"{case_path} is a real case. Choose another name for the practice case.")
    import_evidence(case_path, [evidence], monitor)
    return case_path


def make_demo(case_path: Path | None, photos: Path | None, monitor: Monitor) -> Path:
    """The practice case, analysed. An existing one is brought up to date."""
    case_path = prepare_demo(case_path, photos, monitor)
    analyse(case_path, PRACTICE_SETTINGS, monitor)
    return case_path
