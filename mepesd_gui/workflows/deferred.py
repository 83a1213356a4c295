"""Workflows that are slow to import, for the window to hand to another process. Only that process imports them."""

from pathlib import Path

from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.experiments import Calibration, CalibrationSettings
from mepesd_gui.records.inspection import Inspection
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.records.training import TrainingSettings
from mepesd_gui.records.votes import Votes


def analyse(case_path: Path, settings: AnalysisSettings, monitor: Monitor) -> str:
    from mepesd_gui.workflows.analyse import analyse

    return analyse(case_path, settings, monitor)


def make_demo(case_path: Path | None, photos: Path | None, monitor: Monitor) -> Path:
    from mepesd_gui.workflows.demo import make_demo

    return make_demo(case_path, photos, monitor)


def write_report(case_path: Path, out: Path, options: ReportOptions, monitor: Monitor) -> str:
    from mepesd_gui.workflows.write_report import write_report

    return write_report(case_path, out, options, monitor)


def hand_over(case_path: Path, folder: Path, monitor: Monitor) -> str:
    from mepesd_gui.workflows.hand_over import hand_over

    return hand_over(case_path, folder, monitor)


def self_test(monitor: Monitor) -> list[tuple[str, str | None]]:
    from mepesd_gui.workflows.self_test import self_test

    return self_test(monitor)


def thumbnail(file: EvidenceFile, size: int) -> Array:
    from mepesd_gui.workflows.thumbnails import thumbnail

    return thumbnail(file, size)


def inspect_image(
    case_path: Path, file: EvidenceFile, corner: tuple[int, int], method: str, payload: float
) -> Inspection:
    from mepesd_gui.workflows.inspect_image import inspect_image

    return inspect_image(case_path, file, corner, method, payload)


def gaussian_votes(case_path: Path, user_id: int, monitor: Monitor) -> Votes:
    from mepesd_gui.workflows.votes import gaussian_votes

    return gaussian_votes(case_path, user_id, monitor)


def train(settings: TrainingSettings, monitor: Monitor) -> str:
    from mepesd_gui.workflows.train import train

    return train(settings, monitor)


def calibrate(settings: CalibrationSettings, monitor: Monitor) -> Calibration:
    from mepesd_gui.experiments.progonov import calibrate

    return calibrate(settings, monitor)


def save_detector(calibration: Calibration, kind: str, payload: float, folder: Path | None, monitor: Monitor) -> Path:
    from mepesd_gui.experiments.progonov import save_detector

    return save_detector(calibration, kind, payload, folder, monitor)
