"""A suspicious finding makes its file suspected in a case of any size, and never confirms it."""

from collections import Counter

import pytest

from mepesd_gui.records.analysis import DEFAULT_FALSE_ALARM
from mepesd_gui.records.findings import CheckResults, Finding, Weight
from mepesd_gui.scoring.budget import CONFIRMING_CHANCE, Budget
from mepesd_gui.scoring.statuses import TraceScale


@pytest.mark.parametrize("files", [1, 100_000])
def test_it_passes_the_threshold_and_stops_short_of_confirming(files):
    traces = TraceScale(Counter(container=files), Budget(files, DEFAULT_FALSE_ALARM, 1.0, 1.0))
    checks = CheckResults((Finding("container", "noise", Weight.SUSPICIOUS),))
    assert traces.case_chance(checks) >= CONFIRMING_CHANCE
    assert traces.weak_score(checks) >= traces.budget.threshold
