"""Filtering and sorting a case's files inside SQLite."""

import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.records.file_query import FileQuery, Order, Subset
from mepesd_gui.workflows import notes
from mepesd_gui.workflows.files import case_files, files_with, query_files
from tests.support.importing import add, images
from tests.support.samples import write

PATHS = ("a/Иван.jpg", "a/x*y.jpg", "a/x[1]?.jpg", "b/x^-]y.jpg", "b/100%_.jpg", "b/it's.jpg", "b/cafe\u0301.jpg")


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    folder = tmp_path_factory.mktemp("query")
    add(folder / "case.mepesd", write(folder / "e", images(*PATHS)))
    return folder / "case.mepesd"


def chosen(case, **query):
    return files_with(case, query_files(case, FileQuery(**query), 0).ids)


@given(st.sampled_from(PATHS), st.integers(0, 8), st.integers(1, 5), st.sampled_from([str.upper, str.lower]))
def test_any_piece_of_a_path_finds_it_in_any_letter_case(case, path, start, length, recased):
    path = unicodedata.normalize("NFC", path)
    found = chosen(case, text=recased(path[start : start + length]))
    assert path in [unicodedata.normalize("NFC", row.file.path) for row in found]


@pytest.mark.parametrize("text", ["*", "?", "[", "^", "%", "_", "'", "ИВАН", "CAF\u00c9"])
def test_no_character_is_a_wildcard(case, text):
    assert len(chosen(case, text=text)) == 1


def test_the_order_and_the_subsets_agree_with_the_command_line(practice):
    rows = case_files(practice)
    assert chosen(practice) == rows
    for status, count in query_files(practice, FileQuery(), 0).counts.items():
        wanted = [row for row in rows if row.standing == status]
        assert chosen(practice, subset=status) == wanted and len(wanted) == count
    assert chosen(practice, subset=Subset.FINDINGS) == [row for row in rows if row.findings]
    assert chosen(practice, text=rows[9].file.sha256[:12].upper()) == [rows[9]]
    by_family = chosen(practice, order=Order.SCORE, family="j-uniward", descending=True)
    scores = [row.result.scores.get("j-uniward", -99) for row in by_family]
    assert scores == sorted(scores, reverse=True) and scores[0] > scores[-1] == -99
    notes.mark_exhibits(practice, [rows[7].file, rows[3].file], True)
    exhibits = chosen(practice, subset=Subset.EXHIBITS, order=Order.EXHIBIT)
    assert [row.file for row in exhibits] == [rows[7].file, rows[3].file]
