"""Data after the end of an image. It is listed for the analyst and never makes a lead."""

from mepesd_gui.imaging.jpeg_structure import read_structure

_ARCHIVES = {
    b"PK\x03\x04": "a ZIP archive",
    b"Rar!": "a RAR archive",
    b"7z\xbc\xaf": "a 7-Zip archive",
    b"%PDF": "a PDF",
}


def _end_of_image(format_name: str, data: bytes) -> int:
    if format_name == "JPEG":
        return read_structure(data).end
    if format_name == "PNG":
        position, kind = 8, b""
        while position < len(data) and kind != b"IEND":
            kind = data[position + 4 : position + 8]
            position += 12 + int.from_bytes(data[position : position + 4])
        return position
    if format_name == "BMP":
        return int.from_bytes(data[2:6], "little") or len(data)
    if format_name == "WebP":
        return 8 + int.from_bytes(data[4:8], "little")
    return len(data)


def describe_trailer(format_name: str, data: bytes) -> str:
    """Empty if nothing but padding follows the image."""
    end = _end_of_image(format_name, data)
    trailer = data[end:].lstrip(b"\0\xff\r\n ")
    if not trailer:
        return ""
    if archive := next((name for start, name in _ARCHIVES.items() if trailer.startswith(start)), None):
        kind = archive
    elif b"ftyp" in trailer[:256] or b"MotionPhoto_Data" in trailer:
        kind = "the video of a motion photo"
    elif trailer.startswith(b"\xd8\xff"):
        kind = "another JPEG, as cameras add for previews and depth"
    elif trailer.endswith(b"SEFT"):
        kind = "a phone's own metadata"
    else:
        kind = "data of an unknown kind"
    return f"{len(data) - end:,} bytes: {kind}"
