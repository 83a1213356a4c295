"""Write measured rates into the docs and the report's resource. Independent trials get exact binomial intervals."""

import json
import re
from pathlib import Path
from typing import NamedTuple

from scipy.stats import binomtest

ROOT = Path(__file__).resolve().parents[2]
_REPORTED = {
    "Result": "",
    "A lead": " made a lead",
    "Leads": " who were leads",
    "Nothing found": " given “nothing found”",
}


class Rate(NamedTuple):
    hits: int
    trials: int
    independent: bool = True  # files of one origin, and cases that share people, give no interval

    @classmethod
    def of(cls, outcomes):
        outcomes = [bool(each) for each in outcomes]
        return cls(sum(outcomes), len(outcomes))

    def __str__(self):
        if not self.trials:
            return "–"
        if not self.independent:
            return f"{self.hits:,} of {self.trials:,}"
        low, high = binomtest(self.hits, self.trials).proportion_ci(method="exact")
        places = int(high < 0.1)
        return f"{self.hits:,} of {self.trials:,} ({100 * low:.{places}f}–{100 * high:.{places}f}%)"


def write_table(name, lines):
    """It takes the place of whatever follows its marker, up to the next empty line."""
    page, marker = ROOT / "docs/error-rates.md", f"<!-- {name} -->\n"
    table = "".join(f"| {' | '.join(cells)} |\n" for cells in [lines[0], ["---"] * len(lines[0]), *lines[1:]])
    page.write_text(re.sub(f"{marker}(.+\n)*", marker + table, page.read_text("utf-8")), "utf-8")


def publish(name, study):
    """Write one study's headings and rows. The report prints its `reported` cells, or the rows with a kind."""
    resource = ROOT / "resources/measured.json"
    measured = json.loads(resource.read_text("utf-8"))
    reported = [each for each in measured["rates"] if each["study"] != name]
    write_table(name, [study["headings"], *([what, *map(str, rates)] for _, what, *rates in study["rows"])])
    cells = [
        (kind, what + _REPORTED[heading], rate)
        for kind, what, *rates in study["rows"]
        for heading, rate in zip(study["headings"][1:], rates, strict=True)
        if kind and heading in _REPORTED
    ]
    for kind, what, rate in study.get("reported", cells):
        reported.append({"study": name, "kind": kind, "what": what, "result": str(rate)})
    measured["rates"] = sorted(reported, key=lambda each: each["study"])
    resource.write_text(json.dumps(measured, indent=2, ensure_ascii=False) + "\n", "utf-8")
