"""The command line, as a user runs it."""

import csv
import io
import json
import re
import subprocess
import sys
from itertools import product

import pypdf
import pytest
from PIL import Image

from mepesd_gui.case.file import open_case
from mepesd_gui.cli.commands import build_parser
from mepesd_gui.records.methods import ADAPTIVE, ADAPTIVE_JPEG
from mepesd_gui.workflows.demo import LEADS, PLANTED
from mepesd_gui.workflows.files import case_files
from mepesd_gui.workflows.report_pictures import figures
from tests.support import REPOSITORY
from tests.support.samples import AWKWARD_NAMES, bows2_users, encoded, fingerprint, hidden, jpeg_users, photo, write


@pytest.fixture
def ranked(mepesd, tmp_path):
    def run(root, *options, name="case"):
        case = tmp_path / f"{name}.mepesd"
        assert mepesd("import", case, root).stdout == mepesd("analyse", case, *options).stdout == ""
        result = json.loads(mepesd("rank", case, "--json").stdout)
        assert result["files"]["found"] == result["files"]["analysed"] + len(result["files"]["skipped"])
        return {user["name"]: user for user in result["users"]}, result["files"]

    return run


def leads(users):
    return [name for name, user in users.items() if user["verdict"] == "lead"]


def pdf_text(path):
    return "\n".join(page.extract_text() for page in pypdf.PdfReader(path).pages)


def test_help_loads_neither_torch_nor_qt():
    imports = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "mepesd_gui", "--help"], capture_output=True, text=True, check=True
    ).stderr
    assert "argparse" in imports and not re.search("torch|PySide6|numpy", imports)


def test_every_command_and_option_is_documented():
    page = (REPOSITORY / "docs/commands.md").read_text("utf-8")
    for name, command in build_parser()._subparsers._group_actions[0].choices.items():
        for word in {f"mepesd {name}", *(option for action in command._actions for option in action.option_strings)} - {
            "-h",
            "--help",
        }:
            assert word in page


@pytest.mark.parametrize("command", [["rank"], ["analyse"], ["verify"], []])
def test_a_mistyped_case_is_an_error_and_creates_nothing(mepesd, tmp_path, command):
    assert "no case file" in mepesd(*command, tmp_path / "typo.mepesd", status=1).stderr
    assert not list(tmp_path.iterdir())


def test_the_demo_finds_its_planted_user(mepesd, practice):
    result = json.loads(mepesd("rank", practice, "--json").stdout)
    leads = [user["name"] for user in result["users"] if user["verdict"] == "lead"]
    assert result["practice"] and set(leads) == LEADS and leads[-1] == result["users"][2]["name"] == PLANTED
    others = {user["name"]: user["verdict"] for user in result["users"][3:]}
    assert others.pop("user-8") == "inconclusive" and list(others.values()) == ["nothing-found"] * 4
    assert sum(row.file.format == "PNG" for row in case_files(practice)) >= 20  # as the re-embedding experiment needs
    [link] = json.loads(mepesd("links", practice, "--json").stdout)["links"]
    assert (link["kind"], link["users"]) == ("payload", ["user-2", "user-7"])


def test_a_mixed_case(ranked, tmp_path):
    contents = {
        "none/a.txt": b"text",
        "none/cut.jpg": encoded(photo(), "JPEG")[:900],
        "none/cut.png": encoded(photo())[:900],
    }
    for number in range(12):
        image = photo(number, (128, 128), "RGB")
        contents |= {f"{kind}/{number}": encoded(image, kind) for kind in ("PNG", "BMP", "TIFF")}
        contents[f"top/{number}.png"] = encoded(hidden(photo(number + 20, (200, 200), "RGB"), "lsb-top", 0.1, number))
        contents[f"blank/{number}.png"] = encoded(Image.new("RGB", (200, 200), (number, 9, 200)))
    root = write(tmp_path / "e", contents | {"PNG/copy": contents["BMP/0"]})
    before = fingerprint(root)
    users, files = ranked(root)
    assert users["PNG"]["score"] == users["BMP"]["score"] == users["TIFF"]["score"] and users["PNG"]["images"] == 12
    assert leads(users) == ["top"] and users["top"]["family"] == "lsb-replacement"
    assert users["blank"]["verdict"] == "inconclusive" and users["none"]["rank"] is users["none"]["score"] is None
    assert {each["path"]: each["reason"] for each in files["skipped"]} == {
        "none/a.txt": "not an image",
        "none/cut.jpg": "truncated JPEG",
        "none/cut.png": "truncated PNG",
    }
    assert fingerprint(root) == before


def test_large_images_are_sampled_alike_whatever_their_owners_rank(ranked, tmp_path):
    large = {
        f"{name}/0.jpg": encoded(photo(number, (280, 280), "RGB").resize((1280, 1024)), "JPEG")
        for number, name in enumerate("abcde")
    }
    users, _ = ranked(write(tmp_path / "e", large))
    assert sorted(user["examined"] for user in users.values()) == [0.2] * 5


