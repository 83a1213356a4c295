"""Pairs of files that show one picture: innocent ones by real editors, and carriers. Used by pairs.py."""

import io
import subprocess
import tempfile
from pathlib import Path

import conseal
import numpy as np
from PIL import Image, ImageChops
from PIL.JpegImagePlugin import get_sampling

from benchmarks.corpus.edits import EDITS, FFMPEG, Edit, apply
from benchmarks.support import jpeg_copies
from mepesd_gui.embedding.methods import embed, room
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import png_bytes, with_luminance
from mepesd_gui.imaging.picture import Raster

KEEP = "-define jpeg:preserve-settings"
SHRUNK = "djpeg in.jpg | pamscale 0.8 > a.ppm &&"  # a master that was never a JPEG
GREY = "djpeg -grayscale in.jpg | pamscale 0.8 > a.ppm &&"
# Each is held against its input.
MORE_EDITS = (
    Edit("crop-on-grid", "jpegtran -crop 192x160+16+16 -outfile out.jpg in.jpg"),
    Edit("rotate-180", "jpegtran -rotate 180 -outfile out.jpg in.jpg"),
    Edit("wipe", "jpegtran -wipe 32x32+32+32 -outfile out.jpg in.jpg"),
    Edit("optimise", "jpegtran -optimize -progressive -copy none -outfile out.jpg in.jpg"),
    Edit("jpegoptim", "jpegoptim --strip-all --force --stdout in.jpg > out.jpg"),
    Edit("gm-again", f"gm convert in.jpg {KEEP} out.jpg"),
    Edit("gm-again-fast", f"gm convert -define jpeg:dct-method=ifast in.jpg {KEEP} out.jpg"),
    Edit("convert-again", "convert in.jpg out.jpg"),
    Edit("faint-caption", "convert in.jpg -fill '#80808006' -pointsize 40 -annotate +20+90 Summer out.jpg"),
    Edit("faint-sharpen", f"gm convert in.jpg -unsharp 0x1+0.05+0.02 {KEEP} out.jpg"),
    Edit("faint-blur", f"gm convert in.jpg -gaussian 1x0.3 {KEEP} out.jpg"),
    Edit("faint-grain", f"gm convert in.jpg -operator All Noise-Uniform 5% {KEEP} out.jpg"),
    Edit("png-float", "djpeg -dct float in.jpg | pnmtopng > out.png"),
    Edit("png-fast", "djpeg -fast in.jpg | pnmtopng > out.png"),
    Edit("png-ffmpeg", f"{FFMPEG} in.jpg out.png"),
)


def _saved(times, command):
    """Two saves in a row, after some that let the picture settle."""
    step = f"cp b.jpg a.jpg && {command}"
    return f"cp in.jpg b.jpg && for _ in $(seq {times}); do {step}; done"


