"""PNG copies of JPEGs as people make them: four decoders, and ordinary edits. Used by converted_jpegs.py."""

import subprocess
from pathlib import Path

import numpy as np
from PIL import Image, ImageCms, ImageDraw, ImageEnhance, ImageFilter, ImageFont, ImageOps

DECODERS = ("Pillow", "Java", "jpeg-js", "FFmpeg")
JAVA = """
import java.io.File;
import javax.imageio.ImageIO;
public class Convert {
    public static void main(String[] names) throws Exception {
        for (int at = 0; at < names.length; at += 2)
            ImageIO.write(ImageIO.read(new File(names[at])), "bmp", new File(names[at + 1]));
    }
}"""
NODE = """
const fs = require("fs"), names = process.argv.slice(1);
for (let at = 0; at < names.length; at += 2) {
    const { width, height, data } = require("jpeg-js").decode(fs.readFileSync(names[at]), { formatAsRGBA: false });
    fs.writeFileSync(names[at + 1], Buffer.concat([Buffer.from(`P6 ${width} ${height} 255\\n`), data]));
}"""
FFMPEG_BATCH = 20


def convert(jpegs, decoder, folder, node_folder):
    """Decode JPEGs into `folder`, unless they are there already. jpeg-js is installed in `node_folder`."""
    folder.mkdir(parents=True, exist_ok=True)
    suffix = "bmp" if decoder == "Java" else "ppm"
    copies = [folder.resolve() / f"{each.parent.name}-{each.stem}-{decoder}.{suffix}" for each in jpegs]
    pairs = [(jpeg.resolve(), copy) for jpeg, copy in zip(jpegs, copies, strict=True) if not copy.exists()]
    names = [name for pair in pairs for name in pair]
    if decoder == "Pillow":
        for jpeg, copy in pairs:
            Image.open(jpeg).save(copy)
    elif decoder == "FFmpeg":
        for first in range(0, len(pairs), FFMPEG_BATCH):
            batch = pairs[first : first + FFMPEG_BATCH]
            inputs = [each for jpeg, _ in batch for each in ("-i", jpeg)]
            outputs = [each for at, (_, copy) in enumerate(batch) for each in ("-map", f"{at}:v:0", copy)]
            subprocess.run(["ffmpeg", "-v", "error", "-threads", "1", *inputs, *outputs], check=True)
    elif pairs and decoder == "Java":
        Path(folder / "Convert.java").write_text(JAVA)
        subprocess.run(["java", "-Djava.awt.headless=true", folder / "Convert.java", *names], check=True)
    elif pairs:
        subprocess.run(["node", "-e", NODE, *names], check=True, cwd=node_folder)
    return copies


def box(image, random):
    left, top = random.uniform(0, 0.4, 2) * image.size
    width, height = random.uniform(0.3, 0.6, 2) * image.size
    return int(left), int(top), int(left + width), int(top + height)


def amount(random):
    """A slider's setting, as often barely moved as moved far."""
    return 1 + random.choice([-1, 1]) * 10 ** random.uniform(-2.5, -0.6)


def curve(image, function):
    return image.point([int(np.clip(round(function(value)), 0, 255)) for value in range(256)] * len(image.getbands()))


def caption(image, random):
    image, font = image.copy(), ImageFont.load_default(int(random.integers(10, 14 + image.width // 16)))
    ImageDraw.Draw(image).text(box(image, random)[:2], "For sale: as new, size 4", "yellow", font)
    return image


def watermark(image, random):
    mask, step = Image.new("L", image.size), int(random.integers(40, 200))
    stamp = Image.new("L", (step, step))
    ImageDraw.Draw(stamp).text((0, 0), "sample", int(random.integers(3, 120)), ImageFont.load_default(step // 4))
    for left in range(0, image.width, step):
        for top in range(0, image.height, step):
            mask.paste(stamp, (left, top))
    return Image.composite(Image.new(image.mode, image.size, "white"), image, mask)


def blur_patch(image, random):
    image, area = image.copy(), box(image, random)
    image.paste(image.crop(area).filter(ImageFilter.GaussianBlur(random.uniform(1, 8))), area)
    return image


def screenshot(image, random):
    screen = Image.new("RGB", (image.width + 150, image.height + 90), tuple(random.integers(20, 250, 3).tolist()))
    screen.paste(image, tuple(random.integers(0, 90, 2).tolist()))
    return caption(screen, random)


def resize(image, random):
    size = np.maximum(8, np.multiply(image.size, random.choice([0.5, 0.75, 0.99, 1.01, 1.25])).astype(int))
    return image.resize(tuple(size.tolist()), int(random.integers(6)))


def vignette(image, random):
    strength = random.uniform(0.01, 0.5)
    mask = Image.radial_gradient("L").resize(image.size).point(lambda value: value * strength)
    return Image.composite(Image.new(image.mode, image.size), image, mask)


def white_balance(image, random):
    return Image.merge("RGB", [curve(band, amount(random).__mul__) for band in image.convert("RGB").split()])


def highlights(image, random):
    knee, gain = random.uniform(120, 240), amount(random)
    return curve(image, lambda value: min(value, knee) + max(0, value - knee) * gain)


def through_lab(image, random):
    rgb, lab = ImageCms.createProfile("sRGB"), ImageCms.createProfile("LAB")
    return ImageCms.profileToProfile(
        ImageCms.profileToProfile(image.convert("RGB"), rgb, lab, outputMode="LAB"), lab, rgb, outputMode="RGB"
    )


def round_corners(image, random):
    image, mask = image.convert("RGBA"), Image.new("L", image.size)
    ImageDraw.Draw(mask).rounded_rectangle((0, 0, *image.size), min(image.size) // 8, 255)
    image.putalpha(mask)
    return image


def gamma(image, random):
    power = amount(random)
    return curve(image, lambda value: 255 * (value / 255) ** power)


def sharpen(image, random):
    return image.filter(ImageFilter.UnsharpMask(random.uniform(0.5, 2), *random.integers((10, 0), (150, 12)).tolist()))


EDITS = {
    "none": lambda image, random: image,
    "crop": lambda image, random: image.crop(box(image, random)),
    "turn or flip": lambda image, random: image.transpose(int(random.integers(7))),
    "straighten": lambda image, random: image.rotate(random.uniform(-3, 3), int(random.choice([0, 2, 3]))),
    "resize": resize,
    "caption": caption,
    "watermark": watermark,
    "blur a patch": blur_patch,
    "screenshot": screenshot,
    "round corners": round_corners,
    "brightness": lambda image, random: ImageEnhance.Brightness(image).enhance(amount(random)),
    "contrast": lambda image, random: ImageEnhance.Contrast(image).enhance(amount(random)),
    "saturation": lambda image, random: ImageEnhance.Color(image).enhance(amount(random)),
    "sharpness": lambda image, random: ImageEnhance.Sharpness(image).enhance(amount(random)),
    "auto contrast": lambda image, random: ImageOps.autocontrast(image, preserve_tone=bool(random.integers(2))),
    "gamma": gamma,
    "highlights": highlights,
    "white balance": white_balance,
    "unsharp mask": sharpen,
    "soften": lambda image, random: image.filter(ImageFilter.GaussianBlur(random.uniform(0.1, 0.8))),
    "denoise": lambda image, random: image.filter(ImageFilter.MedianFilter(3)),
    "vignette": vignette,
    "colour profile": through_lab,
    "grey": lambda image, random: image.convert("L"),
    "palette": lambda image, random: image.convert("RGB").convert("P", dither=Image.Dither.FLOYDSTEINBERG),
}
