"""What the tests of import share: small images, archives of them, and who ends up with what."""

import io
import sqlite3
import tarfile
import warnings
import zipfile
from contextlib import closing
from functools import cache

from mepesd_gui.case.file import open_case
from mepesd_gui.records.importing import ImportSettings
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.import_evidence import carry_out
from mepesd_gui.workflows.plan_import import plan_import
from tests.support.samples import encoded, photo

WAITING = "not analysed yet"


@cache
def image(number=0):
    return encoded(photo(number, (16, 16), "RGB"), "JPEG")


def images(*names):
    return {name: image(number) for number, name in enumerate(names)}


def packed(contents, kind="zip", method=zipfile.ZIP_DEFLATED, **options):
    """`contents` is a dict, or pairs where a name repeats."""
    buffer, pairs = io.BytesIO(), contents.items() if isinstance(contents, dict) else contents
    if kind == "zip":
        with zipfile.ZipFile(buffer, "w", method) as archive, warnings.catch_warnings(action="ignore"):
            for name, data in pairs:
                archive.writestr(name, data)
    elif kind == "7z":
        import py7zr

        with py7zr.SevenZipFile(buffer, "w", **options) as archive:
            for name, data in pairs:
                archive.writestr(data, name)
    else:
        with tarfile.open(fileobj=buffer, mode=f"w:{kind[4:]}") as archive:
            for name, data in pairs:
                member = tarfile.TarInfo(name)
                member.size = len(data)
                archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


def planned(case, *evidence, **settings):
    return plan_import(case, evidence, ImportSettings(**settings), Monitor())


def add(case, *evidence, **settings):
    """Returns the notices and the counts."""
    plan = planned(case, *evidence, **settings)
    return " ".join([*plan.notices, carry_out(case, plan, Monitor())])


def held(case):
    """Each file, with its owner's name."""
    with open_case(case) as opened:
        names = {user.id: user.name for user in opened.users()}
        return [(names.get(file.user_id), file) for file in opened.files()]


def owners(case):
    return {file.path: name for name, file in held(case)}


def reasons(case):
    return {file.path: file.not_analysed for _, file in held(case)}


def names(case):
    with open_case(case) as opened:
        return [user.name for user in opened.users()]


def sql(path, script):
    with closing(sqlite3.connect(path)) as connection:
        connection.executescript(script)
