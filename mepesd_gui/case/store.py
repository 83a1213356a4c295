"""Read and write an open case."""

import json
import os
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import Any

from sqlite_utils import Database

from mepesd_gui.case import audit
from mepesd_gui.case.checks import IS_IMAGE, Checks
from mepesd_gui.case.coverage import AWAITS
from mepesd_gui.case.file_index import FileIndex
from mepesd_gui.case.holdings import Holdings
from mepesd_gui.case.messages import Messages
from mepesd_gui.case.notes import Notes
from mepesd_gui.case.results import Results
from mepesd_gui.case.seal import Seal
from mepesd_gui.records.evidence import (
    NOT_YET_ANALYSED,
    AuditEntry,
    Contents,
    EvidenceFile,
    Header,
    Message,
    Place,
    Queued,
    User,
)
from mepesd_gui.records.importing import LISTED_APART, PlannedFile

_WHY_NOT = f"""COALESCE('excluded: ' || excluded, skip_reason,
                        CASE WHEN scored THEN NULL ELSE COALESCE(problem, '{NOT_YET_ANALYSED}') END)"""
_PAGE = 500


class Case:
    def __init__(self, db: Database, read_only: bool, never_sealed: bool, original: Database | None = None) -> None:
        """`original` is the sealed file, if `db` is a copy that was upgraded in memory."""
        self._db, self._never_sealed = db, never_sealed
        self.read_only = read_only
        self.results = Results(db)
        self.checks = Checks(db)
        self.holdings = Holdings(db)
        self.notes = Notes(db)
        self.messages = Messages(db)
        self.index = FileIndex(db)
        self._seal = Seal(original or db)
        self._unlogged: list[tuple[str, str]] = []
        db.execute("PRAGMA query_only = ON")

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """The only way to write, since a write outside it would go unsealed and look like tampering."""
        self._db.execute("PRAGMA query_only = OFF")
        try:
            self._seal.watch()
            with self._db.conn:
                self._db.execute("BEGIN IMMEDIATE")  # a transaction that read first could not wait for the lock
                with self._seal.following(self._unlogged):
                    yield
        finally:
            self._unlogged.clear()
            self._db.execute("PRAGMA query_only = ON")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Reads inside see one state of the case."""
        with self._db.atomic():
            yield

    # Details and the audit log

    def detail(self, key: str, default: Any = None) -> Any:
        row = self._db.execute("SELECT value FROM details WHERE key = ?", [key]).fetchone()
        return json.loads(row[0]) if row else default

    def set_detail(self, key: str, value: object) -> None:
        self._db.execute("REPLACE INTO details VALUES (?, ?)", [key, json.dumps(value)])

    def log(self, action: str, detail: str = "") -> None:
        """The entry is written as the transaction ends, so that it covers all of it."""
        assert self._db.conn.in_transaction
        self._unlogged.append((action, detail))

    def audit_entries(self) -> list[AuditEntry]:
        return audit.entries(self._db)

    def audit_fault(self) -> str | None:
        with self.snapshot():
            return audit.fault(self._db)

    def damage(self) -> str | None:
        """What SQLite's own checks find wrong with the file. Call inside a snapshot."""
        [found] = self._db.execute("PRAGMA integrity_check(1)").fetchone()
        [(pages, page_size, name)] = self._db.execute(
            """SELECT page_count, page_size, CAST(file AS BLOB)
               FROM pragma_page_count, pragma_page_size, pragma_database_list WHERE name = 'main'"""
        )
        if name and (size := Path(os.fsdecode(name)).stat().st_size) != pages * page_size:
            found = f"it has {size:,} bytes, and should have {pages * page_size:,}"
        return None if found == "ok" else f"The case file is damaged: {' '.join(found.split())}."

    def seal_fault(self) -> str | None:
        """Whether any row differs from what this program stored. Call inside a snapshot."""
        return None if self._never_sealed else self._seal.fault()

    def seal_extent(self) -> str:
        return self._seal.extent()

    # Users

    def users(self) -> list[User]:
        return [User(*row) for row in self._db.execute("SELECT id, name, tags, notes FROM users ORDER BY name")]

    def annotate(self, user_id: int, tags: str, notes: str) -> None:
        self._db.execute("UPDATE users SET tags = ?, notes = ? WHERE id = ?", [tags, notes, user_id])

    # Files

    def evidence_places(self) -> list[Path]:
        """Every place that import read: what it was given, and where links led from there."""
        rows = self._db.execute("SELECT path FROM roots UNION SELECT path FROM linked_places")
        return [Path(os.fsdecode(path)) for (path,) in rows]

    def has_unrecorded_links(self) -> bool:
        """Format 1, whose log has no states, followed every link and recorded none."""
        return bool(self._db.execute("SELECT 1 FROM audit WHERE state IS NULL").fetchone())

    def add_linked_places(self, places: Iterable[Path]) -> None:
        rows = ([os.fsencode(place)] for place in places)
        self._db.conn.executemany("INSERT OR IGNORE INTO linked_places (path) VALUES (?)", rows)

    def root_id(self, root: Path) -> int:
        known = self._db.execute("SELECT id FROM roots WHERE path = ?", [os.fsencode(root)]).fetchone()
        if known:
            return int(known[0])
        return self._db.execute("INSERT INTO roots (path) VALUES (?)", [os.fsencode(root)]).lastrowid or 0

    def add_file(
        self,
        user_id: int | None,
        file: PlannedFile,
        size: int,
        sha256: str | None,
        header: Header,
        import_id: int,
        contents: Contents = Contents.PLAIN,
    ) -> None:
        row = {
            "root_id": self.root_id(file.place.root),
            "user_id": user_id,
            "import_id": import_id,
            "location": os.fsencode(file.place.location),
            "member": file.place.member,
            "path": file.path,
            "size": size,
            "sha256": sha256,
            "contents": contents.value,
            **vars(header),
            **file.message.heading,
        }
        query = f"INSERT INTO files ({', '.join(row)}) VALUES ({', '.join('?' * len(row))})"
        self.messages.keep(self._db.execute(query, [*row.values()]).lastrowid or 0, file.message)

    def is_skipped(self, file_id: int) -> bool:
        return self._db.execute("SELECT skip_reason FROM files WHERE id = ?", [file_id]).fetchone()[0] is not None

    def contents(self, file_id: int) -> Contents:
        return Contents(self._db.execute("SELECT contents FROM files WHERE id = ?", [file_id]).fetchone()[0])

    def skipped_plain_files(self) -> Iterator[EvidenceFile]:
        """Those that belong to somebody, and were read but not taken for a container or an image to analyse."""
        return self._files("skip_reason NOTNULL AND contents = '' AND sha256 NOTNULL AND user_id NOTNULL")

    def describe_again(self, file_id: int, header: Header, contents: Contents) -> None:
        row = {**vars(header), "contents": contents.value}
        self._db.execute(f"UPDATE files SET {' = ?, '.join(row)} = ? WHERE id = ?", [*row.values(), file_id])

    def move_file(self, file_id: int, place: Place) -> None:
        self._db.execute(
            "UPDATE files SET root_id = ?, location = ?, member = ?, problem = NULL WHERE id = ?",
            [self.root_id(place.root), os.fsencode(place.location), place.member, file_id],
        )

    def _files(self, where: str, *parameters: object) -> Iterator[EvidenceFile]:
        """A page at a time, so that no read stays open while the caller works."""
        keys = self.holdings.keys()
        last, as_path = 0, cache(lambda root: Path(os.fsdecode(root)))
        query = f"""SELECT id, user_id, (SELECT CAST(path AS BLOB) FROM roots WHERE id = root_id),
                    CAST(location AS BLOB), CAST(member AS TEXT), excluded,
                    sender, sender_id, sent, chat, path, size, sha256, format, width, height, camera, trailer,
                    {_WHY_NOT}, score FROM files WHERE {where} AND id > ? ORDER BY id LIMIT {_PAGE}"""
        while rows := self._db.execute(query, [*parameters, last]).fetchall():
            for last, user_id, root, location, member, excluded, *rest in rows:
                place = Place(as_path(root or b""), os.fsdecode(location), member, keys)
                yield EvidenceFile(last, user_id, place, *rest[4:], Message(*rest[:4]), excluded)  # type: ignore[call-arg]

    def files(self, user_id: int | None = None) -> Iterator[EvidenceFile]:
        return self._files("1") if user_id is None else self._files("user_id = ?", user_id)

    def files_with(self, ids: Iterable[int]) -> Iterator[EvidenceFile]:
        return self._files("id IN (SELECT value FROM json_each(?))", json.dumps(list(ids)))

    def images(self, user_id: int) -> list[tuple[int, str, str, str]]:
        """Of each image that counts in a user's verdict: its id, path, hash, and why it may have no measurement."""
        query = f"""SELECT id, path, COALESCE(sha256, ''), COALESCE(skip_reason, problem, '{NOT_YET_ANALYSED}')
                    FROM files WHERE user_id = ? AND {IS_IMAGE} ORDER BY id"""
        return self._db.execute(query, [user_id]).fetchall()

    def image_counts(self) -> Counter[int]:
        """By user: how many `images` has."""
        return Counter(user for (user,) in self._db.execute(f"SELECT user_id FROM files WHERE {IS_IMAGE}"))

    def queued(self) -> Iterator[Queued]:
        """Every image that counts in a verdict and could be read."""
        query = f"""SELECT sha256, user_id, path, format, width * height, size, camera, arrangement, root_id,
                    CAST(location AS BLOB), CAST(member AS TEXT) FROM files
                    WHERE {IS_IMAGE} AND sha256 NOTNULL ORDER BY id"""
        for *facts, root, location, member in self._db.execute(query).fetchall():
            inside = Place(Path(str(root)), os.fsdecode(location), member).containers if member else ()
            yield Queued(*facts, inside)  # type: ignore[call-arg]

    def copies(self, sha256: str) -> list[EvidenceFile]:
        return list(self._files("sha256 = ?", sha256))

    def file_count(self) -> int:
        return int(self._db.execute("SELECT COUNT(*) FROM files").fetchone()[0])

    def opened_count(self) -> int:
        """Documents and messages that are listed, but that count by what they hold."""
        return int(self._db.execute(f"SELECT COUNT(*) FROM files WHERE {_WHY_NOT} = ?", [LISTED_APART]).fetchone()[0])

    def skipped(self) -> list[tuple[str, str]]:
        """The path and reason of every file that the verdicts do not rest on."""
        return self._db.execute(
            f"SELECT path, {_WHY_NOT} AS why FROM files WHERE why != ? ORDER BY path", [LISTED_APART]
        ).fetchall()

    def unanalysable(self) -> int:
        """How many files the statistics skip for a reason of their own. Once there are verdicts, a file that awaits
        analysis is counted as that alone."""
        apart = f"AND NOT {AWAITS}" if self.detail("outcome") else ""
        query = f"SELECT COUNT(*) FROM files WHERE {_WHY_NOT} NOT IN ('{NOT_YET_ANALYSED}', '{LISTED_APART}') {apart}"
        return int(self._db.execute(query).fetchone()[0])

    def trailers(self) -> list[tuple[str, str]]:
        return self._db.execute("SELECT path, trailer FROM files WHERE trailer != '' ORDER BY path").fetchall()

    def skip(self, sha256: str, reason: str) -> None:
        self._db.execute("UPDATE files SET skip_reason = ? WHERE sha256 = ?", [reason, sha256])

    def note_problem(self, sha256: str, problem: str) -> None:
        """Unlike a skip, a problem is tried again by the next analysis."""
        self._db.execute("UPDATE files SET problem = ? WHERE sha256 = ?", [problem, sha256])

    def sample_of_others(self, user_id: int, count: int) -> list[EvidenceFile]:
        """Scored files of other users. Hash order is as good as random, and nearly the same for every user."""
        query = "SELECT id FROM files WHERE score IS NOT NULL AND user_id != ? GROUP BY sha256 ORDER BY sha256 LIMIT ?"
        return list(self._files(f"id IN ({query})", user_id, count))
