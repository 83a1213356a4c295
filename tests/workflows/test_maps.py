import io

import numpy as np
import pytest
from PIL import Image, ImageOps

from mepesd_gui.case.file import open_case
from mepesd_gui.embedding.methods import probability_map
from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.heat_maps import COMPUTED, ESTIMATED, is_adaptive, why_no_map
from mepesd_gui.records.methods import ADAPTIVE, ADAPTIVE_JPEG, METHODS, Target
from mepesd_gui.workflows.inspect_image import inspect_image
from mepesd_gui.workflows.report_pictures import figures
from tests.support.importing import add
from tests.support.samples import encoded, photo, write


def imported(tmp_path, data):
    add(case := tmp_path / "case.mepesd", write(tmp_path / "e", {"u/a": data}))
    with open_case(case) as opened:
        return case, next(opened.files())


def busy_in_a_corner(size, busy=(64, 48)):
    """The rest is as smooth as sky."""
    picture = Image.linear_gradient("L").resize(size).point(lambda level: 100 + level // 16)
    picture.paste(photo(2, busy))
    return picture


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_jpegs_map_counts_the_changes_of_each_block_where_the_block_is_shown(tmp_path, orientation):
    (exif := Image.Exif())[0x0112] = orientation
    data = encoded(busy_in_a_corner((203, 117)), "JPEG", exif=exif)
    heat = inspect_image(*imported(tmp_path, data), (0, 0), [COMPUTED], ADAPTIVE_JPEG.target).maps[COMPUTED]
    changes = 2 * probability_map("j-uniward", decode(data), 0.4).reshape(15, 8, 26, 8).sum(axis=(1, 3))
    stored = Image.fromarray(changes.repeat(8, 0).repeat(8, 1)[:117, :203].astype(np.float32))
    stored.getexif()[0x0112] = orientation
    expected = np.asarray(ImageOps.exif_transpose(stored))
    assert expected.shape == ImageOps.exif_transpose(Image.open(io.BytesIO(data))).size[::-1]
    shown = [[heat.at(row, column) for column in range(expected.shape[1])] for row in range(len(expected))]
    np.testing.assert_allclose(shown, expected, atol=1e-4)


@pytest.mark.parametrize("payload", [0.1, 0.4])
def test_the_estimate_shares_the_scale_and_leaves_a_large_photos_sky_empty(tmp_path, payload):
    data = encoded(busy_in_a_corner((1100, 260), (256, 256)), "JPEG", quality=85)
    seen = inspect_image(*imported(tmp_path, data), (0, 0), [ESTIMATED], Target("j-uniward", payload))
    estimated, computed = seen.maps[ESTIMATED], seen.maps[COMPUTED]
    assert estimated.scale == computed.scale and estimated.place == computed.place == (0, 0, 1104, 264)
    assert estimated.values.sum() == pytest.approx(computed.values.sum(), rel=0.15)
    assert estimated.values[:, 64:].sum() < 0.02 * estimated.values.sum()
    correlation = np.corrcoef(estimated.values.ravel(), computed.values.ravel())[0, 1]
    assert correlation > 0.8 and f"{correlation:.2f}" in seen.agreement
    assert ("MRE" in seen.agreement) == (payload == 0.4)


def test_only_adaptive_methods_have_maps(tmp_path):
    blind = {name for name in METHODS if not is_adaptive(name)}
    assert blind == {"lsb-matching", "lsb-replacement", "lsb-top", "nsf5", "steghide", "outguess"}
    assert "Steghide" in why_no_map([], "steghide") and not why_no_map([], "j-uniward")
    assert not why_no_map([Finding("every-byte", "", Weight.UNEXPLAINED)], "")
    with pytest.raises(MepesdError, match="not an adaptive method"):
        inspect_image(*imported(tmp_path, encoded(photo())), (0, 0), [COMPUTED], Target("lsb-replacement", 0.1))


def test_the_report_colours_the_busy_places_unless_a_check_found_the_data(tmp_path):
    case, file = imported(tmp_path, encoded(busy_in_a_corner((200, 120), (96, 96))))
    _, (rgb, caption) = figures(case, file, (), ADAPTIVE)
    colour = np.ptp(rgb[:120], axis=2)
    assert colour[:96, :96].mean() > 5 * colour[:, 120:].mean() and "clean photo gives the same map" in caption
    assert len(figures(case, file, [Finding("steghide-seeds", "a header")], ADAPTIVE)) == 1
