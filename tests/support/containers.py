"""Files with things in and after their containers, as cameras and hiders make them."""

import io
import struct
import zipfile
import zlib

import numpy as np
from PIL import Image

from tests.support.samples import HEIC, encoded, photo

PICTURE = photo(0, (101, 67), "RGB")
COVERS = {kind: encoded(PICTURE, kind) for kind in ("JPEG", "PNG", "GIF", "BMP", "TIFF", "WEBP", "PPM", "AVIF")} | {
    "HEIC": HEIC,
    "progressive JPEG": encoded(PICTURE, "JPEG", progressive=True),
    "JPEG with restarts": encoded(PICTURE, "JPEG", restart_marker_blocks=3),
    "LZW TIFF": encoded(PICTURE, "TIFF", compression="tiff_lzw"),
    "BigTIFF": encoded(PICTURE, "TIFF", big_tiff=True),
    "animated PNG": encoded(PICTURE, save_all=True, append_images=[PICTURE.rotate(9)]),
    "animated WebP": encoded(PICTURE, "WEBP", save_all=True, append_images=[PICTURE.rotate(9)]),
    "decimal PGM": b"P2\n# made by a test\n9 9\n255\n" + b" ".join(b"%d" % each for each in range(81)),
}
JPEG, PNG = COVERS["JPEG"], COVERS["PNG"]
MESSAGE = b"Meet at the north gate of the harbour on Friday, and bring the second set of keys with you.\n"


def noise(size, seed=0):
    return np.random.default_rng(seed).bytes(size)


def archive(size=3000):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as target:
        target.writestr(zipfile.ZipInfo("../../notes.bin"), noise(size) + b"\xff\xd9\xff\xc4\0\x02\xff\xda")
    return buffer.getvalue()


ZIP = archive()


def mutated(data, random):
    codes = np.frombuffer(data, np.uint8).copy()
    for _ in range(random.integers(1, 6)):
        at = int(
            random.integers(2, min(len(codes), 400))
            if random.random() < 0.6
            else -random.integers(1, min(len(codes), 130))
        )
        codes[at : at + random.integers(1, 5)] = random.choice([0, 1, 0x7F, 0xFF, random.integers(256)])
    cut = random.integers(len(codes)) if random.random() < 0.3 else len(codes)
    return codes[:cut].tobytes() + ZIP[: random.choice([0, 0, 40, len(ZIP)])]


def camera_jpeg(comment=None, **options):
    exif = Image.Exif()
    exif[271], exif[272] = "Maker", "Model 1"
    if comment:
        exif.get_ifd(34665)[37510] = b"ASCII\0\0\0" + comment
    return encoded(PICTURE, options.pop("kind", "JPEG"), exif=exif, **options)


def with_segments(jpeg, marker, *bodies):
    return jpeg[:2] + b"".join(struct.pack(">BBH", 255, marker, len(each) + 2) + each for each in bodies) + jpeg[2:]


def colour_profile(unclaimed=b"", tag=b"curv" + bytes(8)):
    """An ICC profile of one tag, and then bytes that no tag refers to."""
    body = struct.pack(">I4sII", 1, b"rTRC", 144, len(tag)) + tag + unclaimed
    return ((128 + len(body)).to_bytes(4).ljust(36, b"\0") + b"acsp").ljust(128, b"\0") + body


def chunk(name, body):
    return struct.pack(">I", len(body)) + name + body + struct.pack(">I", zlib.crc32(name + body))


def with_chunks(*chunks):
    return PNG[:-12] + b"".join(chunks) + PNG[-12:]


def png_of(rows, depth, colour, width, surplus=b"", after_stream=b""):
    stream = zlib.compress(b"".join(b"\0" + bytes(row) for row in rows) + surplus) + after_stream
    header = chunk(b"IHDR", struct.pack(">IIBB3x", width, len(rows), depth, colour))
    return PNG[:8] + header + chunk(b"IDAT", stream) + PNG[-12:]


def box(name, body):
    return struct.pack(">I", len(body) + 8) + name + body


def video(seconds=3, frames=b""):
    times = box(b"mvhd", struct.pack(">12xII80x", 1000, seconds * 1000))
    return box(b"ftyp", b"mp42\0\0\0\0isom") + box(b"mdat", frames or noise(900)) + box(b"moov", times)


def samsung_trailer(**records):
    parts = [struct.pack("<II", 0, len(name)) + name.encode() + value for name, value in records.items()]
    index = b"SEFH" + struct.pack("<II", 107, len(parts))
    for number, part in enumerate(parts):
        index += struct.pack("<4xII", sum(map(len, parts[number:])), len(part))
    return b"".join(parts) + index + struct.pack("<I", len(index)) + b"SEFT"


def _depth_photo():
    item = '<Container:Item Item:Mime="{}" Item:Length="{}"/>'
    xmp = item.format("image/jpeg", 0) + item.format("application/x-depth", 500)
    return camera_jpeg(xmp=xmp.encode()) + noise(500)


CAMERA_FILES = {
    "listed picture": camera_jpeg(kind="MPO", save_all=True, append_images=[photo(1, mode="RGB")]),
    "gain map": JPEG + encoded(photo(1, mode="RGB"), "JPEG", xmp=b'hdrgm:Version="1.0"'),
    "motion photo": JPEG + video(),
    "long motion photo": camera_jpeg(xmp=b'GCamera:MotionPhoto="1"') + video(30),
    "depth": _depth_photo(),
    "Samsung": JPEG + samsung_trailer(Image_UTC_Data=b"1663974446996", MotionPhoto_Data=video()),
    "Samsung screenshot": PNG + samsung_trailer(Captured_App_Info=MESSAGE),
    "Huawei": JPEG + noise(300) + struct.pack("<I", 300) + b"ctrace\0\0",
    "OPPO": JPEG + noise(300) + b'[{"length":300,"name":"private.data","offset":300,"version":1}]\0jxrs\x48\0\0\0',
    "HEIC with video": HEIC + box(b"mpvd", video()),
    "maker's segment": with_segments(camera_jpeg(), 0xE5, bytes(range(40)) * 50),
    "padding": JPEG + bytes(700) + b"\xff" * 90,
    "zeros before the end marker": JPEG[:-2] + bytes(300) + JPEG[-2:],
    "caption": encoded(PICTURE, "JPEG", comment=MESSAGE),
    "generator's record": with_chunks(chunk(b"tEXt", b"parameters\0" + MESSAGE * 50)),
}
