"""`mepesd train`."""

import argparse
import math
import shlex
import sys
from pathlib import Path

from mepesd_gui.cli.options import add_computing, positive
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.models import MODELS
from mepesd_gui.records.progress import Monitor
from mepesd_gui.records.training import BACKBONES, PRESETS, TrainingSettings, Variant


def _minutes(text: str) -> float:
    if not 0 < (minutes := float(text)) < math.inf:
        raise argparse.ArgumentTypeError("must be a number above 0")
    return minutes


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "covers", nargs="+", type=Path, help="folders of images that hide nothing; each sub-folder is one source"
    )
    parser.add_argument("--part", choices=MODELS, default="detector", help="what to train (default: detector)")
    parser.add_argument(
        "--out", type=Path, help="model folder; give the same one to resume (default: a new one in your data folder)"
    )
    parser.add_argument("--preset", choices=PRESETS, default="quick")
    parser.add_argument("--domain", choices=DOMAINS, help="which detector (default: what most covers are)")
    parser.add_argument(
        "--methods", nargs="+", default=(), metavar="METHOD", help="more hiding methods to train the detector on"
    )
    parser.add_argument("--payloads", nargs="+", type=float, default=(), metavar="PAYLOAD", help="their payloads")
    parser.add_argument("--steps", type=positive, help="training steps of a network, instead of the preset's")
    parser.add_argument(
        "--minutes", type=_minutes, help="train a network for so many core-minutes, or GPU minutes, instead"
    )
    parser.add_argument("--limit", type=positive, help="use at most this many covers")
    add_computing(parser)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--credit", default="", help="where the covers come from, for the model card")
    parser.add_argument(
        "--continue", action="store_true", dest="continued", help="start a network from its weights in --models"
    )
    parser.add_argument("--teach", action="store_true", help="the extractor also learns the default detector's score")
    variant = parser.add_argument_group("variants of the paper's networks")
    variant.add_argument("--width", type=float, help="1 is the paper's full width")
    variant.add_argument("--maps", choices=("none", "estimated", "true"), default="estimated")
    variant.add_argument("--fusions", type=int, choices=(1, 3), default=3)
    variant.add_argument("--combine", choices=("product", "sum"), default="product")
    variant.add_argument("--backbone", choices=BACKBONES, default="alexnet")
    variant.add_argument("--untied", action="store_true", help="leave every weight of the paper's extractor free")
    variant.add_argument("--no-normalisation", action="store_true", help="train the estimator on raw probabilities")


def run(options: argparse.Namespace, monitor: Monitor) -> int:
    from mepesd_gui.networks import model_library
    from mepesd_gui.workflows.train import train

    settings = TrainingSettings(
        tuple(options.covers),
        options.out or model_library.new_folder(),
        options.part,
        options.preset,
        options.domain,
        tuple(options.methods),
        tuple(options.payloads),
        options.steps,
        options.limit,
        Variant(
            options.width,
            options.maps,
            options.fusions,
            options.combine,
            options.backbone,
            not options.no_normalisation,
            not options.untied,
        ),
        options.models,
        options.device,
        options.workers,
        options.seed,
        options.credit,
        shlex.join(["mepesd", *options.arguments]),
        options.continued,
        options.teach,
        options.minutes,
    )
    print(f"Training into {settings.out}. If it stops, give that folder as --out to resume.", file=sys.stderr)
    print(f"On held-back images: {train(settings, monitor)}")
    print(f"Saved in {settings.out}")
    return 0
