"""Open what is locked: try the case's own words on each locked file, and every key that is known on every file."""

import time
from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from mepesd_gui.checks.keys import try_keys, try_words
from mepesd_gui.records.errors import MepesdError
from mepesd_gui.records.findings import Finding, Weight
from mepesd_gui.records.keys import (
    DEEP_WORD_SECONDS,
    KEYED_CHECKS,
    WORD_SECONDS,
    Seed,
    Trials,
    chosen_passphrase,
    is_locked,
    locks,
    opener,
    seed_in,
    with_origin,
)
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import counted
from mepesd_gui.workflows.passes import Hashes, Passes
from mepesd_gui.workflows.word_lists import WordList, WordLists, stamp_of

_TURN_SECONDS, _TURN_WORDS = 2.0, 50_000  # then another file gets its turn
_READING_SECONDS = 0.1  # a guess at what a few keys take on one file
_WEAKEST_SEED = 1e-4  # a likelier header is too often chance to be worth reading the whole case again
# Nothing tests SilentEye's password, so some word of a long list would pass for it. Known keys are few enough.
_TESTING_CHECKS = tuple(name for name in KEYED_CHECKS if not name.startswith("silenteye"))


@dataclass(frozen=True)
class _Locked:
    sha256: str
    checks: tuple[str, ...]  # that may open it
    seed: Seed | None  # which its passphrase must give
    near: list[WordList]


class _Turn(NamedTuple):
    file: _Locked
    listed: WordList
    start: int
    words: Sequence[str]


def _discreet(origin: str, passphrase: str) -> str:
    """A passphrase may be a sender's, a chat's or a file's name."""
    return "a name or a text in the case" if passphrase.casefold() in origin.casefold() else origin


