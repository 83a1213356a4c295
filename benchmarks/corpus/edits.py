"""Ordinary edits by real programs. They change a photo's noise and hide nothing."""

import itertools
import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

PARTS = ("fit-edits", "trial-edits")
SHRUNK_SIDE = 1280
MOST_PIXELS = 3_200_000  # of a photo that is edited at its full size
FEWEST_PIXELS = 256 * 256


@dataclass(frozen=True)
class Edit:
    """A bash command that reads in.jpg and writes out.SUFFIX in the current folder.

    A command that uses $SIDE (the longer side to shrink to) or $SHRINK (ImageMagick's option that shrinks a camera's
    photo, and is empty for any other) is also given cameras' photos.
    """

    name: str
    command: str
    split: str = "fit"

    @property
    def suffix(self) -> str:
        return str(re.findall(r"\bout(\.\w+)", self.command)[-1])

    @property
    def shrinks(self) -> bool:
        return "$SIDE" in self.command or "$SHRINK" in self.command


def pillow(statements: str) -> str:
    """Return a command that runs Python statements on the photo `im`."""
    return f'"$PYTHON" -c "from PIL import Image, ImageEnhance, ImageFilter; im = Image.open(\'in.jpg\'); {statements}"'


def mozjpeg(quality: int) -> str:
    """The libvips that comes with pyvips is built on MozJPEG."""
    options = f"Q={quality}, trellis_quant=True, overshoot_deringing=True, optimize_scans=True, quant_table=3"
    return f"\"$PYTHON\" -c \"import pyvips; pyvips.Image.thumbnail('in.jpg', $SIDE).jpegsave('out.jpg', {options})\""


FFMPEG = "ffmpeg -nostdin -v error -threads 1 -i"
THUMBNAIL = "im.thumbnail(($SIDE, $SIDE), Image.LANCZOS)"

