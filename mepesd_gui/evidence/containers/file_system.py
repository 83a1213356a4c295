"""The files of one volume, through The Sleuth Kit: FAT, exFAT, NTFS, ext, HFS+ and ISO 9660."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise
from typing import IO, Any

import pytsk3

from mepesd_gui.evidence.containers.interface import MISSING, UNNUMBERED, Member
from mepesd_gui.evidence.containers.streams import START_BYTES, read_at, view
from mepesd_gui.evidence.reader_process import pulse
from mepesd_gui.imaging.layout import lay_out
from mepesd_gui.imaging.signatures import claimed_format
from mepesd_gui.records import limits
from mepesd_gui.records.errors import EvidenceUnavailable
from mepesd_gui.records.evidence import printable
from mepesd_gui.records.layout import Role

DELETED = "(deleted) "  # before a file's name

_STREAMS = 1 << 16  # a member's number is its inode times this, plus one more than the id of an alternate stream
_PROFILE = re.compile(
    r"(Users|Documents and Settings|home)/(?!(Public|Default|Default User|All Users|Shared|lost\+found)/)[^/]+(?=/)",
    re.IGNORECASE,
)
_PAGE = 4096  # bytes; an E01 image's chunks are whole pages
_COMPRESSION_UNIT = 16  # blocks, which NTFS inflates together
_HOLES = pytsk3.TSK_FS_ATTR_RUN_FLAG_SPARSE | pytsk3.TSK_FS_ATTR_RUN_FLAG_FILLER
_NTFS_OWN_INODES, _EFS = 16, 0x10  # the second is TSK_FS_ATTR_ENC
_SYSTEM_STREAMS = (b"Zone.Identifier", b"WofCompressedData", b"SmartScreen")
_OWN_FILES = re.compile(r"\$(ALLOC_BITMAP|UPCASE_TABLE|EMPTY_VOLUME_LABEL|[A-Z]\w+File)|.* \(Volume Label Entry\)")
_LAST_BYTES = {"JPEG": b"\xff\xd9", "PNG": b"IEND\xaeB`\x82", "GIF": b";"}

Run = tuple[int, int]  # the first block, and the one after the last


class _Image(pytsk3.Img_Info):
    def __init__(self, media: IO[bytes]) -> None:
        self._media, self._size = media, media.seek(0, 2)
        self.has_gaps = False  # some read has failed
        super().__init__(url="", type=pytsk3.TSK_IMG_TYPE_EXTERNAL)

    def read(self, offset: int, size: int) -> bytes:
        """Zeros stand for what cannot be read: the library reads far ahead, and may use a failed read's buffer."""
        try:
            return read_at(self._media, offset, size)
        except (EvidenceUnavailable, OSError):
            self.has_gaps = True
        ends = [offset, *range(offset - offset % _PAGE + _PAGE, offset + size, _PAGE), offset + size]
        return bytes(size) if len(ends) == 2 else b"".join(self.read(a, b - a) for a, b in pairwise(ends))

    def confirm(self, offset: int, size: int) -> None:
        """Raises unless these bytes can really be read."""
        if offset + size > self._size:
            raise EvidenceUnavailable("cut short: its disk image ends before it does")
        read_at(self._media, offset, size)

    def get_size(self) -> int:
        return self._size

    def close(self) -> None: ...


def image_of(media: IO[bytes]) -> Any:
    return _Image(media)


def partitions_of(image: Any) -> list[tuple[int, int, bytes]]:
    """The offset and size in bytes, and the description, of each."""
    try:
        table = pytsk3.Volume_Info(image)
    except OSError:
        return []
    block, used = table.info.block_size, pytsk3.TSK_VS_PART_FLAG_ALLOC
    return [(each.start * block, each.len * block, each.desc) for each in table if int(each.flags) & used]


def _runs(file: Any) -> tuple[Run, ...]:
    """Where its data lies. A small file of NTFS lies in its own record, and has none."""
    return tuple((run.addr, run.addr + run.len) for each in file for run in each if not int(run.flags) & _HOLES)


def _overlapping(extents: list[tuple[Run, ...]]) -> set[int]:
    """The places in the list of those that share a block with another."""
    found, reach, holder = set(), 0, 0
    for (start, end), place in sorted((run, place) for place, runs in enumerate(extents) for run in runs):
        if start < reach:
            found |= {place, holder}
        if end > reach:
            reach, holder = end, place
    return found


