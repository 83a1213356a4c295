"""The format of a case file. To change it, add a step and raise the version."""

from sqlite_utils import Migrations

from mepesd_gui.case.migrations.format_1 import version_1
from mepesd_gui.case.migrations.format_2_custody import version_2_custody
from mepesd_gui.case.migrations.format_2_notes import version_2_notes
from mepesd_gui.case.migrations.format_2_results import version_2_results
from mepesd_gui.case.migrations.format_3_comparisons import version_3_comparisons
from mepesd_gui.case.migrations.format_3_containers import version_3_containers
from mepesd_gui.case.migrations.format_3_messages import version_3_messages
from mepesd_gui.case.migrations.format_4 import version_4

FORMAT_VERSION = 4

migrations = Migrations("mepesd")
for step in (
    version_1,
    version_2_results,
    version_2_notes,
    version_2_custody,
    version_3_containers,
    version_3_messages,
    version_3_comparisons,
    version_4,
):
    migrations()(step)
