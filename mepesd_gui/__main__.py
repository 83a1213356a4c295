"""`python -m mepesd_gui`, which is also how workers start."""

import sys

from mepesd_gui.cli.main import main

sys.exit(main())
