"""The pictures of a file, in an exhibit or beside a lead, and a lead's histograms."""

import base64
import io
from dataclasses import dataclass

from PIL import Image

from mepesd_gui.records.arrays import Array
from mepesd_gui.records.results import UserDetail
from mepesd_gui.records.votes import Votes
from mepesd_gui.report.charts import bar_chart
from mepesd_gui.report.histograms import score_histogram, vote_histogram
from mepesd_gui.report.materials import DrawnFile
from mepesd_gui.report.parts import Figure, Svg


@dataclass(frozen=True)
class Pictures:
    path: str
    figures: list[Figure]
    problem: str


def _as_svg(rgb: Array) -> Svg:
    """Wrapped in SVG, a picture travels inside the data and never touches the disk."""
    image, buffer = Image.fromarray(rgb), io.BytesIO()
    image.save(buffer, "JPEG", quality=88)
    size = f'width="{image.width}" height="{image.height}"'
    return Svg(
        f'<svg xmlns="http://www.w3.org/2000/svg" {size}><image {size} '
        f'href="data:image/jpeg;base64,{base64.b64encode(buffer.getvalue()).decode()}"/></svg>'
    )


def describe(drawn: DrawnFile) -> Pictures:
    figures = [Figure(_as_svg(rgb), caption) for rgb, caption in drawn.drawings]
    return Pictures(drawn.row.file.path, figures, drawn.problem and f"No picture is shown: {drawn.problem}.")


def histograms(detail: UserDetail, votes: Votes | None) -> list[Figure]:
    """The reason for drawing no votes goes under the scores."""
    made = [score_histogram(detail), *([vote_histogram(votes)] if votes else [])]
    reasons = [each.caption for each in made if not each.series]
    return [Figure(bar_chart(each), " ".join([each.caption, *reasons])) for each in made if each.series]
