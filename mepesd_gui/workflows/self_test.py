"""Known answers, checked on the installed copy."""

import base64
import tempfile
import zlib
from collections.abc import Callable
from pathlib import Path

import numpy as np
from PIL import Image

from mepesd_gui.embedding import suniward
from mepesd_gui.embedding.filters import HIGH_PASS
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.encode import jpeg_bytes
from mepesd_gui.imaging.header import opened
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.progonov.spam import spam_features
from mepesd_gui.papers.registry import SECOND_OPINIONS
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.records.models import CALIBRATION
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.reporting import ReportOptions
from mepesd_gui.statistics.registry import STATISTICS
from mepesd_gui.workflows.demo import LEADS, make_demo
from mepesd_gui.workflows.ranking import overview
from mepesd_gui.workflows.warm_up import warm_up
from mepesd_gui.workflows.write_report import write_report

# 64×64 pixels of grey 200, as pillow-heif wrote them, then deflated. The bundle has no HEIC encoder.
_HEIC = (
    "eNpjYGCQSSupLMhIzUxmAILczDRDEDs3MzGNgYExLDe1JJEBAhQzUnKKoGyGgszkEgY0oJSZkw82xMWBgREIgYCxCkIDgRgQK2dm5qWBeSBRUSAn"
    "lQnKyyhLNgQx+QoyS3LhSq5lFhQVAOntmQXJ+UC6AqjMmZEZJDQBrEjuA8Ofvz9+MDDwMycAdUg4MPIw/v8PUsAMUsEMQnK7mBwSgZLaToyMaDIL"
    "FBpZp73y1FyXxyTFwwESOgEiOBySgOrZXRgPFm1QcgBaI5ycn1OUl5xTARTmZWBrAAqJZBYXpEL95gDFAgWZFZkgAWYODqBpDOKZBbmw4AOGCEsj"
    "EzMLyNG5KYmg0BPSYFwv3PDsREbwK/lW6X+BbX0JAEfcSD8="
)


def _models() -> bool:
    shipped = [*STATISTICS.values(), SECOND_OPINIONS["residuals"], SECOND_OPINIONS["extractor"]]
    return all(ModelSet().sha256(name) for each in shipped for name in (CALIBRATION, *each.models))


def _costs() -> bool:
    """On a flat image every residual is zero, which leaves the wavelets' own weight."""
    return bool(
        np.allclose(suniward.costs(np.full((32, 32), 128, np.uint8)), 3 * np.abs(HIGH_PASS).sum() ** 2, rtol=1e-4)
    )


def _payload() -> bool:
    return (
        abs(suniward.changes(keyed_rng("self-test").integers(0, 256, (64, 64), np.uint8), 0.4).bits() / 64**2 - 0.4)
        < 0.002
    )


def _jpeg() -> bool:
    """Quality 50 has a DC step of 16, so grey 200 is stored as (200 - 128) * 8 / 16."""
    picture = decode(jpeg_bytes(Image.new("L", (64, 64), 200), 50))
    return bool((picture.main_plane() == 200).all() and np.isfinite(describer_for(ModelSet()).combined(picture)).all())


def _heic() -> bool:
    with opened(zlib.decompress(base64.b64decode(_HEIC))) as image:
        return bool((np.asarray(image) == 200).all())


def _spam() -> bool:
    return bool(np.allclose(spam_features(np.zeros((8, 8), np.uint8))[[171, 514]], 1))


def _vote() -> bool:
    return bool(GaussianVote.fit(np.array([[-1.0], [1.0]])).votes(np.array([[0.5], [1.5]])).tolist() == [1, 0])


def self_test(monitor: Monitor) -> list[tuple[str, str | None]]:
    """Each check's name, and what went wrong if it failed."""

    def practice_case() -> bool:
        with tempfile.TemporaryDirectory(prefix="mepesd-") as folder:
            case, report = make_demo(Path(folder, "practice.mepesd"), None, monitor), Path(folder, "report.pdf")
            write_report(case, report, ReportOptions(), monitor)
            return {row.user.name for row in overview(case).leads} == LEADS and report.read_bytes().startswith(b"%PDF")

    checks: dict[str, Callable[[], bool]] = {
        "The shipped models match their hashes": _models,
        "S-UNIWARD costs": _costs,
        "The payload solver": _payload,
        "JPEG decoding": _jpeg,
        "HEIC decoding": _heic,
        "SPAM features": _spam,
        "The Gaussian vote": _vote,
        "Each common kind of image is analysed": lambda: warm_up(monitor),
        "A practice case finds its planted users and makes a report": practice_case,
    }
    results: list[tuple[str, str | None]] = []
    for name in monitor.each("Self-test", list(checks)):
        try:
            results.append((name, None if checks[name]() else "wrong answer"))
        except Exception as error:  # any failure is a result here
            monitor.check()
            results.append((name, str(error)))
    return results
