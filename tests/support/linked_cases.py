"""Analyses that run in the test's own process, and cases whose findings are written in by hand."""

import hashlib
import threading
from contextlib import nullcontext
from types import SimpleNamespace

from mepesd_gui.case.file import create_case, open_case
from mepesd_gui.records.evidence import Header, Message, Place
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.importing import PlannedFile
from mepesd_gui.records.results import CONFIRMED
from mepesd_gui.workflows import analyse


def in_this_process(monkeypatch, notice=lambda *call: None):
    """Returns a list of each function that a worker would run, with its arguments. `notice` gets each as it comes."""
    calls, one_at_a_time = [], threading.Lock()

    def call(function, *arguments):
        with one_at_a_time:
            calls.append((function, *arguments))
            notice(function, *arguments)
            return function(*arguments)

    monkeypatch.setattr(
        analyse, "WorkerPool", lambda *_: nullcontext(SimpleNamespace(size=1, call=call, rest=lambda: None))
    )
    return calls


def hiding(payload, check="stegano", **more):
    return Finding(check, "a message", payload=payload, payload_kind="txt", **more)


def made_up_case(path, files, findings):
    """`files` has each one's holder, name and time of sending. Files of one name are copies of each other.

    `findings` has a list for each name that is confirmed.
    """
    create_case(path)
    with open_case(path, write=True) as case, case.transaction():
        db, number, users = case._db, case.holdings.start_import("evidence"), {}
        digests = {name: hashlib.sha256(name.encode()).hexdigest() for _, name, _ in files}
        for row, (user, name, sent) in enumerate(files, 1):
            users[user] = users.get(user) or db.execute("INSERT INTO users (name) VALUES (?)", [user]).lastrowid
            place, message = Place(path.parent / "evidence", f"{user}/{name}"), Message(user, "", sent, "Group")
            planned = PlannedFile(place, place.location, None, message)
            case.add_file(users[user], planned, 1, digests[name], Header("PNG"), number)
            status = CONFIRMED if name in findings else "nothing-found"
            db.execute("INSERT INTO file_results VALUES (?, ?, '{}', '', '', 0)", [row, status])
        db.execute("UPDATE files SET scored = 1")
        for name, found in findings.items():
            for each in found:
                case.checks.add_finding(digests[name], each)
    return path
