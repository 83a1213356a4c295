"""Workflows that are slow to import, for the window to hand to another process. Only that process imports them."""

from pathlib import Path

from mepesd_gui.records.analysis import AnalysisSettings
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.experiments import Calibration, CalibrationGrid, CalibrationSettings
from mepesd_gui.records.findings import Finding
from mepesd_gui.records.inspection import Anatomy, Inspection, Marks, Photo, Planes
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


def export_files(case_path: Path, out: Path, as_json: bool, monitor: Monitor) -> None:
    from mepesd_gui.workflows.hand_over import export_files

    monitor.report("Exporting")
    export_files(case_path, out, as_json)


def self_test(monitor: Monitor) -> list[tuple[str, str | None]]:
    from mepesd_gui.workflows.self_test import self_test

    return self_test(monitor)


def thumbnail(file: EvidenceFile, size: int) -> Array:
    from mepesd_gui.workflows.thumbnails import thumbnail

    return thumbnail(file, size)


def photo(case_path: Path, file: EvidenceFile) -> Photo:
    from mepesd_gui.workflows.view_file import photo

    return photo(case_path, file)


def marks(case_path: Path, file: EvidenceFile, finding: Finding) -> Marks | None:
    from mepesd_gui.workflows.view_file import marks

    return marks(case_path, file, finding)


def planes(case_path: Path, file: EvidenceFile, corner: tuple[int, int]) -> Planes:
    from mepesd_gui.workflows.view_file import planes

    return planes(case_path, file, corner)


def anatomy(case_path: Path, file: EvidenceFile) -> Anatomy:
    from mepesd_gui.workflows.view_file import anatomy

    return anatomy(case_path, file)


def inspect_image(
    case_path: Path, file: EvidenceFile, corner: tuple[int, int], method: str, payload: float
) -> Inspection:
    from mepesd_gui.workflows.inspect_image import inspect_image

    return inspect_image(case_path, file, corner, method, payload)


def gaussian_votes(case_path: Path, user_id: int, monitor: Monitor) -> Votes:
    from mepesd_gui.workflows.votes import gaussian_votes

    return gaussian_votes(case_path, user_id, monitor)


def covers_domain(folder: Path) -> str | None:
    from mepesd_gui.workflows.covers_domain import covers_domain

    return covers_domain(folder)


def train(settings: TrainingSettings, monitor: Monitor) -> str:
    from mepesd_gui.workflows.train import train

    return train(settings, monitor)


def calibrate(settings: CalibrationSettings, monitor: Monitor) -> Calibration:
    from mepesd_gui.papers.progonov.experiment import calibrate

    return calibrate(settings, monitor)


def calibrate_grid(settings: CalibrationSettings, out: Path | None, monitor: Monitor) -> CalibrationGrid:
    from mepesd_gui.papers.progonov.grid import calibrate_grid

    return calibrate_grid(settings, out, monitor)


def save_detector(calibration: Calibration, kind: str, payload: float, folder: Path | None, monitor: Monitor) -> Path:
    from mepesd_gui.papers.progonov.experiment import save_detector

    return save_detector(calibration, kind, payload, folder, monitor)
