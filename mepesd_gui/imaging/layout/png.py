"""The parts of a PNG."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import groupby

from mepesd_gui.imaging.layout.names import CREDENTIALS, DIAGRAM, FRAME, PROFILE, PROMPT
from mepesd_gui.imaging.layout.tiff import exif_spans
from mepesd_gui.imaging.png_stream import SIGNATURE_BYTES, Chunk, chunks
from mepesd_gui.records.layout import Packing, Role, Span

# The registered chunks, and those of widespread editors, with the most that each can hold.
_ANY_SIZE = 1 << 31
_STRUCTURE = {b"IHDR": 13, b"PLTE": 768, b"IEND": 0, b"tRNS": 256, b"acTL": 8, b"fcTL": 26, b"CgBI": 4}
_METADATA = {
    **{b"gAMA": 4, b"cHRM": 32, b"sRGB": 1, b"sBIT": 4, b"bKGD": 6, b"hIST": 512, b"pHYs": 9, b"tIME": 7},
    **{b"oFFs": 9, b"sTER": 1, b"cICP": 4, b"mDCV": 24, b"mDCv": 24, b"cLLI": 8, b"cLLi": 8, b"gIFg": 4},
    **{b"iDOT": 256, b"vpAg": 9, b"caNv": 16, b"orNT": 1, b"npOl": 24, b"npLb": 16, b"npTc": 1024, b"msOG": 4096},
    **dict.fromkeys((b"iCCP", b"sPLT", b"pCAL", b"sCAL", b"gIFx", b"dSIG", b"gmAP", b"gdAT"), _ANY_SIZE),
    **dict.fromkeys((b"cmPP", b"cpIp", b"meTa", b"seAl", b"exIf", b"zxIf"), _ANY_SIZE),
}
_PROJECTS = (b"mkBF", b"mkBS", b"mkBT", b"mkTS", b"prVW", b"skMf", b"skRf", b"niVI")  # Fireworks, Skitch, LabVIEW
_TEXT = {
    b"tEXt": re.compile(rb"([^\0]{1,79})\0()"),
    b"zTXt": re.compile(rb"([^\0]{1,79})\0(\0)"),
    b"iTXt": re.compile(rb"([^\0]{1,79})\0(?:\0|(\x01))[\0\x01][^\0]{0,79}\0[^\0]{0,255}\0"),
}
# Keywords under which programs keep long records of their own, and the names of those that have one.
_RECORD_KEYWORDS = {
    "": re.compile(rb"XML:com\.adobe\.xmp|Raw profile type .*|exif:.*"),
    DIAGRAM: re.compile(rb"mxfile|mxGraphModel|plantuml|application/vnd\.excalidraw.*"),
    PROMPT: re.compile(rb"parameters|prompt|workflow|invokeai_.*|sd-metadata|chara|ccv3"),
}
_KEYWORD_BYTES = 512


def _text(data: bytes, chunk: Chunk, span: Span) -> Span:
    match = _TEXT[chunk.name].match(bytes(chunk.body(data)[:_KEYWORD_BYTES]))
    if match is None:
        return span
    name = next((name for name, keywords in _RECORD_KEYWORDS.items() if keywords.fullmatch(match[1])), None)
    span = replace(span, name=name or span.name, role=Role.COMMENT if name is None else Role.METADATA)
    return replace(span, head=8 + match.end(), packing=Packing.ZLIB if match[2] else Packing.PLAIN)


def _chunk(data: bytes, chunk: Chunk) -> Iterator[Span]:
    span = Span(chunk.start, chunk.end, f"the {chunk.name.decode()} chunk", Role.PRIVATE, head=8, tail=4)
    if chunk.name in _TEXT:
        yield _text(data, chunk, span)
    elif chunk.name == b"iCCP" and (name := _TEXT[b"zTXt"].match(bytes(chunk.body(data)[:_KEYWORD_BYTES]))):
        yield replace(span, name=PROFILE, role=Role.METADATA, head=8 + name.end(), packing=Packing.ZLIB)
    elif chunk.name == b"eXIf":
        yield from exif_spans(data, replace(span, role=Role.METADATA))
    elif chunk.name in _PROJECTS:
        yield replace(span, role=Role.PROJECT)
    elif chunk.name == b"fdAT":
        yield replace(span, name=FRAME, role=Role.EXTRA)
    elif chunk.name == b"caBX":
        yield replace(span, name=CREDENTIALS, role=Role.METADATA)
    elif span.size - 12 <= _STRUCTURE.get(chunk.name, -1):
        yield replace(span, role=Role.STRUCTURE)
    elif span.size - 12 <= _METADATA.get(chunk.name, -1):
        yield replace(span, role=Role.METADATA)
    elif chunk.name == b"IEND" and chunk.end > len(data):
        yield Span(chunk.start, chunk.start + 12, span.name, Role.STRUCTURE)
    else:
        yield span


def spans(data: bytes) -> Iterator[Span]:
    yield Span(0, SIGNATURE_BYTES, "the signature", Role.STRUCTURE)
    for is_picture, run in groupby(list(chunks(data)), lambda each: each.name == b"IDAT"):
        if is_picture:
            parts = list(run)
            yield Span(parts[0].start, parts[-1].end, "the picture's data", Role.PICTURE, head=8, tail=4)
        else:
            for chunk in run:
                yield from _chunk(data, chunk)


def unread_spans(data: bytes, coded_end: int) -> Iterator[Span]:
    """What IDAT chunks hold after the compressed stream has ended."""
    for chunk in chunks(data):
        if chunk.name == b"IDAT" and coded_end < chunk.end <= len(data):
            start = max(chunk.start, coded_end)
            head = 8 if start == chunk.start else 0
            yield Span(start, chunk.end, "IDAT after the picture's end", Role.STRAY, head=head, tail=4)
