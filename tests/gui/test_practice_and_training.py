import numpy as np
import pytest

from mepesd_gui.gui.tour import TourBar
from mepesd_gui.networks import model_library
from mepesd_gui.networks.weights import Weights, save_model
from mepesd_gui.records.practice import LEADS, STEGANO_USER, TOUR
from tests.support.samples import jpeg_users


def test_the_tour_names_the_hiders_and_goes_to_a_message_that_gets_no_map(analyst, practice):
    bar = analyst.window.findChild(TourBar) or TourBar(analyst.session)
    analyst.open(practice)
    assert all(name in bar.text.text() for name in LEADS) and not bar.back.isEnabled()
    assert {step.person for step in TOUR} <= {"", *LEADS} and {step.tab for step in TOUR} <= set(analyst.window.panels)
    analyst.click(bar.next)
    analyst.click(bar.next)
    image = analyst.window.panels["Image"]
    assert image.isVisible() and analyst.session.file.user == STEGANO_USER and "magenta" in image.caption.text()
    image.compare.click()
    analyst.settle()
    assert image.main.shown is None and not image.beside.isVisible() and not image.errors.text()
    assert image.caption.text().startswith("No map is drawn")
    analyst.choose(image.method, "hill")
    assert np.any(image.beside.shown.values) and image.legend.scale == image.main.shown.scale
    analyst.session.close_case()
    assert not bar.isVisible()


def test_a_real_case_has_no_tour_and_says_why_it_has_no_votes(analyst, tmp_path):
    bar = analyst.window.findChild(TourBar) or TourBar(analyst.session)
    analyst.click(analyst.start_case(tmp_path / "c.mepesd", jpeg_users(tmp_path / "e", ["ana"], 6)).buttons["analyse"])
    votes = analyst.tab("Person").votes
    assert "too few other people" in votes.caption.text() and not votes.plot.isVisible() and not bar.isVisible()


@pytest.mark.parametrize(("error", "answer"), [(0.2, None), (0.4, "Keep"), (0.4, "Cancel"), (0.4, "Use the worse")])
def test_a_model_that_measured_worse_is_used_only_after_asking(analyst, error, answer):
    figures = (
        f"J-UNIWARD, 50 pairs: error {error:.3f} with the new model, 0.300 with the current one (lower is better)."
    )
    save_model(folder := model_library.new_folder(), "spam", Weights({}, {}), {"On the held-back images": figures})
    panel = analyst.tab("Training")
    analyst.choose(panel.in_use, str(folder))
    if answer:
        assert "40.0% wrongly, against 30.0%" in analyst.dialog().text() and model_library.in_use().folder is None
        analyst.answer(answer)
    used = answer in (None, "Use the worse")
    assert analyst.dialog() is None and model_library.in_use().folder == (folder.resolve() if used else None)
    assert panel.in_use.currentData() == (str(folder) if used else "")
    assert (model_library.measured_worse(folder) is None) == used


def test_one_image_in_sixteen_is_no_clear_gain():
    gains = [model_library.Comparison(pairs, 0.125, 0.188).is_clearly_better for pairs in (8, 800)]
    assert gains == [False, True] and not model_library.Comparison(800, 0.188, 0.125).is_clearly_better
