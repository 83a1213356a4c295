"""Test images, cut from the photographs that scikit-image installs."""

import hashlib
import io
from functools import cache
from importlib.resources import files

import numpy as np
from PIL import Image

from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.picture import Raster
from tests.support import FIXTURES

HEIC = (FIXTURES / "small.heic").read_bytes()
FORMAT_1_MODELS = FIXTURES / "format-1"  # the JPEG detector of release 0.1.0
AWKWARD_NAMES = ["=1+1", "<b>x", "#panic()", "Иван", "محمد", "王小明", "a&b 'c'; DROP TABLE users"]


@cache
def _photo(name):
    return Image.open(io.BytesIO((files("skimage") / "data" / f"{name}.png").read_bytes())).convert("RGB")


def photo(number=0, size=(96, 96), mode="L"):
    source = _photo(("chelsea", "coffee", "motorcycle_left", "ihc")[number % 4])
    left, top = np.random.default_rng(number).integers(np.subtract(source.size, size) + 1).tolist()
    return source.crop((left, top, left + size[0], top + size[1])).convert(mode)


def encoded(image, kind="PNG", **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def hidden(image, method, payload, key):
    planes = np.atleast_3d(image).transpose(2, 0, 1).copy()
    return Image.fromarray(
        embed(method, Raster(planes), payload, np.random.default_rng(key)).planes.transpose(1, 2, 0).squeeze()
    )


def write(root, contents):
    for name, data in contents.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_bytes(data)
    return root


def jpeg_users(root, names=("ana", "bo", "cy"), images=4):
    """JPEG cases are the quickest, since they load no network."""
    numbered = enumerate((name, image) for name in names for image in range(images))
    return write(
        root,
        {
            f"{name}/{image}.jpg": encoded(photo(number, (128, 128), "RGB"), "JPEG")
            for number, (name, image) in numbered
        },
    )


def bows2_users(data, root, users=6, images=30, guilty="user-3"):
    paths, contents = iter(sorted((data / "bows2/test").iterdir())), {}
    for user in (f"user-{number}" for number in range(users)):
        for _, path in zip(range(images), paths, strict=False):
            contents[f"{user}/{path.name}"] = (
                encoded(hidden(Image.open(path), "s-uniward", 0.4, len(contents)))
                if user == guilty
                else path.read_bytes()
            )
    return write(root, contents)


def fingerprint(root):
    return {
        path: (path.stat().st_mtime_ns, path.is_file() and hashlib.sha256(path.read_bytes()).digest())
        for path in [root, *root.rglob("*")]
        if path.exists()
    }
