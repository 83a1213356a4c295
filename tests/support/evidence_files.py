"""Mail, phone backups and reports that hold given files. Documents and disks are fixtures that other programs wrote."""

import hashlib
import lzma
import mailbox
import plistlib
import sqlite3
import struct
import tempfile
import zipfile
import zlib
from contextlib import closing
from email.message import EmailMessage
from pathlib import Path
from xml.sax.saxutils import escape

import inflate64
from Crypto.Cipher import AES
from Crypto.Util.Padding import pad

from tests.support import FIXTURES
from tests.support.importing import packed

SAMPLES = FIXTURES / "containers"  # made by `python -m benchmarks container_samples`
JPEG_CARRIER = (FIXTURES / "jpeg_carriers/jsteg.jpg").read_bytes()
PNG_CARRIER = (FIXTURES / "pixel_carriers/stepic-alpha.png").read_bytes()  # RGBA
ILKA, OSRIC = "Ilka Varró <ilka@example.org>", "osric@example.org"


def sample(name):
    path = SAMPLES / name
    return path.read_bytes() if path.exists() else lzma.decompress((SAMPLES / f"{name}.xz").read_bytes())


def deflate64(name, data):
    """A ZIP archive as Windows writes a large one."""
    deflater = inflate64.Deflater()
    stored = bytearray(packed({name: deflater.deflate(data) + deflater.flush()}, method=zipfile.ZIP_STORED))
    for method in (8, stored.rindex(b"PK\1\2") + 10):
        stored[method] = 9
        struct.pack_into("<I", stored, method + 6, zlib.crc32(data))
        struct.pack_into("<I", stored, method + 14, len(data))
    return bytes(stored)


