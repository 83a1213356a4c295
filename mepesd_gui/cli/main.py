"""Where every process starts: the `mepesd` command, and its workers."""

import atexit
import gc
import io
import os
import signal
import sys

from mepesd_gui.execution.scratch import KEEPER_FLAG, keep_folder
from mepesd_gui.execution.worker import WORKER_FLAG, serve
from mepesd_gui.records.errors import Cancelled, MepesdError


def main(arguments: list[str] | None = None) -> int:
    arguments = sys.argv[1:] if arguments is None else arguments
    gc.set_threshold(50_000, 100)  # at the defaults, a fifth of the time for imports and for judging goes on it
    atexit.register(gc.freeze)  # or the exit searches all that numba and scipy have made for garbage, several times
    if arguments == [WORKER_FLAG]:
        return serve()
    if arguments == [KEEPER_FLAG]:
        return keep_folder()

    from mepesd_gui.cli.commands import run_command  # of no use to those two
    from mepesd_gui.cli.options import tell
    from mepesd_gui.execution.compiled_cache import ensure_cache_folder

    ensure_cache_folder()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", errors="backslashreplace", newline="")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        return run_command(arguments)
    except (KeyboardInterrupt, Cancelled):
        print(f"\n{Cancelled()}", file=sys.stderr)
        return 130
    except BrokenPipeError:  # such as `mepesd rank CASE | head`
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
    except (MepesdError, OSError) as error:
        tell(f"mepesd: {error}")
        return 1
