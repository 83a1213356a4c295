"""Judge a part that holds no whole file: a message, bytes that nobody accounts for, or nothing of note."""

import re
import zlib

from mepesd_gui.checks.container.hidden_files import file_finding
from mepesd_gui.checks.container.parts import INFLATE, Part
from mepesd_gui.checks.container.sweep import base64_runs
from mepesd_gui.checks.payloads import inflate, is_text, kind_of, recognise
from mepesd_gui.checks.payloads.file_types import whole_file
from mepesd_gui.imaging.layout import is_padding
from mepesd_gui.records.evidence import Header
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.layout import Role

_FILLER = b"\0\xff"
_FEWEST_STRAY_BYTES = 9  # up to a word of alignment is left by many encoders
_FEWEST_STRAY_LETTERS = 5
_FEWEST_PRIVATE_BYTES = 24  # a program's name or version is shorter
_SHORTEST_PRIVATE_MESSAGE = 64
_SHORTEST_CLOSING_MESSAGE = 40  # after other stray bytes
_LONGEST_COMMENT = 2000  # IPTC's limit for a caption
_LONGEST_INNOCENT_BASE64 = 256  # identifiers and signatures are shorter
_FEWEST_RANDOM_BYTES = 48
_SAMPLE = 1 << 16
# What programs write for themselves: JSON, markup other than a script, a digest, or the rest of a web upload.
_RECORD = re.compile(
    rb"\s*(?:\w{0,16}[\[{]\s*[\[{\"].*[\]}]|<(?!\?php|script|%)[\w?!].*>|[0-9a-fA-F-]{32,40}|[0-9a-fA-F]{64}"
    rb"|--(?!---BEGIN )[\w=.+-]+(?:\r\nContent-.*)?)\s*",
    re.DOTALL,
)
_SETTING = re.compile(rb"\s*(?:\[[\w .-]+\]\s*$|[\w.\[\]()/-]+(?: [\w.()/-]+)?\s*[=:]\s*\S*(?:\s+[-\d.,]+)*\s*$)")
_READING = re.compile(rb"[^=:]{1,60}[=:][-\d.,\s]+$")  # a setting with a number: "user: name" after an image is a note
_FEWEST_SETTINGS = 4
_UNREADABLE = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f\ufffd]")
_CONTROL_BYTES = bytes(set(range(1, 32)) - set(b"\t\n\r\x1b"))


