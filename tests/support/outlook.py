"""A small Outlook mailbox, laid out as Microsoft's MS-PST says, since no free program writes one.

It has what libpff needs and no more: one folder, and one message with a few attachments of at most 8,176 bytes.
"""

import struct
import zlib
from itertools import accumulate

_STORE, _ROOT, _MESSAGE, _ATTACHMENT_TABLE = 0x21, 0x122, 0x200024, 0x671
_INTEGER, _TEXT, _BINARY = 0x3, 0x1F, 0x102


def _crc(data):
    return zlib.crc32(data, 0xFFFFFFFF) ^ 0xFFFFFFFF


def _signature(offset, identifier):
    return ((offset ^ identifier) >> 16 ^ offset ^ identifier) & 0xFFFF


def _heap(client, items):
    """Item N, counted from 1, has the identifier 32 N."""
    ends = list(accumulate(map(len, items), initial=12))
    page_map = struct.pack(f"<HH{len(ends)}H", len(items), 0, *ends)
    return struct.pack("<HBBI4x", ends[-1], 0xEC, client, 32) + b"".join(items) + page_map


def _properties(values):
    """A tuple holds the number of the node that has a property's bytes."""
    records, texts = b"", []
    for number, value in sorted(values.items()):
        if isinstance(value, str):
            texts.append(value.encode("utf-16-le"))
            records += struct.pack("<HHI", number, _TEXT, 32 * (2 + len(texts)))
        else:
            records += struct.pack(
                "<HHI", number, *((_INTEGER, value) if isinstance(value, int) else (_BINARY, *value))
            )
    return _heap(0xBC, [struct.pack("<BBBBI", 0xB5, 2, 6, 0, 64), records, *texts])


def _table(nodes):
    """Its one column holds the number of each row's node."""
    header = struct.pack("<BB4HIII", 0x7C, 1, 4, 4, 4, 5, 64, 128, 0) + struct.pack("<HHHBB", _INTEGER, 0x67F2, 0, 4, 0)
    index = b"".join(struct.pack("<II", node, row) for row, node in enumerate(nodes))
    rows = b"".join(struct.pack("<IB", node, 0x80) for node in nodes)
    return _heap(0x7C, [header, struct.pack("<BBBBI", 0xB5, 4, 4, 0, 96), index, rows + bytes(len(rows) % 2)])


class _File:
    def __init__(self):
        self.data, self.blocks = bytearray(0x4800), []

    def block(self, data, is_internal=False):
        identifier, offset = 4 * (len(self.blocks) + 1) + 2 * is_internal, len(self.data)
        trailer = struct.pack("<HHIQ", len(data), _signature(offset, identifier), _crc(data), identifier)
        self.data += data + bytes(-(len(data) + 16) % 64) + trailer
        self.blocks.append(struct.pack("<QQHH4x", identifier, offset, len(data), 2))
        return identifier

    def subnodes(self, nodes):
        """Each is its number, its block, and the block of its own subnodes."""
        entries = b"".join(struct.pack("<QQQ", *node) for node in sorted(nodes))
        return self.block(struct.pack("<BBH4x", 2, 0, len(nodes)) + entries, is_internal=True)

    def page(self, kind, entries):
        self.data += bytes(-len(self.data) % 512)
        offset, size = len(self.data), len(entries[0])
        body = struct.pack("<488sBBBB4x", b"".join(entries), len(entries), 488 // size, size, 0)
        self.data += body + struct.pack("<BBHIQ", kind, kind, _signature(offset, kind), _crc(body), kind)
        return kind, offset

    def finished(self, nodes):
        """Each is as a subnode, with its parent's number at the end."""
        roots = (
            *self.page(0x81, [struct.pack("<QQQI4x", *each) for each in sorted(nodes)]),
            *self.page(0x80, self.blocks),
        )
        header = struct.pack("<2sHHBB168xQQ16x4Q264xB11x", b"SM", 23, 19, 1, 1, len(self.data), 0x4400, *roots, 0x80)
        self.data[:528] = b"!BDN" + struct.pack("<I", _crc(header[:471])) + header + struct.pack("<I", _crc(header))
        return bytes(self.data)


def pst(name, address, attachments):
    """An attachment with no data stands for an attached message."""
    file, attached = _File(), []
    for place, (title, data) in enumerate(attachments.items()):
        facts = {0x3705: 1, 0x3707: title, 0x3701: (0x3F,)} if data else {0x3705: 5, 0x3001: title}
        below = file.subnodes([(0x3F, file.block(data), 0)]) if data else 0
        attached.append((0x8025 + 32 * place, file.block(_properties(facts)), below))
    attached.append((_ATTACHMENT_TABLE, file.block(_table([node for node, *_ in attached])), 0))
    message = {0x1A: "IPM.Note", 0x37: "Pictures", 0x0C1A: name, 0x0E07: 0x10, 0x5D01: address}
    return file.finished(
        [
            (_STORE, file.block(_properties({0x3001: "Personal Folders"})), 0, 0),
            (_ROOT, file.block(_properties({0x3602: 1})), 0, _ROOT),
            (_ROOT + 12, file.block(_table([_MESSAGE])), 0, 0),
            (_MESSAGE, file.block(_properties(message)), file.subnodes(attached), _ROOT),
        ]
    )
