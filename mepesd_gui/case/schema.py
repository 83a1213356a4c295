"""The format of a case file. To change it, add a step and raise the version."""

from sqlite_utils import Migrations

from mepesd_gui.case.migrations.format_1 import version_1
from mepesd_gui.case.migrations.format_2_custody import version_2_custody
from mepesd_gui.case.migrations.format_2_notes import version_2_notes
from mepesd_gui.case.migrations.format_2_results import version_2_results

FORMAT_VERSION = 2

migrations = Migrations("mepesd")
for step in (version_1, version_2_results, version_2_notes, version_2_custody):
    migrations()(step)