# Without -quality, ImageMagick keeps the quality that it estimates from the input's tables.
EDITS = (
    # Tone and colour, saved as JPEG
    Edit("brighten-4", "convert in.jpg -modulate 104 out.jpg"),
    Edit("brighten-10", "convert in.jpg -modulate 110 out.jpg"),
    Edit("gamma", "convert in.jpg -gamma 1.2 out.jpg"),
    Edit("levels", "convert in.jpg -level 5%,95% -quality 92 out.jpg"),
    Edit("contrast", "convert in.jpg -brightness-contrast 0x10 out.jpg"),
    Edit("saturation", "convert in.jpg -modulate 100,130 out.jpg"),
    Edit("sepia", "convert in.jpg -sepia-tone 80% -quality 85 out.jpg"),
    Edit("grey", "jpegtran -grayscale -outfile out.jpg in.jpg"),
    Edit("gm-darken", "gm convert in.jpg -modulate 92 -define jpeg:preserve-settings out.jpg"),
    Edit("pillow-contrast", pillow("ImageEnhance.Contrast(im).enhance(1.15).save('out.jpg')")),
    # Filters, saved as JPEG
    Edit("sharpen", "convert in.jpg -unsharp 0x1 out.jpg"),
    Edit("vips-sharpen-q95", "vips sharpen in.jpg 'out.jpg[Q=95]'"),
    Edit("blur", "gm convert in.jpg -blur 0x1 -quality 90 out.jpg"),
    Edit("denoise", f"{FFMPEG} in.jpg -vf hqdn3d -q:v 2 out.jpg"),
    Edit("grain", "gmic -v -1 in.jpg srand 1 noise 4 cut 0,255 round output out.jpg,90"),
    Edit("vignette", f"{FFMPEG} in.jpg -vf vignette -q:v 3 out.jpg"),
    # Geometry and drawing, saved as JPEG
    Edit("shrink-q100", pillow(f"{THUMBNAIL}; im.save('out.jpg', quality=100)")),
    Edit("shrink-q99", pillow(f"{THUMBNAIL}; im.save('out.jpg', quality=99)")),
    Edit("shrink-q98", "convert in.jpg -resize ${SIDE}x$SIDE -quality 98 out.jpg"),
    Edit("shrink-q100-444", "vips thumbnail in.jpg 'out.jpg[Q=100]' $SIDE"),
    Edit("shrink-q60", "vips thumbnail in.jpg 'out.jpg[Q=60,strip]' $SIDE"),
    Edit("enlarge", "convert in.jpg -resize 125% -quality 88 out.jpg"),
    Edit("crop-off-grid", "convert in.jpg -chop 3x5 +repage out.jpg"),
    Edit("rotate-90", "jpegtran -rotate 90 -trim -outfile out.jpg in.jpg"),
    Edit("caption", "convert in.jpg -gravity south -fill white -pointsize 24 -annotate +0+12 'Summer' out.jpg"),
    Edit("border", "convert in.jpg -bordercolor white -border 16 out.jpg"),
    # Second saves
    Edit("same-tables", pillow("im.save('out.jpg', quality='keep')")),
    Edit("finer-q97-444", "djpeg in.jpg | cjpeg -quality 97 -sample 1x1 > out.jpg"),
    Edit("finer-q100", "djpeg in.jpg | cjpeg -quality 100 > out.jpg"),
    Edit("coarser-q30", "djpeg in.jpg | cjpeg -quality 30 -baseline > out.jpg"),
    Edit("coarser-q50", "jpegtopnm in.jpg | pnmtojpeg -quality 50 > out.jpg"),
    Edit("jpegoptim-q70", "jpegoptim --max=70 --strip-all --force --stdout in.jpg > out.jpg"),
    Edit("progressive-q80", "djpeg in.jpg | cjpeg -quality 80 -progressive -dct fast > out.jpg"),
    Edit("trellis", f"{FFMPEG} in.jpg -trellis 1 -q:v 4 out.jpg"),
    Edit("webp-to-jpeg", "cwebp -q 80 in.jpg -o a.webp && dwebp a.webp -ppm -o - | cjpeg -quality 90 > out.jpg"),
    # Lossless results
    Edit("plain-png", "convert in.jpg out.png"),
    Edit("brighten-png", "convert in.jpg -modulate 110 out.png"),
    Edit("gamma-png", "jpegtopnm in.jpg | pnmgamma 1.3 | pnmtopng > out.png"),
    Edit("stretch-bmp", "gm convert in.jpg -normalize out.bmp"),
    Edit("grey-png", pillow("im.convert('L').save('out.png')")),
    Edit("lab-round-trip", "convert in.jpg -colorspace Lab -colorspace sRGB -depth 8 out.png"),
    Edit("luv-round-trip", "convert in.jpg -colorspace Luv -colorspace sRGB -depth 8 out.png"),
    Edit("yuv-round-trip", f"{FFMPEG} in.jpg -vf format=rgb24,format=yuv444p,format=rgb24 out.png"),
    Edit(
        "16-bit-round-trip", "convert in.jpg -depth 16 -gamma 0.8 a.ppm && convert a.ppm -gamma 1.25 -depth 8 out.png"
    ),
    Edit("faint-noise", f"{FFMPEG} in.jpg -vf format=gbrp,noise=alls=1 out.png"),
    Edit("uniform-noise", "convert in.jpg -seed 1 +noise Uniform -depth 8 out.png"),
    Edit("gaussian-noise", "convert in.jpg -seed 1 -attenuate 0.3 +noise Gaussian -depth 8 out.png"),
    Edit("sharpen-png", pillow("im.filter(ImageFilter.UnsharpMask()).save('out.png')")),
    Edit("median-png", "gmic -v -1 in.jpg median 3 output out.png"),
    Edit("shrink-png", "convert in.jpg -resize ${SIDE}x$SIDE out.png"),
    Edit("shrink-tiff", "vips thumbnail in.jpg 'out.tif[compression=lzw]' $SIDE"),
    Edit("straighten-png", pillow("im.rotate(2, Image.BICUBIC).save('out.png')")),
    Edit("pngquant", "convert in.jpg -quality 10 a.png && pngquant --output out.png a.png"),
    Edit("dither", "convert in.jpg -ordered-dither o8x8,32 -depth 8 PNG24:out.png"),
    Edit("webp-to-png", "cwebp -q 75 in.jpg -o a.webp && dwebp a.webp -o out.png"),
    Edit(
        "video-frame",
        f"{FFMPEG} in.jpg -vf 'crop=trunc(iw/2)*2:trunc(ih/2)*2' -pix_fmt yuv420p a.mp4 && {FFMPEG} a.mp4 out.png",
    ),
    # Lossless grey results, of which a disk holds too few to calibrate on
    *(
        Edit(f"grey-{name}", f"convert in.jpg -seed 1 -colorspace Gray {options} -depth 8 out.png")
        for name, options in (
            ("shrink", "-resize ${SIDE}x$SIDE"),
            ("thumbnail", "$SHRINK -resize 320x320"),
            ("point", "$SHRINK -filter Point -resize 512x512"),
            ("box", "$SHRINK -filter Box -resize 400x400"),
            ("sharpen", "$SHRINK -resize 400x400 -unsharp 0x1"),
            ("gamma", "$SHRINK -resize 400x400 -gamma 1.2"),
            ("normalize", "$SHRINK -resize 400x400 -normalize"),
            ("blur", "-resize 50% -blur 0x0.6"),
            ("despeckle", "-resize 40% -despeckle"),
            ("noise", "-resize 40% -attenuate 0.2 +noise Gaussian"),
        )
    ),
    # More of each kind. The origins are dealt in this order, so new edits go last.
    Edit("s-curve", "convert in.jpg -sigmoidal-contrast 3x50% out.jpg"),
    Edit("warm", f"{FFMPEG} in.jpg -vf colortemperature=5000 -q:v 2 out.jpg"),
    Edit("pillow-brighten", pillow("ImageEnhance.Brightness(im).enhance(1.07).save('out.jpg', quality=90)")),
    Edit("straighten", "gm convert in.jpg -rotate 1.5 -shave 20x20 -quality 94 out.jpg"),
    Edit("shrink-sharpen", "convert in.jpg -resize ${SIDE}x$SIDE -sharpen 0x0.8 -quality 96 out.jpg"),
    Edit("bilateral", "gmic -v -1 in.jpg bilateral 5,10 cut 0,255 round output out.jpg,85"),
    Edit("hsv-round-trip", pillow("im.convert('HSV').convert('RGB').save('out.png')")),
    Edit("deband", f"{FFMPEG} in.jpg -vf gradfun -pix_fmt rgb24 out.png"),
    Edit("netpbm-enlarge", "jpegtopnm in.jpg | pamscale 1.2 | pnmtopng > out.png"),
    Edit("vips-gamma", "vips gamma in.jpg out.png --exponent 1.15"),
    Edit("mozjpeg", mozjpeg(75)),
    Edit("mozjpeg-q88", mozjpeg(88)),
    Edit("auto-level", "convert in.jpg -channel RGB -contrast-stretch 1% out.jpg"),
    Edit("hue", f"{FFMPEG} in.jpg -vf hue=h=12:s=1.1 -q:v 3 out.jpg"),
    Edit("pillow-sharpness", pillow("ImageEnhance.Sharpness(im).enhance(1.6).save('out.jpg', quality=80)")),
    Edit("mirror", "gm convert in.jpg -flop -define jpeg:preserve-settings out.jpg"),
    Edit("local-contrast", "convert in.jpg -resize ${SIDE}x$SIDE -unsharp 0x20+0.3+0 -quality 93 out.jpg"),
    Edit("watermark", "convert in.jpg -fill '#ffffff40' -pointsize 90 -annotate +40+200 Sample out.jpg"),
    Edit("cmyk-round-trip", "convert in.jpg -colorspace CMYK -colorspace sRGB -depth 8 out.png"),
    Edit("curves", f"{FFMPEG} in.jpg -vf curves=vintage -pix_fmt rgb24 out.png"),
    Edit("gif", f"{FFMPEG} in.jpg -vf 'split[a][b];[a]palettegen[p];[b][p]paletteuse' out.gif"),
    Edit("near-lossless", "cwebp -near_lossless 60 -z 1 in.jpg -o out.webp"),
    # Kept unseen
    Edit("pillow-detail", pillow("im.filter(ImageFilter.DETAIL).save('out.jpg', quality=85)"), "trial"),
    Edit("equalise", "convert in.jpg -equalize -quality 82 out.jpg", "trial"),
    Edit("vibrance", f"{FFMPEG} in.jpg -vf vibrance=intensity=0.4,unsharp=5:5:0.8 -q:v 4 out.jpg", "trial"),
    Edit("exposure", "vips linear in.jpg 'out.jpg[Q=75]' 1.08 3 --uchar", "trial"),
    Edit("pillow-turn", pillow("im.transpose(Image.ROTATE_270).save('out.jpg', quality=95)"), "trial"),
    Edit("adaptive-sharpen", "convert in.jpg $SHRINK -adaptive-sharpen 0x1 -quality 78 out.jpg", "trial"),
    Edit("posterise", "convert in.jpg -posterize 48 PNG24:out.png", "trial"),
    Edit("avif-to-png", pillow("im.save('a.avif', speed=10); Image.open('a.avif').save('out.png')"), "trial"),
    Edit("high-colour", f"{FFMPEG} in.jpg -vf format=rgb565,format=rgb24 out.png", "trial"),
    Edit(
        "feathered-edge",
        "convert in.jpg -alpha set -virtual-pixel transparent -channel A -blur 0x4 -level 50%,100% out.png",
        "trial",
    ),
)

