"""Tell what programs write for themselves from what a person would hide: prose, documents, pictures and ciphertext."""

import io
import re
import zipfile
import zlib

from mepesd_gui.checks.payloads.compression import inflate_start
from mepesd_gui.checks.payloads.file_types import FILE_START
from mepesd_gui.checks.payloads.text import is_text

SAMPLE = 1 << 16  # bytes that are judged
# JSON, markup other than a script, a digest, or the rest of a web upload.
_RECORD = re.compile(
    rb"\s*(?:\w{0,16}[\[{]\s*[\[{\"].*[\]}]|<(?!\?php|script|%)[\w?!].*>|[0-9a-fA-F-]{32,40}|[0-9a-fA-F]{64}"
    rb"|--(?!---BEGIN )[\w=.+-]+(?:\r\nContent-.*)?)\s*",
    re.DOTALL,
)
# A page, a header or an error message that a web server sent after the image.
_SERVERS_WORDS = re.compile(rb"(?i:<!DOCTYPE|<html)|HTTP/1\.[01] \d{3}|\.php(?:</b>)? on line ")
_OPENING = 1000  # bytes
SETTING = re.compile(rb"\s*(?:\[[\w .-]+\]\s*$|[\w.\[\]()/-]+(?: [\w.()/-]+)?\s*[=:]\s*\S*(?:\s+[-\d.,]+)*\s*$)")
READING = re.compile(rb"[^=:]{1,60}[=:][-\d.,\s]+$")  # a setting with a number: "user: name" may be a person's note
_FEWEST_SETTINGS = 4
_WORD = re.compile(r"\W?[^\W\d_]+(?:['-][^\W\d_]+)?\W{0,3}")
_FEWEST_WORDS, _FEWEST_FOREIGN_LETTERS = 6, 16  # a program's signature has fewer; some scripts have no spaces
_SENTENCE = re.compile(rb"[\t\n\r -~]{64,}")
_FEWEST_RANDOM_BYTES = 48
_CONTROL_BYTES = bytes(set(range(1, 32)) - set(b"\t\n\r\x1b"))
_LEAST_CONTROL_SHARE = 0.03  # text in an old code page has none, and noise one in ten
_MOST_PACKED_SHARE = 0.85  # of a table's size once compressed: ciphertext behind a header keeps more
_MOST_MEMBERS, _MOST_UNPACKED, _DEEPEST = 32, 1 << 20, 2
_DOCUMENT_MEMBERS = {"[Content_Types].xml", "mimetype"}  # Office's and OpenDocument's, which are all markup
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"  # Microsoft's scanning and photo programs keep their properties in one
_DOCUMENT_STREAMS = ("WordDocument", "Workbook", "Book\0", "PowerPoint Document", "EncryptedPackage", "__substg")
_PLAIN_METHODS = (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED)


def is_a_record(text: bytes, setting: re.Pattern[bytes] = SETTING) -> bool:
    lines = [line[:200] for line in text[:SAMPLE].splitlines() if line.strip()]
    settings = sum(bool(setting.match(line)) for line in lines)
    ends = text if len(text) <= SAMPLE else text[: SAMPLE // 2] + text[-SAMPLE // 2 :]
    return bool(_RECORD.fullmatch(ends) or _SERVERS_WORDS.search(text[:_OPENING])) or settings >= max(
        _FEWEST_SETTINGS, len(lines) / 2
    )


def is_prose(data: bytes) -> bool:
    wide = data.startswith((b"\xff\xfe", b"\xfe\xff"))
    text = data[:SAMPLE].decode("utf-16" if wide else "utf-8", "ignore").replace("\0", "")
    tokens = text.split()
    words = sum(bool(_WORD.fullmatch(each)) for each in tokens)
    foreign = sum(each.isalpha() and not each.isascii() for each in text)
    return words >= max(_FEWEST_WORDS, len(tokens) / 2) or foreign >= max(_FEWEST_FOREIGN_LETTERS, len(text) / 4)


def _control_share(sample: bytes, controls: bytes = _CONTROL_BYTES) -> float:
    return 1 - len(sample.translate(None, controls)) / len(sample)


def looks_encrypted(data: bytes) -> bool:
    """As varied as noise."""
    sample = data[:SAMPLE]
    if len(sample) < _FEWEST_RANDOM_BYTES or b"\xff\xd8\xff" in sample[:64]:
        return False
    varied = len(set(sample)) > 0.85 * 256 * (1 - (255 / 256) ** len(sample))
    return varied and _control_share(sample) > _LEAST_CONTROL_SHARE and len(zlib.compress(sample, 1)) >= len(sample)


def _members(archive: bytes) -> list[bytes] | None:
    """The start of each; None if the archive is a document, is locked or cannot be read."""
    try:
        with zipfile.ZipFile(io.BytesIO(archive)) as opened:
            listed = opened.infolist()
            if len(listed) > _MOST_MEMBERS or _DOCUMENT_MEMBERS & set(opened.namelist()):
                return None
            if any(each.compress_type not in _PLAIN_METHODS for each in listed):  # zipfile bounds no other
                return None
            return [opened.open(each).read(_MOST_UNPACKED) for each in listed]
    except Exception:  # zipfile raises every kind on a forged archive
        return None


def _is_a_table(data: bytes) -> bool:
    """Numbers in binary: regular enough to compress, and with no sentence among them."""
    sample = data.strip(b"\0")[:SAMPLE]
    return not sample or (
        _control_share(sample, _CONTROL_BYTES + b"\0") > _LEAST_CONTROL_SHARE
        and len(zlib.compress(sample, 1, -15)) < _MOST_PACKED_SHARE * len(sample)
        and not any(is_prose(run) and not is_a_record(run) for run in _SENTENCE.findall(sample))
    )


def is_programs_data(data: bytes, depth: int = 0) -> bool:
    """Whether it is nothing but records and tables, once any ZIP or compression is undone."""
    if FILE_START.match(data):
        if depth == _DEEPEST:
            return False
        if data.startswith(_COMPOUND_FILE):
            return not any(name.encode("utf-16-le") in data for name in _DOCUMENT_STREAMS)
        if data.startswith(b"PK"):
            members = None if depth else _members(data)  # archives within archives would multiply the work
            return bool(members) and all(is_programs_data(each, depth + 1) for each in members or ())
        inflated = inflate_start(data, _MOST_UNPACKED)
        return inflated is not None and is_programs_data(inflated.content, depth + 1)
    if is_text(text := data.rstrip(b"\0")) or is_text(data):
        cut_short = len(data) == _MOST_UNPACKED and text.lstrip().startswith((b"{", b"[", b"<"))
        return cut_short or is_a_record(text, READING)
    return _is_a_table(data)
