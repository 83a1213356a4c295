"""Who really hides data in the practice case, and the tour that shows a newcomer around it."""

from typing import NamedTuple

from mepesd_gui.records.analysis import AnalysisSettings

PRACTICE_SETTINGS = AnalysisSettings(put_off_searches=True)
PLANTED = "user-4"  # spreads noise over every image, which only statistics can see
STEGANO_USER, JSTEG_USER = "user-2", "user-7"  # leave exact traces in one image or two
LEADS = frozenset({PLANTED, STEGANO_USER, JSTEG_USER})
ANSWERS = (
    f"Three of the eight people really hid data: {STEGANO_USER} put a message in one photo with Stegano; {JSTEG_USER} "
    f"put the same one in a photo with jsteg, and appended a ZIP archive to another; and {PLANTED} spread random data "
    "over every photo with J-UNIWARD and S-UNIWARD."
)


class Step(NamedTuple):
    tab: str
    person: str  # who is selected for it, if anybody
    text: str


TOUR = (
    Step("Ranking", "", f"{ANSWERS} The analysis was not told. Click Next step to see what it found."),
    Step(
        "Files",
        STEGANO_USER,
        f"In the Files tab, the first file of {STEGANO_USER} is confirmed, and its hidden message is shown below the "
        f"list. Click {JSTEG_USER} to see their files.",
    ),
    Step(
        "Image",
        STEGANO_USER,
        "Double-clicking a file opens the Image tab. The magenta pixels along the top hold the message. "
        "Scroll over them to zoom in.",
    ),
    Step(
        "Links",
        STEGANO_USER,
        f"The Links tab shows that {STEGANO_USER} and {JSTEG_USER} hold the same message, although different tools hid "
        "it in different photos. Click the link to list those files.",
    ),
    Step(
        "Person",
        PLANTED,
        f"There is no message to recover from {PLANTED}, but the statistics notice their photos together. In the "
        "Person tab, their votes (orange) lie well to the right of the others'. Click user-1, who is innocent.",
    ),
    Step(
        "Image",
        PLANTED,
        "The Image tab's map shows that a careful method hides data in busy places. Under Show, choose “Where data "
        "really went” to check that. Click Compare maps to see a network's estimate beside it.",
    ),
    Step(
        "Ranking",
        "",
        "Click Report to write the PDF. To examine your own evidence, choose File, then New case. "
        "F1 opens the whole guide.",
    ),
)
