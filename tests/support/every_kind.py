"""Evidence with a carrier in each kind of container. The bundle's build reads it too."""

from tests.support.containers import ZIP
from tests.support.evidence_files import (
    ILKA,
    JPEG_CARRIER,
    OSRIC,
    android_backup,
    deflate64,
    iphone_backup,
    mail,
    mbox,
    sample,
    ufed_report,
)
from tests.support.importing import image, packed
from tests.support.outlook import pst
from tests.support.samples import HEIC

PHOTO = "CameraRollDomain/Media/DCIM/100APPLE/IMG_1.JPG"
REPORT = ufed_report(
    {"/data/media/0/DCIM/own.jpg": image(1), "/data/media/0/WhatsApp/got.jpg": JPEG_CARRIER},
    [("Tamsin", "got.jpg"), (None, image(2)), ("Ulric", image(3))],
)
PASSWORDS = b"open\nsesame\n"
SEGMENTS = {f"segments.E0{number}": sample(f"segments.E0{number}") for number in (1, 2, 3)}


def everything():
    """A folder of people, with a carrier in each kind of container."""
    return {
        **{f"{kind}/minutes.{kind}": sample(f"minutes.{kind}") for kind in ("docx", "odt", "epub", "pdf")},
        **{f"{kind}/disk.dd": sample(f"{kind}.dd") for kind in ("fat", "exfat", "ntfs", "ext4")},
        **{f"e01/{name}": data for name, data in SEGMENTS.items()},
        "mail/one.eml": mail(ILKA, {"1.jpg": JPEG_CARRIER}).as_bytes(),
        "mail/Inbox": mbox(mail(ILKA, {"clean.jpg": image()}), mail(OSRIC, {"in.docx": sample("minutes.docx")})),
        **iphone_backup({PHOTO: JPEG_CARRIER}, folder="iphone/"),
        **iphone_backup({PHOTO: JPEG_CARRIER}, "sesame", "locked iphone/backup/"),
        "mail/Outlook.pst": pst("Wendel", "wendel@example.org", {"1.jpg": JPEG_CARRIER}),
        "deflate64.zip": deflate64("1.jpg", JPEG_CARRIER),
        "heic/1.heic": HEIC + ZIP,
        "android.ab": android_backup({"shared/0/DCIM/1.jpg": JPEG_CARRIER}, "open"),
        "ufed.ufdr": packed(REPORT),
        "nested.7z": packed({"in.zip": packed({"laptop.E01": sample("laptop.E01")})}, "7z"),
    }


CONFIRMED = {
    "docx": ["word/media/image1.jpeg", "word/media/image2.png"],
    "odt": [".jpg", ".png"],
    "epub": ["images/image0001.jpg", "images/image0002.png"],
    "pdf": ["pdf/minutes.pdf/image 4.jpg", "pdf/minutes.pdf/image 5.png"],
    "fat": ["fat/disk.dd/Users/ilka/holiday.jpg", "fat/disk.dd/Users/osric/(deleted) thrown away.png"],
    "exfat": ["exfat/disk.dd/holiday.jpg"],
    "ntfs": ["ntfs/disk.dd/holiday.jpg", "ntfs/disk.dd/notes.txt:hidden.png"],
    "ext4": ["ext4/disk.dd/home/ilka/holiday.jpg"],
    "e01": ["e01/segments.E01/home/ilka/holiday.jpg"],
    "Ilka Varró": ["mail/one.eml/1.jpg"],
    OSRIC: ["mail/Inbox/message 2/in.docx/word/media/image1.jpeg", "image2.png"],
    "iphone": [f"iphone/{PHOTO}"],
    "locked iphone": [f"locked iphone/backup/{PHOTO}"],
    "heic": ["heic/1.heic"],
    "Wendel": ["mail/Outlook.pst/message 1/1.jpg"],
    "deflate64": ["deflate64.zip/1.jpg"],
    "android": ["android.ab/shared/0/DCIM/1.jpg"],
    "Tamsin": ["ufed.ufdr/data/media/0/WhatsApp/got.jpg"],
    "nested": ["nested.7z/in.zip/laptop.E01/home/ilka/holiday.jpg"],
}


def matches(confirmed):
    """Whether these pairs of person and path are just the carriers."""
    paths = {name: sorted(path for owner, path in confirmed if owner == name) for name, _ in confirmed}
    return paths.keys() == CONFIRMED.keys() and all(
        len(paths[name]) == len(ends) and all(map(str.endswith, paths[name], ends)) for name, ends in CONFIRMED.items()
    )
