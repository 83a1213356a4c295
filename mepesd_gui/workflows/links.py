"""Who shares a payload, a key, a carrier or an original, and when carriers were sent. No image is read."""

import hashlib
from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from datetime import datetime
from pathlib import Path
from typing import NamedTuple

from mepesd_gui.case.file import open_case
from mepesd_gui.case.store import Case
from mepesd_gui.evidence.chats.times import read_times
from mepesd_gui.records.evidence import EvidenceFile
from mepesd_gui.records.findings import Finding, payload_text
from mepesd_gui.records.keys import STEGHIDE_SEEDS, Seed, chosen_passphrase, is_locked, origin_of, seed_in
from mepesd_gui.records.links import Comparison, FileContext, HeldCopy, Link, LinkKind, Links, Opening, Sending, Tie
from mepesd_gui.records.pairs import PAIR_CHECK, Pair
from mepesd_gui.records.results import CONFIRMED
from mepesd_gui.report.words import counted

_SHORTEST_PAYLOAD, _FEWEST_VALUES = 8, 4  # bytes: strangers both hide "test", and fill with one letter
_LARGEST_CHANCE = 1e-3  # of a finding whose payload or key is believed, in a file that is confirmed
_TIES = {LinkKind.PAYLOAD: "Same payload", LinkKind.KEY: "Same key", LinkKind.ORIGINAL: "Same original"}


class _Group(NamedTuple):
    kind: LinkKind
    about: str
    hashes: frozenset[str]
    originals: frozenset[str] = frozenset()


def _payload_digest(finding: Finding) -> bytes | None:
    """Tools store one text in several encodings, and some add a line's end. None if a match would prove nothing."""
    payload = finding.payload or b""
    if finding.payload_kind == "txt":
        payload = payload_text(payload).replace("\r\n", "\n").strip().encode(errors="backslashreplace")
    if len(payload) < _SHORTEST_PAYLOAD or not _is_varied(payload):
        return None
    return hashlib.sha256(payload).digest()


def _is_varied(payload: bytes) -> bool:
    for _ in range(_FEWEST_VALUES - 1):
        payload = payload.translate(None, payload[:1])
    return bool(payload)


def _payload_words(finding: Finding) -> str:
    kind = {"txt": "text", "bin": "data", "b64": "base64 text"}.get(finding.payload_kind)
    return f"{kind or finding.payload_kind.upper() + ' file'} of {counted(finding.payload_bytes or 0, 'byte')}"


def _key_groups(traces: Sequence[tuple[str, Finding]]) -> Iterator[_Group]:
    """Steghide's seed has 32 bits, and so stands for its passphrase. Stegosuite's is shared by unrelated ones."""
    passphrases = {seed_in(each): key for _, each in traces if (key := chosen_passphrase(each))}
    files: dict[Hashable, set[str]] = defaultdict(set)
    for sha256, each in traces:
        if key := chosen_passphrase(each):
            files[key].add(sha256)
        elif each.passphrase is None and (seed := seed_in(each)) and seed.search == STEGHIDE_SEEDS:
            files[passphrases.get(seed, seed)].add(sha256)
    for shared, hashes in files.items():
        about = f"One passphrase opens {len(hashes):,} different files."
        if isinstance(shared, Seed):
            about = f"{len(hashes):,} different files were made with one Steghide passphrase, which is not known."
        if len(hashes) > 1:
            yield _Group(LinkKind.KEY, about, frozenset(hashes))


def _original_groups(pairs: Sequence[Pair]) -> Iterator[_Group]:
    """Each is a picture, with all the copies that were changed from it or from one another."""
    neighbours = defaultdict(list)
    for pair in pairs:
        neighbours[pair.sha256].append(pair.original)
        neighbours[pair.original].append(pair.sha256)
    changed = {pair.sha256 for pair in pairs}
    while neighbours:
        members, reached = set(), [next(iter(neighbours))]
        while reached:
            members.add(sha256 := reached.pop())
            reached += neighbours.pop(sha256, ())
        originals = frozenset(members - changed)
        copies = len(members) - len(originals)
        about = f"The case holds an original and {copies:,} changed {'copy' if copies == 1 else 'copies'} of it."
        if not originals:
            about = f"{copies:,} copies of one picture differ as if by hiding. Which came first cannot be told."
        yield _Group(LinkKind.ORIGINAL, about, frozenset(members), originals)


def _sendings(case: Case, carriers: Mapping[str, str], held: Mapping[str, Sequence[HeldCopy]]) -> list[Sending]:
    sent = [each for sha256 in carriers for each in held.get(sha256, ()) if each.sent]
    chats = {chat: read_times(texts) for chat, texts in case.messages.times({each.chat for each in sent}).items()}
    sendings = (Sending(each, carriers[each.sha256], *chats[each.chat].get(each.sent, (None, False))) for each in sent)
    return sorted(sendings, key=lambda each: (each.time or datetime.max, each.file.id))