def _is_a_record(text: bytes, setting: re.Pattern[bytes] = _SETTING) -> bool:
    lines = [line[:200] for line in text[:_SAMPLE].splitlines() if line.strip()]
    settings = sum(bool(setting.match(line)) for line in lines)
    ends = text if len(text) <= _SAMPLE else text[: _SAMPLE // 2] + text[-_SAMPLE // 2 :]
    return bool(_RECORD.fullmatch(ends)) or settings >= max(_FEWEST_SETTINGS, len(lines) / 2)


def _looks_encrypted(data: bytes) -> bool:
    """As varied as noise. Text in an old code page has no control bytes, of which noise has one in ten."""
    sample = data[:_SAMPLE]
    if len(sample) < _FEWEST_RANDOM_BYTES or b"\xff\xd8\xff" in sample[:64]:
        return False
    expected_values = 256 * (1 - (255 / 256) ** len(sample))
    controls = len(sample) - len(sample.translate(None, _CONTROL_BYTES))
    varied = len(set(sample)) > 0.85 * expected_values and controls > 0.03 * len(sample)
    return varied and len(zlib.compress(sample, 1)) >= len(sample)


def _trimmed(part: Part) -> Part:
    start = len(part.content) - len(part.content.lstrip(b"\0"))
    end = max(start, len(part.content.rstrip(_FILLER)))
    if part.content.startswith(b"\xff\xfe", start):  # the last character of UTF-16 ends in a zero
        end = min(len(part.content), end + (end - start) % 2)
    return part.piece(start, end)


def _message(part: Part, text: bytes, weight: Weight, form: str = "", decoder: str = "") -> Finding | None:
    """If all of `text` reads as text. A program's record is recovered too, but confirms nothing."""
    found = recognise(text) if is_text(text) else None
    if found is None:
        return None
    what = found.description
    if _is_a_record(text, _READING if part.role == Role.STRAY else _SETTING):
        what, weight = "a program's record", Weight.UNEXPLAINED
    return part.finding(what + form, weight, decoder, chance=found.chance, payload=text, payload_kind=found.kind)


def _closing_message(part: Part) -> Finding | None:
    """Text after other stray bytes, unless it is the tail of a record that an overwritten file left."""
    text = _UNREADABLE.split(part.content[-_SAMPLE:].decode(errors="replace"))[-1].encode()
    if len(text) < _SHORTEST_CLOSING_MESSAGE or _is_a_record(text) or text.rstrip().endswith((b">", b"}")):
        return None
    return _message(part.piece(len(part.content) - len(text), len(part.content)), text, Weight.TRACE)


def _compressed(part: Part, header: Header) -> Finding | None:
    if not part.content.startswith(b"\x78") or not (content := inflate(part.content)):
        return None
    if found := whole_file(content):
        inner = Part(f"zlib data ({part.name})", part.role, content, part.span, None, part.through(INFLATE))
        return file_finding(inner.piece(0, found[1]), found[0], header)
    weight = Weight.TRACE if part.role == Role.STRAY and not header.camera else Weight.UNEXPLAINED
    return _message(part, content, weight, ", compressed,", INFLATE)


def _unexplained(part: Part) -> Finding:
    kind = "that look encrypted or compressed" if _looks_encrypted(part.content) else "of an unknown kind"
    return part.finding(f"{len(part.content):,} bytes {kind}", Weight.UNEXPLAINED)


def judge_stray(whole: Part, header: Header) -> Finding | None:
    part = _trimmed(whole)
    if is_padding(part.content):
        return None
    found = _message(part, part.content, Weight.TRACE) or _compressed(whole, header)
    # Cameras' own trailers, and the directories that TIFF editors abandon, may end in text.
    if not found and not header.camera and header.format != "TIFF":
        found = _closing_message(part)
    if found:
        return found
    if len(part.content) >= _FEWEST_STRAY_LETTERS and is_text(
        part.content
    ):  # too short or too plain to rule out chance
        return part.finding("readable characters", Weight.UNEXPLAINED, payload=part.content, payload_kind="txt")
    return _unexplained(part) if len(part.content) >= _FEWEST_STRAY_BYTES else None


def judge_private(whole: Part, header: Header) -> Finding | None:
    """Most cameras write segments of their own, so in a camera's file only a message or noise stands out."""
    part = _trimmed(whole)
    if len(part.content) < _FEWEST_PRIVATE_BYTES or is_padding(part.content):
        return None
    message = None
    if len(part.content) >= _SHORTEST_PRIVATE_MESSAGE and not (header.camera and _is_a_record(part.content)):
        message = _message(part, part.content, Weight.UNEXPLAINED if header.camera else Weight.TRACE)
    if header.camera:
        return message or (_unexplained(part) if _looks_encrypted(part.content) else None)
    return message or _compressed(whole, header) or _unexplained(part)


def judge_comment(whole: Part, header: Header) -> Finding | None:
    """Words in a comment are not hidden. Coded words are, and so may be a comment of unusual length."""
    part = _trimmed(whole)
    for start, end, decoded in base64_runs(part.content):
        run = part.piece(start, end)
        if not _is_a_record(decoded) and (found := _message(run, decoded, Weight.TRACE, ", in base64,", "base64 -d")):
            return found
        if end - start > _LONGEST_INNOCENT_BASE64 and not is_text(decoded) and not header.camera:
            return run.finding(f"{end - start:,} characters of base64", Weight.UNEXPLAINED)
    if _looks_encrypted(part.content):
        return _unexplained(part)
    if len(part.content.translate(None, _FILLER + b" ")) <= _LONGEST_COMMENT or _is_a_record(part.content):
        return None
    if kind_of(part.content) == "txt":
        return part.finding("unusually long text", Weight.UNEXPLAINED, payload=part.content, payload_kind="txt")
    return None if header.camera else _unexplained(part)


def judge_row_padding(part: Part) -> Finding | None:
    """Programs leave pixels and old memory there, so only a message from the first byte to the last counts."""
    text = part.content.rstrip(_FILLER)
    return _message(part, text, Weight.TRACE) if len(text) >= _FEWEST_PRIVATE_BYTES else None