@pytest.mark.skipif(sys.platform == "win32", reason="Windows allows no such file names")
def test_names_stay_text(ranked, mepesd, tmp_path):
    users, _ = ranked(write(jpeg_users(tmp_path / "e", AWKWARD_NAMES, 1), {"<b>x/*_#panic() \U00013000.txt": b"x"}))
    case = tmp_path / "case.mepesd"
    assert set(users) == set(AWKWARD_NAMES)
    assert {row["name"] for row in csv.DictReader(io.StringIO(mepesd("rank", case, "--csv").stdout))} == {
        *AWKWARD_NAMES[1:],
        "'=1+1",
    }
    mepesd("report", case, tmp_path / "r.pdf")
    text = pdf_text(tmp_path / "r.pdf")
    assert all(name in text for name in [*AWKWARD_NAMES[:4], "*_#panic()", "Of 8 files, 7 were analysed"])
    assert "王小明" in text or "<U+738B>" in text


@pytest.mark.parametrize("images", [True, False])
def test_the_report(mepesd, practice, tmp_path, images):
    mepesd("report", practice, tmp_path / "r.pdf", *([] if images else ["--no-images"]))
    pages, text = pypdf.PdfReader(tmp_path / "r.pdf").pages, pdf_text(tmp_path / "r.pdf")
    assert all(
        words in text
        for words in (
            f"Lead: {PLANTED}",
            f"Page 1 of {len(pages)}",
            "PRACTICE CASE",
            "All 224 files match",
        )
    )
    assert "detector-grey" in json.loads((tmp_path / "r-audit-log.json").read_text())["analysis"]["models"]
    assert (b"/DCTDecode" in (tmp_path / "r.pdf").read_bytes()) == images


def test_a_leads_picture_gets_a_map_only_from_a_method_for_its_kind(practice):
    with open_case(practice) as case:
        by_kind = {file.format: file for file in case.files()}
    for kind, family in product(("PNG", "JPEG"), (ADAPTIVE, ADAPTIVE_JPEG)):
        assert len(figures(practice, by_kind[kind], (), family)) == 1 + ((kind == "JPEG") == (family == ADAPTIVE_JPEG))


def test_second_opinions_reorder_but_never_change_verdicts(mepesd, practice):
    def rank(*options):
        return json.loads(mepesd("rank", practice, "--json", *options).stdout)["users"]

    default = rank()
    assert "not stored yet" in mepesd("rank", practice, "--detector", "extractor", status=1).stderr
    mepesd("analyse", practice, "--detector", "extractor")
    mepesd("analyse", practice, "--detector", "residuals")
    for options in (
        ["--detector", "extractor", "--ranking", "vote-threshold"],
        ["--detector", "residuals"],
        ["--ranking", "mmd-lof"],
    ):
        other = rank(*options)
        assert {user["name"]: user["verdict"] for user in other} == {user["name"]: user["verdict"] for user in default}
        scores = [user["score"] for user in other]
        assert scores == sorted(scores, reverse=True) != [user["score"] for user in default]
    assert rank() == default


def test_evaluate_writes_tables_and_plots(mepesd, tmp_path):
    covers = write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(20)})
    table = mepesd(
        "evaluate",
        covers,
        "--out",
        tmp_path / "out",
        "--users",
        5,
        "--images",
        10,
        "--trials",
        10,
        "--rankings",
        "pooled",
        "mmd-clustering",
    ).stdout
    assert all(
        condition in table
        for condition in ("s-uniward 0.05", "mg 0.1", "five methods", "in 30%", "0 guilty", "mmd-clustering")
    )
    assert {"results.md", "results.csv", "payloads.svg", "partial.svg", "many.svg"} <= {
        path.name for path in (tmp_path / "out").iterdir()
    }


@pytest.mark.parametrize("part", ["estimator", "jpeg-extractor", "pixel-model", "jpeg-boundary-model"])
def test_a_network_trains_from_the_command_line(mepesd, tmp_path, part):
    covers = write(tmp_path / "covers", {f"{number}.png": encoded(photo(number)) for number in range(20)})
    arguments = ("train", covers, "--part", part, "--steps", 2, "--out", tmp_path / "out")
    assert "On held-back images" in mepesd(*arguments).stdout
    assert sorted(path.name for path in (tmp_path / "out").iterdir()) == [
        f"{part}.json",
        f"{part}.md",
        f"{part}.safetensors",
    ]
    assert "never overwritten" in mepesd(*arguments, status=1).stderr


@pytest.mark.real_data
def test_the_one_guilty_user_of_bows2_is_first(ranked, data, tmp_path):
    users, _ = ranked(bows2_users(data, tmp_path / "e"))
    assert users["user-3"]["rank"] == 1 and leads(users) == ["user-3"]


@pytest.mark.real_data
def test_every_format_is_analysed_or_explained(ranked, data):
    users, files = ranked(data / "formats")
    assert all(each["reason"].startswith(("no detector for", "too small")) for each in files["skipped"])
    assert files["analysed"] >= 35 and not leads(users)
