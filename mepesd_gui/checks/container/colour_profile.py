"""Account for the bytes of an ICC colour profile, which web sites keep when they strip other metadata."""

import struct
from collections.abc import Iterator

from mepesd_gui.checks.container.parts import Part
from mepesd_gui.checks.payloads import is_text
from mepesd_gui.checks.payloads.program_data import looks_encrypted
from mepesd_gui.imaging.layout import is_padding
from mepesd_gui.records.findings import Finding, Weight

_SIGNATURE, _SIGNATURE_AT = b"acsp", 36
_HEADER, _TAG = 132, struct.Struct(">4xII")  # with the count of tags; each tag's offset and size (ICC.1, section 7)
_MOST_TAGS = 1000
_FEWEST_BYTES = 24  # tags are aligned, and some writers misstate a size by a few bytes
_NOISE = 256  # bytes that must look encrypted: a shorter stretch of a colour table may
_MOST_WINDOWS = 64


def _unclaimed(profile: bytes) -> Iterator[tuple[int, int]]:
    """What neither the header nor a tag takes. Nothing is known of a profile whose table is broken."""
    count = int.from_bytes(profile[_HEADER - 4 : _HEADER])
    at = _HEADER + count * _TAG.size
    if count > _MOST_TAGS or at > len(profile) or not profile.startswith(_SIGNATURE, _SIGNATURE_AT):
        return
    tags = sorted(_TAG.iter_unpack(profile[_HEADER:at]))
    if all(start + size <= len(profile) + _FEWEST_BYTES for start, size in tags):
        for start, size in (*tags, (len(profile), 0)):
            if start - at >= _FEWEST_BYTES:
                yield at, start
            at = max(at, start + size)


def _holds_noise(content: bytes) -> bool:
    """Counted from the end, since a tool's own fields come first."""
    ends = range(len(content), _NOISE - 1, -max(_NOISE // 2, len(content) // _MOST_WINDOWS))
    return any(looks_encrypted(content[end - _NOISE : end]) for end in ends)


def unclaimed_findings(profile: Part) -> Iterator[Finding]:
    for start, end in _unclaimed(profile.content):
        piece = profile.piece(start, end)
        # Two programs may each have left a profile.
        if is_padding(piece.content) or _SIGNATURE in piece.content[: _SIGNATURE_AT + _FEWEST_BYTES]:
            continue
        what, text = f"{end - start:,} bytes that no tag refers to", piece.content.strip(b"\0")
        if _holds_noise(piece.content):
            yield piece.finding(f"{what}, and that look encrypted or compressed,", Weight.SUSPICIOUS)
        elif is_text(text):
            yield piece.finding(what, Weight.UNEXPLAINED, payload=text, payload_kind="txt")
        else:
            yield piece.finding(what, Weight.UNEXPLAINED)
