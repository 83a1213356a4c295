"""The device process. These run on a GPU where one works, and otherwise with the CPU as the device."""

import os
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from mepesd_gui.checks.jpeg.steghide import SteghideSeeds
from mepesd_gui.checks.jpeg.steghide_on_device import sieve
from mepesd_gui.checks.jpeg.steghide_sieve import ROWS, sieve_on_cpu, tables_for
from mepesd_gui.checks.jpeg.steghide_stream import Stream, seed_of
from mepesd_gui.execution import device_process, devices
from mepesd_gui.execution.device_process import MOST_FAILURES, DeviceProcess
from mepesd_gui.execution.pool import WorkerPool
from mepesd_gui.features.description import Describer, describer_for
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.image_file import ImageFile
from mepesd_gui.networks import model_library
from mepesd_gui.networks.runtime import pick_device, tensor_for
from mepesd_gui.networks.training import Lesson, train
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.zhong.description import extracted
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.progress import Monitor
from mepesd_gui.statistics.measure import FIRST_PASS, Request, measure
from tests.support import FIXTURES, REPOSITORY
from tests.support.device_faults import attempt, batched, crash, hang, out_of_memory, process_id, slow
from tests.support.samples import encoded, photo


@pytest.fixture(scope="module", autouse=True)
def _workers_import_the_tests():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PYTHONPATH", str(REPOSITORY), prepend=os.pathsep)
        yield


@pytest.fixture(scope="module")
def served():
    with DeviceProcess("auto", serve_cpu=True) as gpu, WorkerPool(1, device=gpu) as pool:
        yield gpu, pool


def described(kind, data, device):
    describe = {"combined": Describer.combined, "extracted": extracted}[kind]
    return describe(describer_for(ModelSet(), device), decode(data))


@pytest.mark.parametrize(
    ("kind", "file_format", "least_calls"),
    [("combined", "PNG", 1), ("combined", "JPEG", 1), ("extracted", "PNG", 3), ("extracted", "JPEG", 3)],
)
def test_features_through_the_device_equal_the_cpus(served, kind, file_format, least_calls):
    (gpu, pool), data = served, encoded(photo(2), file_format)
    before, expected = gpu.calls_served, described(kind, data, "cpu")
    found = pool.call(described, kind, data, "cuda")  # a worker takes any name for its pool's device
    assert gpu.calls_served - before >= least_calls
    assert np.linalg.norm(found - expected) < 0.01 * np.linalg.norm(expected)


@pytest.mark.parametrize(("mode", "sends"), [("L", 1), ("RGB", 2)])  # all planes at once, and the colour model
def test_a_lossless_images_readings_through_the_device_equal_the_cpus(served, mode, sends):
    (gpu, pool), data = served, encoded(photo(2, mode=mode))
    before, expected = gpu.calls_served, readings_of(data)
    found = pool.call(readings_of, data)
    assert gpu.calls_served - before == sends
    for name in expected:
        np.testing.assert_allclose(found[name], expected[name], atol=0.01)


def readings_of(data):
    return measure(data, Request.of(FIRST_PASS, 0, ModelSet())).readings


@pytest.mark.parametrize("flat_rows", [0, 200])
def test_a_jpegs_readings_through_the_device_equal_the_cpus(served, flat_rows):
    image = photo(1, (288, 288), "RGB").resize((420, 400))
    image.paste((90, 90, 90), (0, 0, 420, flat_rows))
    (gpu, pool), data = served, encoded(image, "JPEG")
    before, expected = gpu.calls_served, readings_of(data)
    found = pool.call(readings_of, data)
    assert gpu.calls_served - before == 2  # the filter bank and the boundary model
    np.testing.assert_allclose(found["learned"], expected["learned"], atol=0.01)


def searched(data):
    row = seed_of("sunshine1") % ROWS
    return list(SteghideSeeds(range(row - 50, row + 50)).find(ImageFile(data), [""]))


def test_the_seed_search_uses_the_device_unless_it_is_busy(served):
    (gpu, pool), data = served, (FIXTURES / "jpeg_carriers/steghide-key.jpg").read_bytes()
    before, expected = gpu.calls_served, searched(data)
    assert pool.call(searched, data) == expected != []
    with gpu._busy:
        assert pool.call(searched, data) == expected
    assert gpu.calls_served == before + 1


@given(st.integers(0, ROWS - 40), st.integers(300, 200_000), st.sampled_from([(3, 1), (2, 1), (2, 2), (3, 2)]))
def test_both_sieves_pass_the_same_seeds(first, count, kind):
    tables = tables_for(Stream(np.random.default_rng(first).integers(1 << kind[1], size=count, dtype=np.uint8), *kind))
    rows = range(first, first + 40)
    assert np.array_equal(
        sieve(devices.working_device("auto")[0], tables, rows), np.concatenate(list(sieve_on_cpu(tables, rows)))
    )


