"""Workflows that are slow to import, for the window to hand to another process. Only that process imports them.

mypy sees the functions themselves, and so checks their arguments. A test keeps the two lists alike.
"""

from typing import TYPE_CHECKING

from mepesd_gui.records.lazy import Lazy

if TYPE_CHECKING:
    from mepesd_gui.papers.progonov.experiment import calibrate as calibrate
    from mepesd_gui.papers.progonov.experiment import save_detector as save_detector
    from mepesd_gui.papers.progonov.grid import calibrate_grid as calibrate_grid
    from mepesd_gui.workflows.analyse import analyse as analyse
    from mepesd_gui.workflows.covers_domain import covers_domain as covers_domain
    from mepesd_gui.workflows.demo import prepare_demo as prepare_demo
    from mepesd_gui.workflows.hand_over import export_files as export_files
    from mepesd_gui.workflows.hand_over import hand_over as hand_over
    from mepesd_gui.workflows.inspect_image import inspect_image as inspect_image
    from mepesd_gui.workflows.self_test import self_test as self_test
    from mepesd_gui.workflows.thumbnails import thumbnail as thumbnail
    from mepesd_gui.workflows.train import train as train
    from mepesd_gui.workflows.view_file import anatomy as anatomy
    from mepesd_gui.workflows.view_file import marks as marks
    from mepesd_gui.workflows.view_file import photo as photo
    from mepesd_gui.workflows.view_file import planes as planes
    from mepesd_gui.workflows.votes import gaussian_votes as gaussian_votes
    from mepesd_gui.workflows.write_report import write_report as write_report
else:
    calibrate = Lazy("papers.progonov.experiment:calibrate")
    save_detector = Lazy("papers.progonov.experiment:save_detector")
    calibrate_grid = Lazy("papers.progonov.grid:calibrate_grid")
    analyse = Lazy("workflows.analyse:analyse")
    covers_domain = Lazy("workflows.covers_domain:covers_domain")
    prepare_demo = Lazy("workflows.demo:prepare_demo")
    export_files = Lazy("workflows.hand_over:export_files")
    hand_over = Lazy("workflows.hand_over:hand_over")
    inspect_image = Lazy("workflows.inspect_image:inspect_image")
    self_test = Lazy("workflows.self_test:self_test")
    thumbnail = Lazy("workflows.thumbnails:thumbnail")
    train = Lazy("workflows.train:train")
    anatomy = Lazy("workflows.view_file:anatomy")
    marks = Lazy("workflows.view_file:marks")
    photo = Lazy("workflows.view_file:photo")
    planes = Lazy("workflows.view_file:planes")
    gaussian_votes = Lazy("workflows.votes:gaussian_votes")
    write_report = Lazy("workflows.write_report:write_report")
