"""The kinds of file that are recognised: a signature to start on, and a walk of the structure to the end."""

import re
import struct
import zlib
from collections.abc import Callable
from typing import NamedTuple

from mepesd_gui.checks.payloads import archives, documents


class FileType(NamedTuple):
    extension: str
    description: str
    signature: bytes  # a regular expression
    length: Callable[[bytes], int | None]
    chance: float = 0.0  # that noise passes both, where that is not negligible


# A session key for a passphrase (version, cipher, salted hash) or for a public key (version, key, algorithm).
_PGP = (
    rb"[\x8c\xc3][\x0c-\x4f]\x04[\x02-\x0d][\x01\x03][\x01-\x0b]|[\x8c\xc3][\x20-\x5f]\x05[\x07-\x09][\x01\x02]\x03"
    rb"|(?:[\x84\xc1].|[\x85\xc1]..)\x03.{8}[\x01\x10\x12\x19]"
)
FILE_TYPES = (
    FileType("zip", "a ZIP archive", rb"PK\x03\x04", archives.zip_length),
    FileType("7z", "a 7z archive", rb"7z\xbc\xaf\x27\x1c", archives.seven_zip_length),
    FileType("rar", "a RAR archive", rb"Rar!\x1a\x07\x00", archives.rar4_length),
    FileType("rar", "a RAR archive", rb"Rar!\x1a\x07\x01\x00", archives.rar5_length),
    FileType("gz", "gzip data", rb"\x1f\x8b\x08", archives.compressed_length),
    FileType("bz2", "bzip2 data", rb"BZh[1-9]1AY&SY", archives.compressed_length),
    FileType("xz", "xz data", rb"\xfd7zXZ\x00", archives.compressed_length),
    FileType("zst", "Zstandard data", rb"\x28\xb5\x2f\xfd", archives.zstd_length, 2.0**-38),
    FileType("zlib", "zlib data", rb"\x78[\x01\x5e\x9c\xda]", archives.compressed_length, 2.0**-46),
    FileType("pgp", "an OpenPGP message", _PGP, archives.pgp_length, 2.0**-33),
    FileType("enc", "data encrypted by OpenSSL", rb"Salted__", len),
    FileType("age", "data encrypted by age", rb"age-encryption\.org/v1\n", len),
    FileType("aes", "data encrypted by AES Crypt", rb"AES\x02\x00\x00.CREATED_BY", len),
    FileType("kdbx", "a KeePass database", rb"\x03\xd9\xa2\x9a\x67\xfb\x4b\xb5", len),
    FileType("pdf", "a PDF document", rb"%PDF-\d\.\d", documents.pdf_length),
    FileType("doc", "an Office document", rb"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", documents.ole_length),
    FileType("sqlite", "an SQLite database", rb"SQLite format 3\x00", documents.sqlite_length),
    FileType("png", "a PNG image", rb"\x89PNG\r\n\x1a\n", documents.png_length),
    FileType("jpg", "a JPEG image", rb"\xff\xd8\xff[\xc0-\xc4\xdb\xe0-\xef\xfe]", documents.jpeg_length),
    FileType("gif", "a GIF image", rb"GIF8[79]a", documents.gif_length),
    FileType("bmp", "a BMP image", rb"BM.{12}[\x28\x34\x38\x6c\x7c]\x00\x00\x00", documents.bmp_length),
    FileType("webp", "a WebP image", rb"RIFF....WEBP", documents.riff_length),
    FileType("wav", "a WAV recording", rb"RIFF....WAVE", documents.riff_length),
    FileType("avi", "an AVI video", rb"RIFF....AVI ", documents.riff_length),
    FileType("heic", "a HEIF image", rb"\x00\x00\x00.ftyp(?:hei[cx]|mif1|avif)", documents.mp4_length),
    FileType("mp4", "an MP4 recording", rb"\x00\x00\x00.ftyp", documents.mp4_length),
    FileType("ogg", "an Ogg recording", rb"OggS\x00\x02", documents.ogg_length),
    FileType("mp3", "an MP3 recording", rb"ID3[\x02-\x04]\x00.[\x00-\x7f]{4}", documents.mp3_length),
    FileType("elf", "an ELF program", rb"\x7fELF[\x01\x02]{2}\x01", documents.elf_length),
    FileType("exe", "a Windows program", rb"MZ.{58}..\x00\x00", documents.exe_length),
    FileType("tar", "a tar archive", rb"[^\x00].{256}ustar[\x00 ]", archives.tar_length),
)
_SIGNATURES = [re.compile(each.signature, re.DOTALL) for each in FILE_TYPES]
# Where a file may start. Only `whole_file` says that one does.
FILE_START = re.compile(b"|".join(each.signature for each in FILE_TYPES), re.DOTALL)
# Two bytes of each signature, at its start or four bytes in: a quick first filter for compiled code.
SIGNATURE_PAIRS = (
    *(b"PK", b"7z", b"Ra", b"\x1f\x8b", b"BZ", b"\xfd7", b"\x28\xb5", b"x\x01", b"x\x5e", b"x\x9c", b"x\xda"),
    *(bytes([tag, size]) for tag in b"\x8c\xc3" for size in b"\x0d\x1e\x2e\x3d\x4d"),
    *(b"\x84\x5e", b"\x84\x8c", b"\x85\x01", b"\x85\x02", b"\xc1\x5e", b"\xc1\xc0", b"\xc1\xc1"),
    *(b"Sa", b"ag", b"AE", b"\x03\xd9", b"%P", b"\xd0\xcf", b"SQ", b"\x89P", b"\xff\xd8", b"GI", b"BM", b"RI"),
    *(b"ft", b"Og", b"ID", b"\x7fE", b"MZ"),
)


def whole_file(data: bytes) -> tuple[FileType, int] | None:
    """The type and length of the file with which `data` starts. A type that records no end takes all of `data`."""
    if not FILE_START.match(data):
        return None
    for kind, signature in zip(FILE_TYPES, _SIGNATURES, strict=True):
        if signature.match(data):
            try:
                length = kind.length(data)
            except (struct.error, IndexError, OverflowError):
                continue
            if length and length <= len(data):
                return kind, length
    return None


def may_start_file(start: bytes) -> bool:
    """Whether the first few hundred bytes make it worth reading all that follows."""
    if start.startswith(b"x"):  # zlib's header is so short that noise often has it
        try:
            zlib.decompressobj().decompress(start)
        except zlib.error:
            return start.startswith(b"ustar", 257)
    return bool(FILE_START.match(start))
