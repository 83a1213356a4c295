"""A temporary folder that is deleted even if the program is killed: a second process owns it."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from mepesd_gui.execution.pool import start_child
from mepesd_gui.records.errors import MepesdError

KEEPER_FLAG = "--scratch-keeper"


def keep_folder() -> int:
    """Make the folder, print its name, and delete it when the parent's end of standard input closes."""
    with tempfile.TemporaryDirectory(prefix="mepesd-", ignore_cleanup_errors=True) as folder:
        sys.stdout.buffer.write(os.fsencode(folder).hex().encode() + b"\n")
        sys.stdout.buffer.flush()
        sys.stdin.buffer.read()
    return 0


@contextmanager
def scratch_folder() -> Iterator[Path]:
    with start_child(KEEPER_FLAG) as keeper:
        assert keeper.stdout
        if not (name := bytes.fromhex(keeper.stdout.readline().decode())):
            raise MepesdError("Cannot make a temporary folder. Set TMPDIR to a folder that can be written.")
        yield Path(os.fsdecode(name))
