"""Raw disk images: their partitions, through The Sleuth Kit."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import IO

from mepesd_gui.evidence.containers.interface import (
    MISSING,
    Member,
    Role,
    Sample,
    SeekableContainer,
    Source,
    ending,
)
from mepesd_gui.evidence.containers.streams import START_BYTES
from mepesd_gui.evidence.containers.unread import UnreadDisk
from mepesd_gui.records.errors import EvidenceUnavailable

_SMALLEST = 1 << 16  # systems keep copies of boot sectors, which are no disks
_FILE_SYSTEM = re.compile(
    rb"...(NTFS    |EXFAT   )|[\xeb\xe9].{53}FAT|[\xeb\xe9].{81}FAT32"
    rb"|.{1080}\x53\xef[\0-\x07]\0[\0-\x03]\0|.{1024}(H\+\0\x04|HX\0\x05)",  # ext; HFS+
    re.DOTALL,
)
_PARTITION_TABLE = re.compile(rb".{446}(?!\0{64})([\0\x80].{15}){4}\x55\xaa", re.DOTALL)
_HOLDS_NO_FILES = re.compile(rb"swap|microsoft reserved|bios boot", re.IGNORECASE)
_BLANK_BYTES = 1 << 20  # a partition that starts with so many zeros has no file system
_UNREAD = "a volume that is damaged, encrypted, or of a kind that has no reader"


class RawImage(SeekableContainer):
    """A disk with several partitions has a folder for each, and a member's number is that within its volume."""

    label, role, names = "disk image", Role.DISK, ending("dd", "img", "raw", "iso", "vhd")

    def __init__(self, source: Source) -> None:
        from mepesd_gui.evidence.containers.file_system import FileSystem, image_of, partitions_of

        super().__init__(source)
        media = self._media()
        size = media.seek(0, 2)
        self._image = image = image_of(media)
        self._volumes: dict[str, FileSystem] = {}
        self._unread: list[Member] = []
        partitions = [(0, size, b"")]
        if not _FILE_SYSTEM.match(image.read(0, START_BYTES)):
            partitions = partitions_of(image) or partitions
        for place, (start, length, description) in enumerate(partitions, 1):
            folder = f"partition {place}/" if len(partitions) > 1 else ""
            try:
                self._volumes[folder] = volume = FileSystem(image, start)
                length = volume.size
            except OSError:
                first = image.read(start, _BLANK_BYTES)
                why = UnreadDisk.reason(Sample("", first[:START_BYTES], length)) or _UNREAD
                if not folder:
                    raise EvidenceUnavailable(self._gaps() if image.has_gaps else why) from None
                if not _HOLDS_NO_FILES.search(description) and (first.strip(b"\0") or not first):
                    self._unread.append(Member(0, folder.rstrip("/"), 0, problem=why))
            if start + length > size:
                self._cut_short()

    def _cut_short(self) -> None:
        self.fault = f"truncated {self.label}: files may be missing"

    def _gaps(self) -> str:
        return f"damaged {self.label}: parts of it cannot be read, and files may be missing"

    def _media(self) -> IO[bytes]:
        return self.file

    @classmethod
    def recognises(cls, sample: Sample) -> bool:
        start = sample.start
        return sample.size >= _SMALLEST and bool(_FILE_SYSTEM.match(start) or _PARTITION_TABLE.match(start))

    def members(self, companions: Sequence[Member]) -> Iterator[Member]:
        yield from self._unread
        for folder, volume in self._volumes.items():
            for each in volume.members():
                yield replace(each, name=folder + each.name, profile=each.profile and folder + each.profile)
            if volume.is_damaged:
                self.fault = self.fault or f"damaged {self.label}: some of its folders cannot be read"
        if self._image.has_gaps:
            self.fault = self.fault or self._gaps()
        if overwritten := sum(volume.overwritten for volume in self._volumes.values()):
            self.remark = f"deleted files that may be overwritten in part, and are left out: {overwritten:,}"

    def open(self, number: int, name: str) -> IO[bytes]:
        for folder, volume in self._volumes.items():
            if name.startswith(folder):
                return volume.open(number, name.removeprefix(folder))
        raise EvidenceUnavailable(MISSING)
