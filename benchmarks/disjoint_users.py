"""Confirm the resampled figures through `import`, `analyse` and `rank`, on users who share no photograph.

python -m benchmarks disjoint_users COVERS
"""

import sys
import tempfile
from pathlib import Path

from PIL import Image

from benchmarks.speed import run
from mepesd_gui.embedding.methods import embed
from mepesd_gui.imaging.decode import decode
from mepesd_gui.records.arrays import keyed_rng
from mepesd_gui.workflows.ranking import overview

USERS = 10
PLANTED = {0: 0.4, 1: 0.2, 2: 0.1}  # S-UNIWARD payloads

if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        case, evidence = Path(folder, "case.mepesd"), Path(folder, "evidence")
        for number, path in enumerate(sorted(Path(sys.argv[1]).iterdir())):
            user, picture = number % USERS, decode(path.read_bytes())
            if user in PLANTED:
                picture = embed("s-uniward", picture, PLANTED[user], keyed_rng("disjoint", path.name))
            target = evidence / f"user {user}, hiding {PLANTED.get(user, 'nothing')}" / path.name
            target.parent.mkdir(parents=True, exist_ok=True)
            Image.fromarray(picture.main_plane()).save(target)
        run("import", case, evidence)
        run("analyse", case)
        for row in overview(case).rows:
            print(f"{row.user.name}: {row.score:.1f}, {row.result.verdict}")