def mail(sender, attachments, text="Hello.\nFrom here on, it is attached.\n"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = sender, "desk@example.org", "Pictures"
    message["Date"] = "Tue, 01 Dec 2026 10:00:00 +0100"
    message.set_content(text)
    for name, data in attachments.items():
        if isinstance(data, EmailMessage):
            message.add_attachment(data)
        else:
            message.add_attachment(data, "application", "octet-stream", filename=name)
    return message


def mbox(*messages):
    with tempfile.TemporaryDirectory() as folder:
        with closing(mailbox.mbox(path := Path(folder, "box"))) as box:
            for message in messages:
                box.add(message)
        return path.read_bytes()


def _encrypted(key, data, iv=bytes(16)):
    return AES.new(key, AES.MODE_CBC, iv).encrypt(pad(data, 16))


def android_backup(files, password=None):
    body = zlib.compress(packed(files, "tar"))
    if password is None:
        return b"ANDROID BACKUP\n5\n1\nnone\n" + body
    salt, iv, key = b"s" * 64, b"i" * 16, b"k" * 32
    secrets = b"\x10" + iv + b"\x20" + key + b"\x20" + b"c" * 32
    blob = _encrypted(hashlib.pbkdf2_hmac("sha1", password.encode(), salt, 10, 32), secrets, iv)
    lines = ["ANDROID BACKUP", "5", "1", "AES-256", salt.hex(), salt.hex(), "10", iv.hex(), blob.hex(), ""]
    return "\n".join(lines).encode() + _encrypted(key, body, iv)


def _wrapped(outer, key):
    return AES.new(outer, AES.MODE_KW).seal(key)


def _keybag(password, class_key):
    first = hashlib.pbkdf2_hmac("sha256", password.encode(), b"d" * 20, 10, 32)
    wrapped = _wrapped(hashlib.pbkdf2_hmac("sha1", first, b"s" * 20, 10, 32), class_key)
    fields = [("VERS", 4), ("TYPE", 1), ("UUID", b"u" * 16), ("WRAP", 0), ("SALT", b"s" * 20), ("ITER", 10)]
    fields += [("DPIC", 10), ("DPSL", b"d" * 20), ("UUID", b"v" * 16), ("CLAS", 3), ("WRAP", 2), ("WPKY", wrapped)]
    values = ((tag, value.to_bytes(4) if isinstance(value, int) else value) for tag, value in fields)
    return b"".join(tag.encode() + len(value).to_bytes(4) + value for tag, value in values)


def iphone_backup(files, password=None, folder=""):
    """`files` has paths that start with a domain. Returns the backup's own files."""
    class_key, file_key, stored = b"c" * 32, b"f" * 32, {}
    wrapped = struct.pack("<I", 3) + _wrapped(class_key, file_key)
    with closing(sqlite3.connect(":memory:")) as manifest:
        manifest.execute("CREATE TABLE Files (fileID TEXT PRIMARY KEY, domain, relativePath, flags, file BLOB)")
        for path, data in files.items():
            domain, _, relative = path.partition("/")
            name = hashlib.sha1(f"{domain}-{relative}".encode()).hexdigest()
            facts = {"Size": len(data), "ProtectionClass": 3} | ({"EncryptionKey": plistlib.UID(2)} if password else {})
            archived = {"$top": {"root": plistlib.UID(1)}, "$objects": ["$null", facts, {"NS.data": wrapped}]}
            row = [name, domain, relative, plistlib.dumps(archived, fmt=plistlib.FMT_BINARY)]
            manifest.execute("INSERT INTO Files VALUES (?, ?, ?, 1, ?)", row)
            stored[f"{name[:2]}/{name}"] = data
        manifest.commit()
        stored["Manifest.db"] = manifest.serialize()
    settings = {"IsEncrypted": bool(password)}
    if password:
        stored = {name: _encrypted(file_key, data) for name, data in stored.items()}
        settings |= {"BackupKeyBag": _keybag(password, class_key), "ManifestKey": wrapped}
    stored["Manifest.plist"] = plistlib.dumps(settings, fmt=plistlib.FMT_BINARY)
    return {folder + name: data for name, data in stored.items()}


def _fields(**values):
    return "".join(f'<field name="{name}"><value>{escape(text)}</value></field>' for name, text in values.items())


def ufed_report(files, sent):
    """`files` is by path on the phone. `sent` pairs a sender, or None for the owner, with a file's name or data."""
    stored, tagged, messages = {"thumbnails/readme.txt": b"text"}, "", ""
    for path, data in files.items():
        name = path.rpartition("/")[2]
        stored[f"files/Image/{name}"] = data
        local = f'<item name="Local Path"><![CDATA[files\\Image\\{name}]]></item>'
        tagged += f'<file id="{name}" path="{path}"><accessInfo/><metadata section="File">{local}</metadata></file>'
    for number, (sender, file) in enumerate(sent):
        attachment = f'<model type="Attachment" file_id="{file}"/>'
        if isinstance(file, bytes):
            stored[f"chats/WhatsApp/{number}.jpg"] = file
            extracted = _fields(attachment_extracted_path=f"chats\\WhatsApp\\{number}.jpg")
            attachment = f'<model type="Attachment">{extracted}</model>'
        party = _fields(Identifier=f"{sender}@s.example", Name=sender or "Me", IsPhoneOwner=str(sender is None))
        messages += (
            f'<model type="InstantMessage"><modelField name="From"><model type="Party">{party}</model></modelField>'
            f"{_fields(Body='Look', TimeStamp='2026-12-01T10:00:00.000+00:00')}"
            f'<multiModelField name="Attachments">{attachment}</multiModelField></model>'
        )
    chat = f'{_fields(Source="WhatsApp", Name="Family")}<multiModelField name="Messages">{messages}</multiModelField>'
    report = (
        '<?xml version="1.0" encoding="utf-8"?><project id="1" xmlns="http://pa.cellebrite.com/report/2.0">'
        f'<taggedFiles>{tagged}</taggedFiles><decodedData><modelType type="Chat"><model type="Chat">{chat}</model>'
        "</modelType></decodedData></project>"
    )
    return {"report.xml": report.encode()} | stored
