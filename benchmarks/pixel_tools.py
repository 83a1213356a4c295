"""Hide fresh payloads with the real tools that write lossless images, and count what the checks recover.

    python -m benchmarks pixel_tools DATA --tools FOLDER [--work FOLDER] [--small N] [--large N] [--parts PART ...]

DATA holds the public image sets. FOLDER holds `venv` (pip install stegano stepic stego-lsb stegpy), `node_modules`
(npm install steggy) and `openstego/classes` (OpenStego's compiled classes and resources).
"""

import argparse
import io
import shutil
import subprocess
import tempfile
import time
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
from PIL import Image

from benchmarks.support.whole_case import examine
from mepesd_gui.checks.pixels import PIXEL_CHECKS
from mepesd_gui.checks.running import run_checks
from mepesd_gui.imaging.image_file import ImageFile

CONFIRMING_CHANCE = 1e-7  # one in a thousand, in a case of 10,000 files
TOOLS = ("stegano", "stepic", "stego-lsb", "steggy", "stegpy", "openstego")
WORDS = "meet bring the papers at old harbour on Friday after nine and tell nobody about it until we have left".split()  # noqa: SIM905
MESSAGE, PASSPHRASE = b"Meet me at the old harbour on Friday, and bring the papers.", "sunshine1"
STEGGY = """const fs = require("fs"), [cover, secret, output, passphrase] = process.argv.slice(1);
process.noDeprecation = true;
fs.writeFileSync(output, require("steggy").conceal(passphrase)(fs.readFileSync(cover), fs.readFileSync(secret)));"""
STEGPY = """import sys; from stegpy.lsb import HostElement
cover, secret, output, bits, passphrase = sys.argv[1:]; host = HostElement(cover)
host.insert_message(open(secret, "rb").read(), int(bits), "secret", passphrase or None); host.save(output)"""
# Name, tool, options, the cover's mode and the output's format.
VARIANTS = [
    *(
        (f"stegano-{each}", "stegano", ["-g", each], "RGB", "png")
        for each in ("eratosthenes", "composite", "triangular_numbers", "LFSR")
    ),
    ("stegano-shift", "stegano", ["-s", "37"], "RGBA", "png"),
    ("stegano-utf-32", "stegano", ["-e", "UTF-32LE"], "RGB", "png"),
    ("stegano-red", "stegano-red", [], "RGB", "png"),
    ("stegano-rdh", "stegano-rdh", [], "L", "png"),
    ("stepic-alpha", "stepic", [], "RGBA", "png"),
    ("stego-lsb-1", "stego-lsb", ["-n", "1"], "RGBA", "png"),
    ("stego-lsb-5", "stego-lsb", ["-n", "5"], "RGB", "png"),
    ("steggy-plain", "steggy", [], "RGB", "png"),
    ("steggy-passphrase", "steggy", [PASSPHRASE], "RGB", "png"),
    ("stegpy-1", "stegpy", ["1", ""], "RGB", "webp"),
    ("stegpy-4", "stegpy", ["4", ""], "RGB", "bmp"),
    ("stegpy-gif", "stegpy", ["2", ""], "P", "gif"),
    ("stegpy-across-frames", "stegpy", ["2", ""], "frames", "gif"),
    ("stegpy-passphrase", "stegpy", ["2", PASSPHRASE], "RGB", "png"),
    ("openstego-plain", "openstego", [], "RGB", "png"),
    ("openstego-uncompressed", "openstego", ["-C"], "RGB", "png"),
    ("openstego-crowded", "openstego", [], "tiny", "png"),
    *(
        (f"openstego-{each}-passphrase", "openstego", ["-e", "-p", PASSPHRASE, "-A", each], "RGB", "png")
        for each in ("AES128", "AES256", "DES")
    ),
]


def hide(tool, tools, cover, payload, output, options=()):
    secret, scripts = output.with_name("secret"), tools / "venv/bin"
    secret.write_bytes(payload)
    text = ["-m", payload.decode()] if payload.isascii() else ["-f", secret]
    commands = {
        "stegano": [scripts / "stegano-lsb", "hide", "-i", cover, *text, "-o", output],
        "stegano-red": [scripts / "stegano-red", "hide", "-i", cover, *text, "-o", output],
        "stegano-rdh": [scripts / "stegano-rdh", "hide", "-i", cover, *text, "-o", output],
        "stepic": [scripts / "stepic", "--encode", "-i", cover, "-t", secret, "-o", output],
        "stego-lsb": [scripts / "stegolsb", "steglsb", "-h", "-i", cover, "-s", secret, "-o", output],
        "steggy": ["node", "-e", STEGGY, cover, secret, output],
        "stegpy": [scripts / "python", "-c", STEGPY, cover, secret, output, *([] if options else ["2", ""])],
        "openstego": ["java", "-cp", "openstego/classes", "com.openstego.desktop.OpenStego", "embed"]
        + ["-mf", secret, "-cf", cover, "-sf", output],
    }
    subprocess.run([*commands[tool], *options], check=True, cwd=tools, capture_output=True)


def fresh_payload(size, is_text, random):
    return " ".join(random.choice(WORDS, size)).encode()[:size] if is_text else random.bytes(size)


def judge(carrier, payload, passphrases=()):
    """Whether the file is confirmed, and whether its payload came back."""
    findings = run_checks(ImageFile(carrier.read_bytes()), passphrases).findings
    confirming = [each for each in findings if each.chance <= CONFIRMING_CHANCE]
    return bool(confirming), any(each.payload == payload for each in confirming)


