"""The words for what was found in a file."""

from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.checks.registry import CHECKS
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.pairs import PAIR_CHECK
from mepesd_gui.records.words import listed
from mepesd_gui.report import findings

LOCKED = Finding("steghide-seeds", "a Steghide header, encrypted with rijndael-128 (cbc)", payload_bytes=2242)
OPENED = Finding("steghide", "a Steghide message", payload=bytes(2203), payload_kind="zip", passphrase="x")
COPY = Finding(PAIR_CHECK, "a changed copy of “a.jpg”: 9 values differ; that carries about 590 bytes", chance=1e-3)


def test_a_locked_message_says_what_is_needed():
    assert findings.headline(LOCKED) == "Steghide, 2.2 kB, encrypted. The passphrase is needed to read it."
    assert "passphrase" not in findings.headline(Finding("steghide-seeds", "a header, not encrypted", payload_bytes=9))


def test_one_message_is_told_once_and_with_one_size():
    assert findings.told_once([LOCKED, OPENED]) == [OPENED]
    first, second = findings.told_once([COPY, LOCKED])
    assert first == LOCKED and second.detail.endswith("9 values differ") and findings.told_once([COPY]) == [COPY]


def test_the_titles_are_those_of_checks_that_exist():
    assert {*findings.TOOLS, *findings.PLACES} <= {*CHECKS, PAIR_CHECK}
    assert findings.title(Finding("new-check", "", payload_bytes=5)) == "Data, 5 bytes"


@given(
    st.lists(
        st.builds(
            Finding,
            st.sampled_from(["steghide", "steghide-seeds", "container", "new-check"]),
            st.just("x"),
            st.sampled_from(Weight),
            payload_bytes=st.none() | st.integers(1, 9),
            payload_kind=st.sampled_from(["", "txt"]),
        )
    )
)
def test_nothing_that_was_recovered_is_left_out(found):
    told = findings.told_once(found)
    assert findings.told_once(told) == told and bool(told) == bool(found)
    assert sum(bool(each.payload_kind) for each in told) == sum(bool(each.payload_kind) for each in found)


def test_a_list_in_words():
    assert [listed("abc"[:count]) for count in range(4)] == ["", "a", "a and b", "a, b and c"]