# Each writes two files, a.* and b.*, of which neither need be made from the other.
TWINS = {
    **{
        f"{name}-{times}-times": _saved(times, command)
        for times in (2, 6)
        for name, command in {
            "gm": f"gm convert a.jpg {KEEP} b.jpg",
            "cjpeg-q75": "djpeg a.jpg | cjpeg > b.jpg",
            "cjpeg-q100": "djpeg a.jpg | cjpeg -quality 100 -sample 1x1 > b.jpg",
            "cjpeg-grey-q97": "djpeg a.jpg | cjpeg -quality 97 -grayscale > b.jpg",
            "cjpeg-fast-q92": "djpeg -fast a.jpg | cjpeg -quality 92 -dct fast > b.jpg",
        }.items()
    },
    "ffmpeg-2-times": _saved(2, f"{FFMPEG} a.jpg -y -q:v 2 b.jpg"),
    "vips-3-times": _saved(3, "vips copy a.jpg 'b.jpg[Q=95]'"),
    **{
        f"{name}-{dct}-q{quality}": f"{master} cjpeg -quality {quality} a.ppm > a.jpg && "
        f"cjpeg -quality {quality} {option} a.ppm > b.jpg && rm a.ppm"
        for name, master in (("colour", SHRUNK), ("grey", GREY))
        for dct, option in (("float", "-dct float"), ("fast", "-dct fast"), ("smooth", "-smooth 1"))
        for quality in (75, 92)
    },
    "two-decoders": "djpeg in.jpg | cjpeg -quality 85 > a.jpg && djpeg -dct float in.jpg | cjpeg -quality 85 > b.jpg",
    "two-encoders": f"{SHRUNK} cjpeg -quality 85 a.ppm > a.jpg && vips copy a.ppm 'b.jpg[Q=85]' && rm a.ppm",
    "trellis": f"{FFMPEG} in.jpg -q:v 3 a.jpg -trellis 1 -q:v 3 b.jpg",
    "ffmpeg-dct": f"{FFMPEG} in.jpg -q:v 3 a.jpg -dct faan -q:v 3 b.jpg",
    "ffmpeg-luma-sharpen": f"{FFMPEG} in.jpg -q:v 3 a.jpg -vf unsharp=3:3:0.03 -q:v 3 b.jpg",
    "ffmpeg-luma-noise": f"{FFMPEG} in.jpg -q:v 3 a.jpg -vf noise=c0s=2 -q:v 3 b.jpg",
    "png-two-decoders": "djpeg in.jpg > a.ppm && djpeg -dct float in.jpg > b.ppm",
    "png-grey-decoders": "djpeg -grayscale in.jpg > a.pgm && djpeg -grayscale -dct float in.jpg > b.pgm",
    "png-grey-jpeg": "jpegtran -grayscale in.jpg > a.jpg && djpeg -dct float a.jpg > b.pgm",
    "png-two-greys": "djpeg -grayscale in.jpg > a.pgm && djpeg in.jpg | ppmtopgm > b.pgm",
    "png-two-resizers": "convert in.jpg -filter Lanczos -resize 50% a.png && "
    "gm convert in.jpg -filter Lanczos -resize 50% b.png",
    "png-two-depths": "djpeg in.jpg | pamscale 0.7 > a.ppm && "
    "djpeg in.jpg | pamdepth 65535 | pamscale 0.7 | pamdepth 255 > b.ppm",
    "png-two-scalers": f"{FFMPEG} in.jpg -vf format=gbrp,scale=300:-1 a.png "
    "-vf format=gbrp,scale=300:-1:flags=bicubic+accurate_rnd b.png",
    "png-two-blurs": "convert in.jpg -blur 0x0.6 a.png && convert in.jpg -gaussian-blur 0x0.6 b.png",
    "png-optimised": "convert in.jpg a.png && optipng -quiet -o1 -out b.png a.png",
    "png-near-lossless": f"{SHRUNK} cwebp -quiet -z 1 -near_lossless 80 a.ppm -o b.webp",
    "png-565": f"{SHRUNK} {FFMPEG} a.ppm -vf format=rgb565,format=rgb24 b.png",
    "png-7-bits": f"{SHRUNK} pamdepth 127 a.ppm | pamdepth 255 > b.ppm",
    "png-lab": f"{SHRUNK} convert a.ppm -colorspace Lab -colorspace sRGB -depth 8 b.png",
    "png-noise": f"{SHRUNK} {FFMPEG} a.ppm -vf format=gbrp,noise=alls=1 b.png",
    "video-frames": f"{FFMPEG} in.jpg -vf 'loop=8:1,scale=320:240,noise=alls=6:allf=t' "
    "-pix_fmt yuv420p -preset fast v.mp4 && "
    f"{FFMPEG} v.mp4 -ss 0.2 -frames:v 1 -q:v 3 a.jpg -ss 0.24 -frames:v 1 -q:v 3 b.jpg",
}


def _bytes(image, kind, **options):
    buffer = io.BytesIO()
    image.save(buffer, kind, **options)
    return buffer.getvalue()


def shrunk(photo, mode="RGB"):
    with Image.open(photo) as image:
        return image.convert(mode).resize((image.width * 4 // 5, image.height * 4 // 5), Image.Resampling.LANCZOS)


def _by_command(edit):
    def make(photo, random):
        with tempfile.TemporaryDirectory() as folder:
            apply(edit, photo, Path(folder, "out"))
            return photo.read_bytes(), Path(folder, "out").read_bytes()

    return make


def _twins(command):
    def make(photo, random):
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, "in.jpg").write_bytes(photo.read_bytes())
            subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, capture_output=True, check=True)
            return tuple(next(Path(folder).glob(f"{name}.*")).read_bytes() for name in "ab")

    return make


def _by_slider(edit, kind):
    """Pillow's edits, whose sliders are often barely moved."""

    def make(photo, random):
        with Image.open(photo) as image:
            if kind == "same-tables":
                tables = {"qtables": image.quantization, "subsampling": get_sampling(image)}
                return photo.read_bytes(), _bytes(edit(image, random).convert("RGB"), "JPEG", **tables)
            if kind == "converted":
                return photo.read_bytes(), png_bytes(edit(image, random))
        master = shrunk(photo)
        if kind == "lossless":
            return png_bytes(master), png_bytes(edit(master, random))
        return tuple(_bytes(each.convert("RGB"), "JPEG", quality=88) for each in (master, edit(master, random)))

    return make