def fresh(arguments, scratch):
    """Default settings. Half of the payloads are text and half are random bytes, as an encrypted file would be.

    Each carrier is the one file of a user, and all go through the product's commands as one case.
    """
    random, data, evidence, users = np.random.default_rng(1), arguments.data, scratch / "users", {}
    converted = [*data.glob("senders/*/*.jpg"), *data.glob("flickr/*/*.jpg")]
    groups = {
        "small, once JPEG": random.choice(sorted(converted), arguments.small, replace=False),
        "small, never JPEG": random.choice(
            sorted(data.glob("lossless-colour/*/*")), arguments.small // 2, replace=False
        ),
        "12 megapixels": sorted(data.glob("full-size/*.jpg"))[: arguments.large],
    }
    for group, photos in groups.items():
        for number, photo in enumerate(photos):
            Image.open(photo).convert("RGB").save(cover := scratch / "cover.png", compress_level=1)
            for tool, size in product(arguments.only, (100, 10_000)):
                payload = fresh_payload(size, (number + (size > 100)) % 2, random)
                users[user := f"{tool}, {group}, {size} bytes, {number}"] = tool, f"{group}, {size} bytes", payload
                if not (kept := evidence / user / "photo.png").exists():
                    hide(tool, arguments.tools, cover, payload, carrier := scratch / "carrier.png")
                    kept.parent.mkdir(parents=True, exist_ok=True)
                    carrier.rename(kept)
    outcomes, tried, confirmed, exact = examine(evidence), Counter(), Counter(), Counter()
    for user, (*rows, payload) in users.items():
        for row in (*rows, "all"):
            tried[row] += 1
            confirmed[row] += outcomes[user].confirmed
            exact[row] += payload in outcomes[user].payloads
        if not outcomes[user].confirmed or payload not in outcomes[user].payloads:
            print(f"  {user}: {outcomes[user].files['photo.png']['status']}")
    print(f"{'':36}files  confirmed  exact")
    for row in sorted(tried):
        print(f"{row:34}{tried[row]:7}{confirmed[row]:11}{exact[row]:7}")


def variants(arguments, scratch):
    """The tools' other options, in small made-up covers. `--keep` remakes the carriers of the tests."""
    random = np.random.default_rng(2)
    for name, tool, options, mode, suffix in VARIANTS:
        side = {"tiny": 16, "frames": 10, "P": 20}.get(mode, 130 if "triangular" in name else 48)
        values = 120 + np.add.outer(np.arange(side) // 16, np.zeros(side, int))[..., None] + np.array([30, 0, -20])
        image = Image.fromarray((values + (random.random(values.shape) < 0.03)).astype(np.uint8))
        cover = scratch / f"cover.{'gif' if suffix == 'gif' else 'png'}"
        if suffix == "gif":
            frames = [Image.fromarray(each, "P") for each in random.integers(256, size=(4, side, side), dtype=np.uint8)]
            palette = random.bytes(768)
            for frame in frames:
                frame.putpalette(palette)
            frames[0].save(cover, save_all=True, append_images=frames[1:], palette=palette)  # stegpy fails on one frame
        else:
            image.convert("RGB" if mode == "tiny" else mode).save(cover)
        hide(tool, arguments.tools, cover, MESSAGE, carrier := scratch / f"{name}.{suffix}", options)
        print(f"{name:32} confirmed, exact: {judge(carrier, MESSAGE, ['wrong', PASSPHRASE])}")
        if arguments.keep:
            shutil.copy(carrier, arguments.keep)


def speed(arguments, scratch):
    """CPU time of all these checks together, beside that of decoding the same innocent files."""
    data = arguments.data

    def as_png(path):
        Image.open(path).save(buffer := io.BytesIO(), "PNG")
        return buffer.getvalue()

    groups = {
        "grey, 256 × 256": [each.read_bytes() for each in sorted(data.glob("bows2/test/*"))[:200]],
        "colour, 256 × 256": [each.read_bytes() for each in sorted(data.glob("lossless-colour/*/*"))],
        "converted JPEG, 400 wide": [as_png(each) for each in sorted(data.glob("senders/*/*"))[::20]],
        "converted JPEG, 12 megapixels": [as_png(each) for each in sorted(data.glob("full-size/*.jpg"))],
    }
    for group, files in groups.items():
        run_checks(ImageFile(files[0]))  # loads the compiled code
        seconds = Counter()
        for content in files:
            started, file = time.process_time(), ImageFile(content)
            assert file.samples and not file.damaged
            seconds["decoding"] += time.process_time() - started
            for check in PIXEL_CHECKS:
                started = time.process_time()
                assert not (check.applies_to(file) and list(check.find(file, [""])))
                seconds["checks"] += time.process_time() - started
        decoding, checks = (1000 * seconds[each] / len(files) for each in ("decoding", "checks"))
        print(f"{group:32}{len(files):4} files: {decoding:.1f} ms, checks {checks:.1f} ms, {checks / decoding:.2f}×")


def main():
    parts = {each.__name__: each for each in (fresh, variants, speed)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--tools", type=lambda name: Path(name).resolve(), required=True)
    parser.add_argument("--small", type=int, default=12, help="small photos that were JPEGs; half as many never were")
    parser.add_argument("--large", type=int, default=2, help="12-megapixel photos")
    parser.add_argument("--only", nargs="+", choices=TOOLS, default=TOOLS, help="the tools for fresh carriers")
    parser.add_argument("--parts", nargs="+", choices=parts, default=list(parts))
    parser.add_argument("--work", type=Path, help="a folder that keeps the fresh carriers and their case, to resume")
    parser.add_argument("--keep", type=Path, help="a folder for the variants' carriers")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        (scratch := (arguments.work or Path(temporary)).resolve()).mkdir(parents=True, exist_ok=True)
        for part in arguments.parts:
            parts[part](arguments, scratch)


if __name__ == "__main__":
    main()
