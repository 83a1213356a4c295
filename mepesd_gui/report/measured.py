"""What was measured about the shipped models. The commands that made these figures are in the docs."""

import json
from functools import cache
from importlib.resources import files
from typing import Any


@cache
def measured() -> dict[str, Any]:
    return json.loads(files("mepesd_resources").joinpath("measured.json").read_text("utf-8"))
