"""The heavy tail of the trained detector, and its gate."""

import numpy as np
import pytest
from scipy.optimize import check_grad

from mepesd_gui.statistics.learned.tail import Gate, HeavyTail
from mepesd_gui.training.gate_fitting import Examples, first_parameters, gate_loss, with_gate
from mepesd_gui.training.total_error import total_error

PLAIN = HeavyTail(np.array([1.0, 0, 0, 0]))


def examples(seed, count=3000):
    """The first number is the score. The second tells smooth images, in which embedding moves it four times as far."""
    rng = np.random.default_rng(seed)
    vectors, is_stego = rng.standard_normal((count, 3)), np.arange(count) % 2 == 1
    vectors[:, 1] = np.sign(vectors[:, 1])
    vectors[:, 0] += is_stego * np.where(vectors[:, 1] > 0, 4, 1)
    return Examples(vectors, is_stego, rng.uniform(0.5, 1, count))


@pytest.mark.parametrize("seed", range(3))
def test_the_gradient_is_that_of_the_loss(seed):
    few = examples(seed, 50)
    arguments = Gate.inputs(few.vectors), PLAIN.scores(few.vectors), few
    parts = (lambda each, part=part: gate_loss(each, *arguments)[part] for part in (0, 1))
    assert check_grad(*parts, 3 * first_parameters(3)) < 1e-5


def test_a_gate_learns_how_much_a_score_means_in_each_image():
    gated, held = with_gate(PLAIN, examples(0)), examples(1, 20_000)
    errors = [
        total_error(*(tail.log_ratio(held.vectors[held.is_stego == stego]) for stego in (False, True)))
        for tail in (PLAIN, gated)
    ]
    assert errors[1] < errors[0] - 0.02
    smooth, noisy = gated.log_ratio(np.array([[1.0, 1, 0], [1.0, -1, 0]]))
    assert smooth < 0 < noisy


@pytest.mark.parametrize("gated", [False, True])
def test_a_saved_tail_reads_the_same_and_no_image_decides_alone(gated):
    tail = with_gate(PLAIN, examples(0)) if gated else PLAIN
    wild = np.random.default_rng(2).standard_cauchy((2000, 3)) * 100
    read = HeavyTail.from_arrays(tail.to_arrays()).appended_to(wild)
    assert np.array_equal(read, tail.appended_to(wild))
    assert np.log(0.9) - 1e-6 <= read[:, -1].min() < read[:, -1].max() < 8


def test_a_model_file_with_no_gate_keeps_its_tail():
    tail = HeavyTail.from_arrays({"tail": np.array([2.0, 0.5])})
    assert tail.appended_to(np.array([1.0]))[-1] == pytest.approx(np.log(0.9 + 0.1 * np.e))
