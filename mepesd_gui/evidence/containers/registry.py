"""The kinds of container. A new kind is one more line here."""

import re

from mepesd_gui.evidence.archives.seven_zip import SevenZipArchive
from mepesd_gui.evidence.archives.tar import CompressedFile, TarArchive
from mepesd_gui.evidence.archives.zip import ZipArchive
from mepesd_gui.evidence.containers import volumes
from mepesd_gui.evidence.containers.android import AndroidBackup
from mepesd_gui.evidence.containers.disk import RawImage
from mepesd_gui.evidence.containers.ewf import EwfImage
from mepesd_gui.evidence.containers.interface import Container, Role, Sample
from mepesd_gui.evidence.containers.iphone import IphoneBackup
from mepesd_gui.evidence.containers.mail import MailMessage, Mbox
from mepesd_gui.evidence.containers.office import OfficeDocument
from mepesd_gui.evidence.containers.pdf import PdfDocument
from mepesd_gui.evidence.containers.pst import OutlookStore
from mepesd_gui.evidence.containers.ufdr import UfedReport
from mepesd_gui.evidence.containers.unread import UnreadArchive, UnreadDisk, UnreadDocument, UnreadPhone
from mepesd_gui.imaging.signatures import claimed_format

KINDS: tuple[type[Container], ...] = (  # the first that recognises a file takes it
    SevenZipArchive,
    TarArchive,
    CompressedFile,
    OfficeDocument,
    ZipArchive,
    PdfDocument,
    Mbox,
    MailMessage,
    OutlookStore,
    AndroidBackup,
    IphoneBackup,
    UfedReport,
    EwfImage,
    UnreadDisk,
    RawImage,
    UnreadArchive,
    UnreadDocument,
    UnreadPhone,
)


def kind_of(sample: Sample) -> type[Container] | None:
    """An image stays an image, whatever its name and whatever is appended to it."""
    if claimed_format(sample.start) or sample.name.startswith(("._", "~$")):  # macOS's and Office's side files
        return None
    sample = Sample(volumes.FIRST.sub("", sample.name), sample.start, sample.size)
    kind = next((kind for kind in KINDS if kind.recognises(sample)), None)
    kind = kind or next((kind for kind in KINDS if kind.names.search(sample.name)), None)
    return kind if kind and (sample.size or kind.role is Role.ARCHIVE) else None


def companions_of(kind: type[Container], name: str) -> re.Pattern[str] | None:
    return volumes.companions(kind, name) or kind.companions(name)
