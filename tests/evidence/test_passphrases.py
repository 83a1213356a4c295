import pytest

from mepesd_gui.evidence.passphrases import MAX_LIST_BYTES, MAX_PASSPHRASES, read_passphrases
from mepesd_gui.records.errors import MepesdError

WORDS = ("sunshine1", "# no comment", 'a, "b"', "пароль", "café", "form\x0cfeed")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r", "\n \n"])
def test_a_list_reads_the_same_however_it_was_saved(tmp_path, encoding, line_end):
    (tmp_path / "list").write_bytes(line_end.join((*WORDS, WORDS[0])).encode(encoding))
    assert read_passphrases(tmp_path / "list") == WORDS


def test_outer_spaces_and_split_accents_are_tried_both_ways(tmp_path):
    (tmp_path / "list").write_bytes("key \ncafe\u0301\n".encode())
    assert read_passphrases(tmp_path / "list") == ("key ", "key", "cafe\u0301", "café")


@pytest.mark.parametrize(
    "cause, content",
    [
        ("Line 2 .* not UTF-8", lambda: "one\ncafé\n".encode("cp1252")),
        ("not plain text", lambda: b"PK\x03\x04\x14\0\0\0"),
        ("is empty", lambda: b"\r\n\r\n"),
        ("the limit is 100,000", lambda: "\n".join(map(str, range(MAX_PASSPHRASES + 1))).encode()),
        ("limit of 16 MiB", lambda: b"a" * (MAX_LIST_BYTES + 1)),
        ("Cannot read", None),
    ],
)
def test_a_bad_list_is_refused_with_the_cause(tmp_path, cause, content):
    if content:
        (tmp_path / "list").write_bytes(content())
    with pytest.raises(MepesdError, match=cause):
        read_passphrases(tmp_path / "list")
