"""How many innocent photos fall in the top tenth of a vote histogram, and for how many people one is drawn.

    python -m benchmarks votes WORK FOLDER... [--photos 12] [--case-sizes 8 20]

Each FOLDER holds one innocent person's images. Each person is shown beside everybody else, and then in smaller cases
drawn at random. Where a histogram is drawn, the person then hides the reference amount in every photo, and it is
drawn again. WORK keeps the features for the next run.
"""

import argparse
import hashlib
from collections import Counter, defaultdict
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

import numpy as np

from mepesd_gui.embedding.methods import embed
from mepesd_gui.features.content import is_photograph
from mepesd_gui.features.description import describer_for
from mepesd_gui.imaging.decode import decode
from mepesd_gui.imaging.tiles import view_of
from mepesd_gui.networks.weights import ModelSet
from mepesd_gui.papers.calibrated_vote import TwinMargins, calibrated_votes
from mepesd_gui.papers.interface import cached_weights
from mepesd_gui.papers.like_sources import Photo, own_sample
from mepesd_gui.papers.zhong.description import extractor_name
from mepesd_gui.papers.zhong.vote import GaussianVote
from mepesd_gui.records.arrays import keyed_rng, stable_number
from mepesd_gui.records.domains import DOMAINS
from mepesd_gui.records.errors import UnusableImage
from mepesd_gui.records.votes import MOST_VOTES, Votes
from mepesd_gui.statistics.measure import survey

TOP_TENTH, HIDING, MODELS = 0.9 * MOST_VOTES, " hiding", ModelSet()


@dataclass
class Reader:
    work: Path

    def __post_init__(self):
        self.work.mkdir(parents=True, exist_ok=True)
        self.views = {}

    def photos(self, owner, folder, most):
        """The first photographs in an order that is as good as random."""
        found = []
        for path in sorted(filter(Path.is_file, folder.rglob("*")), key=lambda path: stable_number(path.name)):
            key = hashlib.sha256(data := path.read_bytes()).hexdigest()
            try:
                picture = decode(data)
            except UnusableImage:
                continue
            if is_photograph(view := view_of(picture, key)):
                self.views[key] = view
                found.append(Photo.of(key, owner, picture.shape[0] * picture.shape[1], survey(view)))
            if len(found) == most:
                break
        return found

    def margins(self, photo):
        if not (kept := self.work / f"{photo.key}.npy").exists():
            view = self.views[photo.key.removesuffix(HIDING)]
            if photo.key.endswith(HIDING):
                method, payload = DOMAINS[photo.domain].reference.target
                view = embed(method, view, payload, keyed_rng("the hider", photo.key))
            np.save(kept, TwinMargins().read(view, describer_for(MODELS), photo.key))
        return np.load(kept)

    def __call__(self, photos):
        return [self.margins(photo) for photo in photos]

    def uncalibrated(self, photo):
        vote = GaussianVote.of(cached_weights(MODELS, extractor_name(MODELS, photo.domain)).arrays)
        return vote.votes(np.tanh(self.margins(photo)[0]))


def stands_apart(votes):
    """Whether the person's median photo gets more votes than nine in ten of the others' photos."""
    return not votes.abstention and np.median(votes.own) > np.percentile(votes.others, 90)


def in_top_tenth(votes):
    votes = np.concatenate([[], *votes])
    return f"{np.sum(votes >= TOP_TENTH)} of {len(votes):,} ({np.mean(votes >= TOP_TENTH):.1%})" if len(votes) else "–"


def row(name, shown):
    """`shown` holds each person's uncalibrated votes, their histogram, and their histogram as a hider."""
    drawn = [(innocent, hider) for _, innocent, hider in shown if not innocent.abstention]
    cells = [name, in_top_tenth(plain for plain, _, _ in shown), f"{len(drawn)} of {len(shown)}"]
    cells += [in_top_tenth(getattr(innocent, whose) for innocent, _ in drawn) for whose in ("own", "others")]
    cells += [in_top_tenth(hider.own for _, hider in drawn)]
    cells += [f"{sum(stands_apart(pair[role]) for pair in drawn)} of {len(drawn)}" for role in (0, 1)]
    return f"| {' | '.join(cells)} |"


def main(options):
    read = Reader(options.work)
    people = {folder: read.photos(number, folder, options.photos) for number, folder in enumerate(options.folders)}
    print(
        "| People | Top tenth, uncalibrated | Histogram drawn | Top tenth, own photos | Top tenth, others' photos "
        f"| Top tenth, as a hider | Stands apart | Stands apart as a hider |\n{'|---' * 8}|"
    )
    for size in (len(people), *options.case_sizes):
        by_kind = defaultdict(list)
        for folder, photos in people.items():
            rest = [each for other, each in people.items() if other != folder]
            chosen = keyed_rng("case", folder.name, size).permutation(len(rest))[: size - 1]
            others = [photo for number in chosen for photo in rest[number]]
            histogram = partial(calibrated_votes, others=others, models=MODELS, read_twins=read)
            innocent, hiding = histogram(photos), [replace(photo, key=photo.key + HIDING) for photo in photos]
            plain = [read.uncalibrated(photo) for photo in own_sample(photos)]
            by_kind[folder.name.split("-")[0]].append(
                (plain, innocent, Votes() if innocent.abstention else histogram(hiding))
            )
        everybody = [person for kind in by_kind.values() for person in kind]
        if size == len(people):
            print(*(row(kind, shown) for kind, shown in by_kind.items()), sep="\n")
            reasons = Counter(innocent.abstention for _, innocent, _ in everybody)
        print(row(f"All, in cases of {size}", everybody), flush=True)
    print("", *(f"Not drawn for {count}: {reason}." for reason, count in reasons.most_common() if reason), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("work", type=Path)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--photos", type=int, default=12, help="the most of each person")
    parser.add_argument("--case-sizes", type=int, nargs="*", default=[20, 8])
    main(parser.parse_args())