class _Found:
    """What a case's confirmed and suspected files hold. Each payload is read once, and only its digest is kept."""

    def __init__(self, case: Case) -> None:
        self.carriers, self.pairs = case.index.carriers(), case.results.pairs.listed()
        self.held = case.index.holders({*self.carriers, *(each for p in self.pairs for each in (p.sha256, p.original))})
        self.traces: list[tuple[str, Finding]] = []
        self._payloads: dict[bytes, dict[str, str]] = defaultdict(dict)  # by digest: its carriers, and what it is
        for sha256, each in case.checks.traces():
            if self.carriers.get(sha256) == CONFIRMED and each.chance <= _LARGEST_CHANCE:
                self.traces.append((sha256, replace(each, payload=None)))
                if digest := _payload_digest(each):
                    self._payloads[digest][sha256] = _payload_words(each)

    def _groups(self) -> Iterator[_Group]:
        """Copies of one file share its payload and key as a matter of course, so those make only a carrier's link."""
        for files in (each for each in self._payloads.values() if len(each) > 1):
            about = f"The same {min(files.values())} is hidden in {len(files):,} different files."
            yield _Group(LinkKind.PAYLOAD, about, frozenset(files))
        yield from _key_groups(self.traces)
        for sha256, status in self.carriers.items():
            if (holders := len({each.user for each in self.held[sha256]})) > 1:
                about = f"{holders:,} people hold the same {status} carrier, byte for byte."
                yield _Group(LinkKind.CARRIER, about, frozenset([sha256]))
        yield from _original_groups(
            [each for each in self.pairs if self.held[each.sha256] and self.held[each.original]]
        )

    def links(self) -> list[Link]:
        links, kinds = [], list(LinkKind)
        for kind, about, hashes, originals in self._groups():
            files = sorted((each for sha256 in hashes for each in self.held[sha256]), key=lambda c: (c.user, c.path))
            if kind is not LinkKind.CARRIER and len(files) > len(hashes):
                about += f" With their exact copies, that makes {len(files):,} files."
            links.append(Link(kind, about, tuple(files), originals))
        return sorted(links, key=lambda it: (len(it.users) == 1, kinds.index(it.kind), -len(it.users), it.files[0][1:]))


def read_links(case: Case) -> Links:
    found, trials = _Found(case), case.checks.trials()
    opened = {sha256: origin_of(each) for sha256, each in found.traces if chosen_passphrase(each)}
    locked = {sha256 for sha256, each in found.traces if is_locked(each)}
    return Links(
        found.links(),
        _sendings(case, found.carriers, found.held),
        sorted({Opening(each.path, origin) for sha256, origin in opened.items() for each in found.held[sha256]}),
        len(locked),
        sum(sha256 not in trials or not trials[sha256].finished for sha256 in locked),
        case.index.count_awaiting(),
    )


def case_links(case_path: Path) -> Links:
    with open_case(case_path) as case, case.snapshot():
        return read_links(case)


def _comparison(case: Case, sha256: str, pairs: Sequence[Pair]) -> Comparison | None:
    """An original is shown beside the first of its changed copies."""
    own = sorted((each for each in pairs if sha256 in (each.sha256, each.original)), key=lambda p: p.sha256 != sha256)
    for pair in own:
        original, changed = (
            [f for f in case.copies(each) if f.excluded is None] for each in (pair.original, pair.sha256)
        )
        for finding in case.checks.findings([pair.sha256]).get(pair.sha256, ()):
            if finding.check == PAIR_CHECK and original and changed:
                return Comparison(original[0], changed[0], finding, pair.told)
    return None


def _tie(link: Link, sha256: str, other: HeldCopy) -> Tie:
    if other.sha256 in link.originals:
        return Tie("Its original", other)
    return Tie("A changed copy" if sha256 in link.originals else _TIES[link.kind], other)


def file_context(case_path: Path, file: EvidenceFile) -> FileContext:
    sha256 = file.sha256 or ""
    with open_case(case_path) as case, case.snapshot():
        ties = [Tie("Same file", each) for each in case.index.holders([sha256])[sha256] if each.id != file.id]
        pairs = case.results.pairs.listed()
        if sha256 in case.index.carriers() or any(sha256 in (each.sha256, each.original) for each in pairs):
            for link in (each for each in _Found(case).links() if any(one.sha256 == sha256 for one in each.files)):
                ties += [_tie(link, sha256, each) for each in link.files if each.sha256 != sha256]
        trials = case.checks.trials(sha256).get(sha256) if sha256 else None
        return FileContext(case.messages.of(file.id), ties, _comparison(case, sha256, pairs), trials)
