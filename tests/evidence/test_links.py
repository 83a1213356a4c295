"""A link that leads out of the evidence must never pin the examiner's own files on a suspect."""

import pytest

from mepesd_gui.case.file import open_case
from mepesd_gui.evidence.folders import LEADS_OUTSIDE
from mepesd_gui.records.progress import Monitor
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.relink import relink
from tests.support.importing import WAITING, add, images, owners, reasons
from tests.support.samples import write


def linked(tmp_path, files, links):
    write(tmp_path, images("examiner/private.jpg", "store/b/1.jpg", *files))
    for link, target in links.items():
        (tmp_path / link).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / link).symlink_to(tmp_path / target)
    return tmp_path / "e"


def test_only_the_top_links_of_a_folder_of_people_are_followed(case, tmp_path):
    links = {"e/b": "store/b", "store/b/out": "examiner", "e/a/2.jpg": "examiner/private.jpg", "e/a/3.jpg": "e/a/1.jpg"}
    root = linked(tmp_path, ["e/a/1.jpg"], links)
    said = add(case, root)
    assert "were followed as people's own: b." in said and "not followed: 2." in said
    assert reasons(case) == dict.fromkeys(["a/1.jpg", "a/3.jpg", "b/1.jpg"], WAITING) | dict.fromkeys(
        ["a/2.jpg", "b/out"], LEADS_OUTSIDE
    )
    assert overview(case).unopened == 2
    add(case, root, follow_links=True)
    assert reasons(case) == dict.fromkeys(["a/1.jpg", "a/2.jpg", "a/3.jpg", "b/1.jpg", "b/out/private.jpg"], WAITING)


@pytest.mark.parametrize(
    ("files", "settings"),
    [
        (["e/DCIM/1.jpg", "e/Android/2.jpg"], {}),
        (["e/data/media/0/1.jpg", "e/system/2.jpg"], {}),
        (["e/sent/1.jpg"], {"as_user": "e"}),
    ],
)
def test_no_link_out_of_one_persons_phone_is_followed(case, tmp_path, files, settings):
    add(case, linked(tmp_path, files, {"e/mnt": "examiner"}), **settings)
    assert not any("private" in path for path in owners(case)) and LEADS_OUTSIDE in reasons(case).values()


def test_nor_is_one_beside_a_transcript(case, tmp_path):
    root = linked(tmp_path, [], {"e/IMG-1.jpg": "examiner/private.jpg"})
    write(root, {"chat.txt": b"01/12/2026, 10:00 - Ilka: IMG-1.jpg (file attached)\n"})
    add(case, root / "chat.txt")
    assert reasons(case)["e/IMG-1.jpg"] == LEADS_OUTSIDE


def test_only_a_link_that_is_followed_makes_evidence_of_its_end(tmp_path):
    root = linked(tmp_path, ["e/a/1.jpg"], {"e/a/out": "examiner", "e/b": "store/b"})
    add(case := tmp_path / "examiner/case.mepesd", root)
    (tmp_path / "store").rename(tmp_path / "shelf")
    (moved := root.rename(tmp_path / "moved")).joinpath("b").unlink()
    (moved / "b").symlink_to(tmp_path / "shelf/b")
    assert "Relinked 2 files" in relink(case, moved, Monitor())
    with open_case(case) as opened:
        assert set(opened.evidence_places()) == {root, moved, tmp_path / "store/b", tmp_path / "shelf/b"}