class _Probed(DeviceProcess):
    def _probe(self, wanted):
        return "cpu"  # without loading torch


def test_a_failing_device_loses_no_work_and_is_restarted_then_given_up():
    told = []
    with _Probed("auto", told.append, serve_cpu=True) as gpu, WorkerPool(1, device=gpu) as pool:
        worker, owners = pool.call(os.getpid), set()
        for fault in (out_of_memory, crash, hang):
            owners.add(pool.call(attempt, process_id))
            if fault is hang:
                gpu._seconds = 0.1
            assert pool.call(attempt, fault) is None
        assert len(owners - {worker, None}) == MOST_FAILURES and not gpu.serving
        assert pool.call(attempt, process_id) is None and pool.call(os.getpid) == worker
    assert len(told) == 2 and "out of memory" in told[0] and "CPU did all the rest" in told[1]


def test_workers_share_one_process_and_do_not_count_as_hung_while_they_wait_for_it():
    with _Probed("auto", serve_cpu=True) as gpu, WorkerPool(1, device=gpu) as one, WorkerPool(1, device=gpu) as other:
        owner, process = one.call(attempt, process_id), gpu._worker.process
        assert other.call(attempt, process_id) == owner == process.pid
        one._seconds = 1
        assert one.call(attempt, slow, 1.2) == owner
    assert process.poll() is not None


def test_waiting_calls_of_one_work_run_as_one_batch_and_each_gets_its_own_rows():
    calls = [(2, np.array([1, 2])), (2, np.array([3])), (5, np.array([4]))]
    with _Probed("auto", serve_cpu=True) as gpu, WorkerPool(3, device=gpu) as pool, ThreadPoolExecutor(3) as threads:
        with gpu._busy:
            results = [threads.submit(pool.call, batched, *each) for each in calls]
            while len(gpu._waiting) < len(calls) and not any(each.done() for each in results):
                time.sleep(0.01)
        assert [each.result().tolist() for each in results] == [[3002, 3004], [3006], [1020]]
        assert gpu.calls_served == 2 and not gpu._waiting


def test_without_a_driver_no_process_starts(monkeypatch):
    monkeypatch.setattr(device_process, "has_gpu_driver", lambda: False)
    monkeypatch.setattr(device_process, "Worker", None)
    with DeviceProcess("auto", pytest.fail) as gpu:
        assert gpu.name == "cpu" and not gpu.serving


def test_a_card_that_torch_lists_but_cannot_use_is_passed_over_with_a_message(monkeypatch):
    def no_kernel(*_, **__):
        raise RuntimeError("no kernel image is available\nCompile with more")

    assert devices._fault("cpu") == ""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch, "ones", no_kernel)
    monkeypatch.setattr(device_process, "has_gpu_driver", lambda: True)
    monkeypatch.setattr(DeviceProcess, "_call", lambda _, function, *arguments: function(*arguments))
    told = []
    assert not DeviceProcess("auto", told.append).serving
    assert told == ["The cuda device does not work (no kernel image is available), so the CPU is used."]
    with pytest.raises(MepesdError, match="no kernel image.*--device cpu"):
        DeviceProcess("cuda")


def test_replayed_steps_on_the_device_train_as_the_cpus_do(tmp_path):
    def trained(device):
        torch.manual_seed(0)
        layer = torch.nn.Linear(3, 2).to(device)
        layer.settings = {}

        def draw(_, rng):
            inputs = tensor_for(layer, rng.standard_normal((32, 3)).cumsum(axis=1))
            return inputs, inputs[:, :2] - 2 * inputs[:, 1:]

        lesson = Lesson(layer, draw, lambda x, y: (layer(x) - y).square().mean(), lambda: 0.0, 0.1, settled=0)
        train(lesson, "x", 400, 0, tmp_path / device, Monitor())
        (tmp_path / device).unlink()
        return layer.weight.detach().cpu()

    for device in {"cpu", pick_device()}:
        np.testing.assert_allclose(trained(device), [[1, -2, 0], [0, 1, -2]], atol=0.02)


def test_the_papers_network_gives_the_cpus_features_on_the_device():
    picture, models = decode(encoded(photo(3))), model_library.paper_models()
    expected, found = (extracted(describer_for(models, device), picture) for device in ("cpu", "auto"))
    assert np.linalg.norm(found - expected) < 0.001 * np.linalg.norm(expected)
