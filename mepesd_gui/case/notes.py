"""The examiner's tags, notes and exhibits in an open case."""

from sqlite_utils import Database

from mepesd_gui.records.notes import FileNote


class Notes:
    def __init__(self, db: Database) -> None:
        self._db = db

    def by_file(self) -> dict[int, FileNote]:
        """Only of the files that have any."""
        rows = self._db.execute("SELECT file_id, tags, note, exhibit FROM file_notes")
        return {file_id: FileNote(*fields) for file_id, *fields in rows}

    def of(self, file_id: int) -> FileNote:
        row = self._db.execute("SELECT tags, note, exhibit FROM file_notes WHERE file_id = ?", [file_id]).fetchone()
        return FileNote(*row or ())

    def next_exhibit(self) -> int:
        return int(self._db.execute("SELECT COALESCE(MAX(exhibit), 0) + 1 FROM file_notes").fetchone()[0])

    def store(self, file_id: int, note: FileNote) -> None:
        self._db.execute("DELETE FROM file_notes WHERE file_id = ?", [file_id])
        if note != FileNote():
            self._db.execute("INSERT INTO file_notes VALUES (?, ?, ?, ?)", [file_id, *vars(note).values()])
