"""Name an image's format from its first bytes."""

import re

_READABLE = {
    "JPEG": rb"\xff\xd8\xff",
    "PNG": rb"\x89PNG",
    "TIFF": rb"II[*+]\0(?!....CR\x02)|MM\0[*+]",
    "WebP": rb"RIFF....WEBP",
    "GIF": rb"GIF8[79]a",
    "BMP": rb"BM.{12}[\x0c\x10\x28\x34\x38\x40\x6c\x7c]\0\0\0",
    "PGM": rb"P[1245]\s+(?:#|\d+\s)",
    "PPM": rb"P[36]\s+(?:#|\d+\s)",
    "AVIF": rb"....ftyp(?:(?:mif1|msf1)(?:....){1,5})?avi[fs]",
    "HEIC": rb"....ftyp(?:he[iv][cxms]|mif1|msf1)",
}
# Images that nothing here opens. They are named, so that they are not taken for other files.
UNREADABLE = {
    "JPEG 2000": rb"\0\0\0\x0cjP  \r\n|\xff\x4f\xff\x51",
    "JPEG XL": rb"\0\0\0\x0cJXL \r\n|\xff\x0a",
    "JPEG XR": rb"II\xbc\x01",
    "PSD": rb"8BPS\0[\x01\x02]",
    "XCF": rb"gimp xcf ",
    "OpenEXR": rb"\x76\x2f\x31\x01",
    "QOI": rb"qoif",
    "PAM": rb"P7\n",
    "ICO": rb"\0\0\x01\0[\x01-\x20]\0...\0[\0\x01]\0",
    "camera raw": rb"II\*\0....CR\x02|IIR[OS]|MMOR|IIU\0|FUJIFILMCCD-RAW|FOVb|....ftypcrx |II\x1a\0\0\0HEAPCCDR",
}
_PATTERNS = {name: re.compile(start, re.DOTALL) for name, start in (_READABLE | UNREADABLE).items()}


def claimed_format(data: bytes) -> str:
    """Empty if the bytes do not start as an image does."""
    return next((name for name, pattern in _PATTERNS.items() if pattern.match(data)), "")
