"""Files get statuses of their own, and a few carriers make a lead, through the commands."""

import csv
import io
import json
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from mepesd_gui.networks.weights import ModelSet, read_weights
from tests.support import FIXTURES, real_tools
from tests.support.samples import FORMAT_1_MODELS, encoded, jpeg_users, photo, write


def printed(mepesd, command, case, *options):
    return json.loads(mepesd(command, case, "--json", *options).stdout)


@pytest.mark.real_data
def test_real_tools_in_a_few_photos_are_found_and_named(mepesd, data, tmp_path):
    rng, paths, contents = np.random.default_rng(0), iter(sorted((data / "bows2/test").iterdir())), {}
    plan = {"few": ("steghide", 3, 20), "all": ("steghide", 3, 3), "outguess": ("outguess", 8, 8), "none": ("", 0, 12)}
    for user, (tool, carriers, photos) in plan.items():
        for number in range(photos):
            cover = encoded(
                Image.fromarray(np.hstack([Image.open(next(paths)) for _ in range(2)])).convert("RGB"), "JPEG"
            )
            contents[f"{user}/{number}.jpg"] = real_tools.hide(tool, cover, 0.5, rng) if number < carriers else cover
    case = tmp_path / "case.mepesd"
    mepesd("import", case, write(tmp_path / "e", contents))
    mepesd("analyse", case)
    users = {each["name"]: each for each in printed(mepesd, "rank", case)["users"]}
    leads = {name: each["family"] for name, each in users.items() if each["verdict"] == "lead"}
    assert leads["outguess"] == "outguess" and "none" not in leads
    mepesd("analyse", case, "--searches", 14)  # the statistics must send them to the 14 carriers among 43 files
    users = {each["name"]: each for each in printed(mepesd, "rank", case)["users"]}
    assert {name for name, each in users.items() if each["verdict"] == "lead"} == {"few", "all", "outguess"}
    assert sorted(users["few"]["named_files"]) == [f"few/{number}.jpg" for number in range(3)]
    files = printed(mepesd, "files", case)["files"]
    accused = [each["path"].removesuffix(".jpg").split("/") for each in files if each["status"] != "nothing-found"]
    assert len(accused) >= 6 and all(int(number) < plan[user][1] for user, number in accused)
    assert {each["status"] for each in files[:6]} == {"confirmed"}
    assert (users["none"]["checks"], users["none"]["carriers"], users["none"]["unsearched"]) == ("clean", 0, 12)


def test_every_file_has_a_status_and_a_reason_if_it_was_not_examined(mepesd, tmp_path):
    jpeg, case = encoded(photo(0, (128, 128), "RGB"), "JPEG"), tmp_path / "case.mepesd"
    archive = shutil.make_archive(tmp_path / "secret", "zip", write(tmp_path / "secret", {"a.txt": b"a secret"}))
    contents = {
        "=a/plain.jpg": jpeg,
        "=a/blank.jpg": encoded(Image.new("L", (99, 99)), "JPEG"),
        "=a/note.txt": b"words",
        "b/cut.jpg": jpeg[:-900],
        "c/carrier.webp": encoded(photo(), "WEBP") + Path(archive).read_bytes(),
        "d/plain.webp": encoded(photo(1), "WEBP"),
    }
    mepesd("import", case, write(tmp_path / "e", contents))
    assert {each["status"] for each in printed(mepesd, "files", case)["files"]} == {"not-examined"}
    mepesd("analyse", case)
    files = {each["path"]: each for each in printed(mepesd, "files", case)["files"]}
    assert [(path, each["status"], bool(each["reason"])) for path, each in files.items()] == [
        ("c/carrier.webp", "confirmed", True),
        ("=a/plain.jpg", "nothing-found", False),
        ("=a/blank.jpg", "nothing-found", True),
        ("d/plain.webp", "not-examined", True),  # the checks read it
        ("=a/note.txt", "not-examined", True),
        ("b/cut.jpg", "not-examined", True),
    ]
    assert set(files["=a/plain.jpg"]["scores"]) == {"j-uniward", "nsf5", "steghide", "outguess"}
    assert [path for path, each in files.items() if each["score"] is not None] == ["=a/plain.jpg"]
    users = printed(mepesd, "rank", case)["users"]
    assert [(each["name"], each["rank"], each["verdict"], each["checks"], each["carriers"]) for each in users] == [
        ("c", 1, "lead", "found", 1),
        ("=a", 2, "inconclusive", "clean", 0),
        ("b", None, "inconclusive", "incomplete", 0),
        ("d", None, "inconclusive", "clean", 0),
    ]
    rows = list(csv.DictReader(io.StringIO(mepesd("files", case, "--csv").stdout)))
    assert [row["path"].lstrip("'") for row in rows] == list(files) and rows[1]["user"] == "'=a"


def test_a_case_and_a_model_of_format_1_work_and_a_new_analysis_adds_statuses(mepesd, tmp_path):
    case, models = tmp_path / "old.mepesd", FORMAT_1_MODELS
    with closing(sqlite3.connect(case)) as connection:
        connection.executescript((FIXTURES / "format-1.sql").read_text("utf-8"))
    before = printed(mepesd, "files", case)["files"]
    assert [round(each["score"], 2) for each in before[:3]] == [2.14, 0.56, -0.53]
    assert "analyse again" in before[0]["reason"]
    assert printed(mepesd, "rank", case, "--ranking", "mmd-lof")["users"][0]["score"] is not None
    assert "blocks" not in read_weights(ModelSet(models).path("detector-jpeg")).settings
    mepesd("relink", case, write(jpeg_users(tmp_path / "e", ["ana"], 3), {"bo/x.txt": b"x"}))
    mepesd("analyse", case, "--models", models)
    assert [each["status"] for each in printed(mepesd, "files", case)["files"]] == ["nothing-found"] * 3 + [
        "not-examined"
    ]
    assert printed(mepesd, "rank", case)["users"][0]["notes"] == "A note"
    mepesd("verify", case)


@pytest.mark.real_data
def test_edited_files_that_look_like_hiding_accuse_nobody(mepesd, data, tmp_path):
    evidence, case = tmp_path / "e", tmp_path / "case.mepesd"
    for path in (data / "innocents").rglob("*.*"):
        write(evidence, {f"{path.parent.name}/{path.name}": path.read_bytes()})
    for folder in sorted((data / "senders").iterdir())[:8]:
        write(evidence, {f"{folder.name}/{path.name}": path.read_bytes() for path in sorted(folder.iterdir())[:10]})
    mepesd("import", case, evidence)
    mepesd("analyse", case)
    assert {each["status"] for each in printed(mepesd, "files", case)["files"]} == {"nothing-found"}
    assert "lead" not in {each["verdict"] for each in printed(mepesd, "rank", case)["users"]}