SAVES = tuple(
    Edit(f"save-q{quality}", f"convert in.jpg $SHRINK -quality {quality} out.jpg", "trial")
    for quality in (30, 40, 50, 60, 70, 80, 85, 90, 95, 98, 99, 100)
)


def is_camera(folder: Path) -> bool:
    return folder.name.startswith("camera-")


def photos(folder: Path, count: int) -> list[Path]:
    """Return the folder's first colour JPEGs of a fitting size, or none if it has too few."""
    found = []
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() not in (".jpg", ".jpeg"):
            continue
        try:
            with Image.open(path) as image:
                colour, pixels = image.format in ("JPEG", "MPO") and image.mode == "RGB", image.width * image.height
        except (OSError, Image.DecompressionBombError):
            continue
        if colour and pixels >= FEWEST_PIXELS and (pixels <= MOST_PIXELS or is_camera(folder)):
            found.append(path)
            if len(found) == count:
                return found
    return []


def rotation(parent: Path, kinds: tuple[str, ...], count: int) -> Iterator[list[Path]]:
    """Yield the photos of each origin of these kinds in turn, without end."""
    folders = sorted(folder for kind in kinds for folder in parent.glob(f"{kind}-*"))
    usable = [found for folder in folders if (found := photos(folder, count))]
    if len(usable) < 2:
        raise LookupError(f"{parent} needs two origins of kind {' or '.join(kinds)} with {count} JPEG photos each")
    return itertools.cycle(usable)