class _Unlocking:
    def __init__(self, passes: Passes, findings: dict[str, tuple[Finding, ...]], seconds: float) -> None:
        self._passes, self._case, self._lists = passes, passes.case, WordLists(passes)
        self._paths = {
            sha256: min(path for _, path in held) for sha256, held in self._case.results.pairs.held().items()
        }
        self._findings = {sha256: each for sha256, each in findings.items() if sha256 in self._paths}
        self._trials = defaultdict(Trials, self._case.checks.trials())
        self._keyed = self._case.checks.ran_among(KEYED_CHECKS)
        self._seconds, self._unreadable = seconds, set[str]()
        self._stage = f"Trying the case's words on locked files, for at most {seconds:g} s"
        self.words = 0
        self.found: list[str] = []  # the hash of a file, each time that it gains findings

    def _passphrases(self) -> dict[str, str]:
        """Each with the first file that it opened."""
        opened = ((chosen_passphrase(each), sha256) for sha256, found in self._findings.items() for each in found)
        return {key: f"“{self._paths[sha256]}”, which it also opens" for key, sha256 in reversed(list(opened)) if key}

    def _seeds(self) -> dict[Seed, tuple[str, float]]:
        """Of messages whose passphrase is not known, each with its surest file and that finding's chance."""
        seeds = [
            (each.chance, seed, self._paths[sha256])
            for sha256, found in self._findings.items()
            for each in found
            if each.passphrase is None and each.chance <= _WEAKEST_SEED and (seed := seed_in(each))
        ]
        return {seed: (path, chance) for chance, seed, path in sorted(seeds, reverse=True)}

    def _keep(self, sha256: str, findings: Sequence[Finding]) -> None:
        had = {(each.check, each.passphrase) for each in self._findings.get(sha256, ())}
        if findings := [each for each in findings if (each.check, each.passphrase) not in had]:
            self._case.checks.add_unlocked(sha256, findings)
            self._findings |= self._case.checks.findings([sha256])
            self.found.append(sha256)
        self._case.checks.set_trials(sha256, self._trials[sha256])

    # The case's words

    def _locked(self) -> Iterator[_Locked]:
        """Those that have had the fewest words come first, so that none is passed over in every analysis."""
        for sha256 in sorted(self._findings, key=lambda each: (self._trials[each].words, each)):
            held = locks(self._findings[sha256])
            tools = {opener(each) for each in held if is_locked(each)} or self._keyed.get(sha256, ())
            if self._is_waiting(sha256) and (checks := tuple(name for name in _TESTING_CHECKS if name in tools)):
                seed = seed_in(held[0]) if len(held) == 1 else None
                yield _Locked(sha256, checks, seed, self._lists.near(sha256))

    def _turn(self, file: _Locked, first: WordList, later: Sequence[WordList]) -> _Turn | None:
        trials, lists = self._trials[file.sha256], (first, *file.near, *later)
        trials.ended = [each.stamp for each in lists if each.stamp in trials.ended]
        for listed in (each for each in lists if each.stamp not in trials.ended):
            words, (stamp, start) = listed.words(file.seed), trials.lists.get(listed.name, ("", 0))
            start = start if stamp == listed.stamp else 0
            if start < len(words):
                trials.finished = False
                return _Turn(file, listed, start, words[start : start + _TURN_WORDS])
            trials.ended.append(listed.stamp)
            passed_over = len(listed.origins) - len(words)  # they give another seed
            trials.words, self.words = trials.words + passed_over, self.words + passed_over
        trials.finished = True
        return None

    def _take(self, turns: dict[str, _Turn], seconds: float) -> None:
        def call(hashes: Hashes, data: bytes) -> tuple[list[Finding], int]:
            turn = turns[hashes[0]]
            return self._passes.workers.call(try_words, data, turn.file.checks, turn.words, seconds)

        def store(hashes: Hashes, result: tuple[list[Finding], int] | MepesdError) -> None:
            if isinstance(result, MepesdError):  # it is tried again next time
                self._unreadable.add(hashes[0])
                return
            (found, tried), (_, listed, start, _), trials = result, turns[hashes[0]], self._trials[hashes[0]]
            trials.lists[listed.name] = listed.stamp, start + tried
            trials.words, self.words = trials.words + tried, self.words + tried
            keys = [each.passphrase or "" for each in found]
            origins = (_discreet(listed.origins[key], key) for key in keys)
            self._keep(hashes[0], list(map(with_origin, found, origins)))

        silent = Monitor(lambda _: self._passes.monitor.check())
        replace(self._passes, monitor=silent)._send("", {(sha256,): seconds for sha256 in turns}, call, store)

    def try_words(self) -> None:
        """The locked files take turns, until each is open or has had every word, or the time is spent."""
        until, waiting, gathered_at = time.monotonic() + self._seconds, deque(self._locked()), -1
        while waiting and self._seconds > 0:
            self._passes.monitor.report(self._stage)
            if gathered_at != len(self.found):  # an opened file gives a key, and its message may give another
                known = dict.fromkeys(self._case.holdings.keys(), "the password of a backup") | self._passphrases()
                first = WordList("known", sorted(known), dict(sorted(known.items())).copy)
                later, gathered_at = [self._lists.recovered(self._paths), *self._lists.shared], len(self.found)
            turns, done = {}, []
            while waiting and len(turns) < self._passes.workers.size:
                file = waiting.popleft()
                if turn := self._turn(file, first, later):
                    turns[file.sha256] = turn
                else:
                    done.append(file.sha256)
            with self._case.transaction():
                for sha256 in done:
                    self._case.checks.set_trials(sha256, self._trials[sha256])
            self._take(turns, min(_TURN_SECONDS, self._seconds))
            waiting.extend(turn.file for sha256, turn in turns.items() if self._is_waiting(sha256))
            self._seconds = until - time.monotonic()

    def _is_waiting(self, sha256: str) -> bool:
        return bool(locks(self._findings[sha256])) and sha256 not in self._unreadable

    # The known keys

    def try_keys(self) -> None:
        """On every file that a tool with a key can have written, the likeliest first."""
        passphrases, seeds = self._passphrases(), self._seeds()
        stamp, searched = stamp_of(*sorted(passphrases), *sorted(seeds)), {"steghide", "f5"}

        def own(sha256: str) -> Sequence[Finding]:
            return self._findings.get(sha256, ())

        def call(hashes: Hashes, data: bytes) -> list[Finding]:
            others = sorted(seeds.keys() - set(map(seed_in, own(hashes[0]))))
            return self._passes.workers.call(try_keys, data, sorted(passphrases), others)

        def explained(finding: Finding) -> Finding:
            if (seed := seed_in(finding)) and not finding.passphrase:
                path, chance = seeds[seed]  # a copy of the same picture repeats a header that chance made
                detail = f"{finding.detail}; it was found with the seed of “{path}”"
                return replace(finding, detail=detail, chance=max(finding.chance, chance))
            key = finding.passphrase or ""
            return with_origin(finding, _discreet(passphrases[key], key))

        def store(hashes: Hashes, result: list[Finding] | MepesdError) -> None:
            if not isinstance(result, MepesdError):
                self._trials[hashes[0]].keys = stamp
                self._keep(hashes[0], [explained(each) for each in result])

        queue = [
            sha256
            for sha256, ran in (self._keyed.items() if passphrases or seeds else ())
            if sha256 in self._paths
            and (passphrases or ran & searched)
            and self._trials[sha256].keys != stamp
            and not any(map(chosen_passphrase, own(sha256)))
        ]
        queue.sort(key=lambda sha256: (not own(sha256), -len(self._keyed[sha256])))
        tasks = {(sha256,): _READING_SECONDS for sha256 in queue}
        self._passes._send("Trying known keys on the other files", tasks, call, store)


def unlock(passes: Passes, deep: bool = False) -> bool:
    """Returns whether any file has a new finding. The next call goes on where this one stopped."""
    findings = passes.case.checks.findings()
    if not any(each.weight == Weight.TRACE for found in findings.values() for each in found):
        return False
    work, before = _Unlocking(passes, findings, DEEP_WORD_SECONDS if deep else WORD_SECONDS), -1
    while before != len(work.found):
        before = len(work.found)
        work.try_words()
        work.try_keys()
    if work.words or work.found:
        with passes.case.transaction():
            files = counted(len(set(work.found)), "file")
            passes.case.log(
                "keys tried", f"{counted(work.words, 'trial')} of the case's words; new findings in {files}"
            )
    return bool(work.found)
