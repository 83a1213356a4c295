"""The one list of exact checks. Where two recover one payload, the earlier names it."""

from mepesd_gui.checks.container import CONTAINER_CHECKS
from mepesd_gui.checks.jpeg import JPEG_CHECKS
from mepesd_gui.checks.pixels import PIXEL_CHECKS

CHECKS = {each.name: each for each in (*JPEG_CHECKS, *PIXEL_CHECKS, *CONTAINER_CHECKS)}