def _faded(edit, kind):
    """An edit as a layer whose opacity is so low that it changes only the 60 to 20,000 values that it moves most."""

    def fade(image, random):
        edited = np.asarray(edit(image, random).convert("RGB").resize(image.size), np.float32) - np.asarray(image)
        least = np.quantile(abs(edited), 1 - min(0.5, 10 ** random.uniform(1.8, 4.3) / edited.size))
        return Image.fromarray(np.rint(image + edited * 0.501 / max(least, 1)).clip(0, 255).astype(np.uint8))

    return _by_slider(fade, kind)


def _burst(kind):
    """Simulated: a camera on a tripod, with fresh sensor noise and a tremor of a fraction of a pixel."""

    def make(photo, random):
        master = shrunk(photo)
        noise, share = random.uniform(0.2, 3), 10 ** random.uniform(-2.5, -0.5)
        moved = np.asarray(ImageChops.offset(master, 1, 0)) * share + np.asarray(master) * (1 - share)
        shots = (
            np.rint(each + random.normal(0, noise, moved.shape)).clip(0, 255) for each in (np.asarray(master), moved)
        )
        return tuple(_bytes(Image.fromarray(each.astype(np.uint8)), kind, quality=92) for each in shots)

    return make


INNOCENT = {
    **{edit.name: _by_command(edit) for edit in (*EDITS, *MORE_EDITS)},
    **{f"twins-{name}": _twins(command) for name, command in TWINS.items()},
    **{
        f"{kind}-{name.replace(' ', '-')}": _by_slider(edit, kind)
        for kind in ("same-tables", "converted", "lossless", "exported")
        for name, edit in jpeg_copies.EDITS.items()
    },
    **{
        f"faded-{kind}-{name.replace(' ', '-')}": _faded(edit, kind)
        for kind in ("converted", "lossless", "exported")
        for name, edit in jpeg_copies.EDITS.items()
        if name not in ("none", "crop", "turn or flip", "screenshot", "round corners", "resize")
    },
    "burst-jpeg": _burst("JPEG"),
    "burst-bmp": _burst("BMP"),
}


def _embedded(method, picture, size, random):
    return embed(method, picture, size / room(method, picture), random)


def _in_jpeg(method):
    def make(photo, size, random):
        data = photo.read_bytes()
        return data, with_luminance(data, _embedded(method, decode(data), size, random).luminance.coefficients)

    return make


def _in_pixels(method, cover):
    def make(photo, size, random):
        if cover == "converted":
            original, image = photo.read_bytes(), Image.open(photo)
        elif cover == "other-decoder":
            decoded = subprocess.run(["djpeg", "-dct", "float", "-nosmooth", photo], capture_output=True, check=True)
            original, image = photo.read_bytes(), Image.open(io.BytesIO(decoded.stdout))
        else:
            original = png_bytes(image := shrunk(photo, "L" if cover == "grey" else "RGB"))
        planes = _embedded(method, Raster(np.atleast_3d(image).transpose(2, 0, 1).copy()), size, random).planes
        return original, png_bytes(Image.fromarray(planes.transpose(1, 2, 0).squeeze()))

    return make


def _by_conseal(method):
    """Another team's simulator, which shares no code with the comparison."""

    def make(photo, size, random):
        data, grey = photo.read_bytes(), Image.open(photo)
        part, seed = decode(data).luminance, int(random.integers(1 << 31))
        given = (part.coefficients.astype(int), part.table, 8 * size / part.nonzero_ac())
        if method == "uerd":
            return data, with_luminance(data, conseal.uerd.simulate_single_channel(*given, seed=seed).astype(np.int16))
        grey.draft("L", grey.size)
        pixels = np.pad(np.asarray(grey, float), [(0, -side % 8) for side in grey.size[::-1]], "edge")
        changed = conseal.juniward.simulate_single_channel(pixels, *given, seed=seed)
        return data, with_luminance(data, changed.astype(np.int16))

    return make


def _by_steghide(photo, size, random):
    command = ["steghide", "embed", "-q", "-p", "key", "-cf", photo, "-ef", "-", "-sf", "-"]
    return photo.read_bytes(), subprocess.run(command, input=random.bytes(size), capture_output=True, check=True).stdout


CARRIERS = {
    **{method: _in_jpeg(method) for method in ("j-uniward", "uerd", "nsf5")},
    "steghide": _by_steghide,
    **{
        f"{method}-{cover}": _in_pixels(method, cover)
        for method in ("s-uniward", "lsb-matching")
        for cover in ("colour", "grey", "converted", "other-decoder")
    },
    "lsb-replacement-colour": _in_pixels("lsb-replacement", "colour"),
    "lsb-top-converted": _in_pixels("lsb-top", "converted"),
    **{f"{method}-conseal": _by_conseal(method) for method in ("j-uniward", "uerd")},
}