class FileSystem:
    def __init__(self, image: Any, offset: int) -> None:
        self._image, self._start, self._system = image, offset, pytsk3.FS_Info(image, offset)
        info = self._system.info
        self.size = info.block_count * info.block_size
        self._is_ntfs = bool(int(info.ftype) & pytsk3.TSK_FS_TYPE_NTFS_DETECT)
        self.is_damaged, self.overwritten = False, 0  # known once the members have been listed

    def members(self) -> Iterator[Member]:
        """A deleted file counts as whole if no other file, deleted or not, has taken any of its blocks."""
        live: dict[tuple[Run, ...], None] = {}
        deleted: dict[object, tuple[tuple[Run, ...], Member]] = {}  # a file that was renamed has left several names
        self.overwritten = 0
        for file, path, is_deleted in self._entries(self._system.info.root_inum, "", False, set()):
            meta, runs = file.info.meta, _runs(file)
            if not is_deleted:
                live[runs] = None
                yield from self._streams(file, path) if meta.type == pytsk3.TSK_FS_META_TYPE_REG else ()
            elif meta.type == pytsk3.TSK_FS_META_TYPE_REG and meta.size:
                folder, slash, name = path.rpartition("/")
                member = _member(meta.addr * _STREAMS, folder + slash + DELETED + name, meta.size)
                if sum(end - start for start, end in runs) * self._system.info.block_size >= meta.size or self._is_ntfs:
                    deleted.setdefault((runs or meta.addr, meta.size), (runs, replace(member, is_deleted=True)))
                else:
                    self.overwritten += 1
        candidates = [(runs, member) for runs, member in deleted.values() if not runs or runs not in live]
        taken = _overlapping([*(runs for runs, _ in candidates), *live]) if candidates else set()
        for place, (_, member) in enumerate(candidates):
            pulse()
            if place in taken or self._is_broken(member):
                self.overwritten += 1
            else:
                yield member

    def _is_broken(self, deleted: Member) -> bool:
        """The file that overwrote it may have left no entry. Its bytes inside an image would pass for hidden data."""
        try:
            file = self.open(deleted.number, deleted.name)
            if not (kind := claimed_format(file.read(START_BYTES))) or deleted.size > limits.MAX_FILE_BYTES:
                return False
            layout = lay_out(data := read_at(file, 0, deleted.size))
        except (EvidenceUnavailable, OSError):
            return True
        if layout is None:
            return False
        stray = any(each.role is Role.STRAY and each.start < layout.image_end for each in layout.spans)
        return stray or not data.endswith(_LAST_BYTES.get(kind, b""), 0, layout.image_end)

    def _entries(self, inode: int, above: str, in_deleted: bool, seen: set[int]) -> Iterator[tuple[Any, str, bool]]:
        """Every file and folder below, with its path and whether it is deleted."""
        seen.add(inode)
        try:
            if above.count("/") > limits.MAX_FOLDER_DEPTH:
                raise OSError("too deep")
            folder = self._system.open_dir(inode=inode)
        except OSError:
            self.is_damaged |= not in_deleted
            return
        for file in folder:
            pulse()
            entry, meta = file.info.name, file.info.meta
            name, is_free = printable(entry.name), bool(int(entry.flags) & pytsk3.TSK_FS_NAME_FLAG_UNALLOC)
            if name in (".", "..") or not above and _OWN_FILES.fullmatch(name):
                continue
            if meta is None:
                self.is_damaged |= not (is_free or in_deleted)
                continue
            is_deleted = bool(int(meta.flags) & pytsk3.TSK_FS_META_FLAG_UNALLOC)
            if is_free and not is_deleted or self._is_ntfs and meta.addr < _NTFS_OWN_INODES:
                continue  # the name is stale, and its record is another file's by now; or it is NTFS's own
            # Files whose folder is gone. On FAT, looking for them would read the whole disk.
            is_orphanage = self._is_ntfs and meta.type == pytsk3.TSK_FS_META_TYPE_VIRT_DIR
            if meta.type in (pytsk3.TSK_FS_META_TYPE_REG, pytsk3.TSK_FS_META_TYPE_DIR):
                yield file, above + name, is_deleted or in_deleted
            if (meta.type == pytsk3.TSK_FS_META_TYPE_DIR or is_orphanage) and meta.addr not in seen:
                yield from self._entries(meta.addr, f"{above}{name}/", is_deleted or in_deleted or is_orphanage, seen)

    def _streams(self, file: Any, path: str) -> Iterator[Member]:
        """On NTFS a file may have alternate streams, which are a well-known hiding place."""
        meta = file.info.meta
        streams = [each.info for each in file if self._is_ntfs and each.info.type == pytsk3.TSK_FS_ATTR_TYPE_NTFS_DATA]
        problem = "encrypted with Windows' EFS" if any(int(each.flags) & _EFS for each in streams) else None
        yield replace(_member(meta.addr * _STREAMS, path, meta.size), problem=problem)
        for each in streams:
            if each.name and each.name not in _SYSTEM_STREAMS:
                yield _member(meta.addr * _STREAMS + each.id + 1, f"{path}:{printable(each.name)}", each.size)

    def open(self, number: int, path: str) -> IO[bytes]:
        inode, stream = (0, 0) if number == UNNUMBERED else divmod(number, _STREAMS)
        try:
            file = self._system.open(f"/{path}") if number == UNNUMBERED else self._system.open_meta(inode)
        except OSError:
            raise EvidenceUnavailable(MISSING) from None
        size, attribute = file.info.meta.size, (pytsk3.TSK_FS_ATTR_TYPE_NTFS_DATA, stream - 1) if stream else ()
        if attribute:
            size = next(each.info.size for each in file if (each.info.type, each.info.id) == attribute)

        def read(offset: int, count: int) -> bytes:
            data = bytes(file.read_random(offset, count, *attribute))
            if self._image.has_gaps or self._start + self.size > self._image.get_size():
                self._confirm(file, offset, count)
            return data

        return view(read, size)

    def _confirm(self, file: Any, offset: int, count: int) -> None:
        """Raises if that part of the file lies in a gap of the image."""
        block = self._system.info.block_size
        unit = _COMPRESSION_UNIT * block if self._is_ntfs else 1
        first, last = offset // unit * unit, -(-(offset + count) // unit) * unit
        for run in (run for each in file for run in each if not int(run.flags) & _HOLES):
            start, end = max(first, run.offset * block), min(last, (run.offset + run.len) * block)
            if start < end:
                self._image.confirm(self._start + (run.addr - run.offset) * block + start, end - start)


def _member(number: int, path: str, size: int) -> Member:
    profile = _PROFILE.match(path)
    return Member(number, path, size, profile=profile[0] if profile else "")