def plan(part: str, out: Path) -> list[tuple[Edit, list[Path]]]:
    """Pair each edit with the photos of several origins. The last is a camera where the edit shrinks."""
    if part == "fit-edits":
        edits = [edit for edit in EDITS if edit.split == "fit"]
        flickr, small, cameras = (
            rotation(out / "sources" / "train", (kind,), 10) for kind in ("flickr", "messenger", "camera")
        )
        first = [flickr, flickr]
    else:
        edits = [edit for edit in (*EDITS, *SAVES) if edit.split == "trial"]
        small, cameras = (rotation(out / "fourth-trial", kinds, 12) for kinds in (("messenger", "web"), ("camera",)))
        first = [small]
    return [(edit, next(turn)) for edit in edits for turn in (*first, cameras if edit.shrinks else small)]


def apply(edit: Edit, photo: Path, target: Path) -> None:
    """Write the edited photo, or raise CalledProcessError."""
    with Image.open(photo) as image:
        side = min(SHRUNK_SIDE, max(image.size) * 3 // 4)
    environment = {
        **os.environ,
        "PYTHON": sys.executable,
        "SIDE": str(side),
        "SHRINK": f"-resize {side}x{side}" if is_camera(photo.parent) else "",
        "OMP_NUM_THREADS": "1",  # Seeded noise repeats only on one thread.
    }
    with tempfile.TemporaryDirectory() as folder:
        shutil.copyfile(photo, Path(folder, "in.jpg"))
        command = ["bash", "-o", "pipefail", "-c", edit.command]
        subprocess.run(command, cwd=folder, env=environment, stdin=subprocess.DEVNULL, capture_output=True, check=True)
        shutil.move(Path(folder, f"out{edit.suffix}"), target)


def build(part: str, out: Path) -> list[str]:
    """Make each absent folder OUT/PART/EDIT@ORIGIN, whole or not at all, and return a line for each failure."""
    try:
        pairs = plan(part, out)
    except LookupError as error:
        return [f"missing photos: {error}"]
    (out / part).mkdir(exist_ok=True)
    problems = []
    for edit, originals in pairs:
        target = out / part / f"{edit.name}@{originals[0].parent.name}"
        if target.exists():
            continue
        with tempfile.TemporaryDirectory(prefix=".", dir=out) as temporary:
            partial = Path(temporary, target.name)
            partial.mkdir()
            try:
                for photo in originals:
                    apply(edit, photo, partial / f"{photo.stem}{edit.suffix}")
            except subprocess.CalledProcessError as error:
                problems.append(f"failed edit: {target.name}: {error.stderr.decode(errors='replace').strip()}")
            else:
                partial.rename(target)
    return problems
