"""Open what is locked: try the case's own words on the files that may need them, and each known key on every file."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import islice
from typing import NamedTuple

from mepesd_gui.checks.keys import try_keys, try_words
from mepesd_gui.evidence.words import HINT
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
    origin_of,
    seed_in,
    with_origin,
)
from mepesd_gui.records.progress import Monitor
from mepesd_gui.report.words import counted
from mepesd_gui.workflows.passes import SEARCHING, Hashes, Passes
from mepesd_gui.workflows.word_lists import WordList, WordLists, stamp_of
from mepesd_gui.workflows.work_order import SEARCH_SECONDS, UNLOCKING, UnlockingAhead, key_seconds_for

_TURN_SECONDS, _TURN_WORDS = 2.0, 50_000  # then another file gets its turn
_WEAKEST_SEED = 1e-4  # a likelier header is too often chance to be worth reading the whole case again
# Nothing tests SilentEye's password, so some word of a long list would pass for it. Known keys are few enough.
_TESTING_CHECKS = tuple(name for name in KEYED_CHECKS if not name.startswith("silenteye"))
# Most of these show nothing at all without the passphrase. Steghide does, but only to a search that few files get.
_UNSEEN_CHECKS = ("steghide", "outguess", "pixelknot", "f5", "f5stegojs", "jphide", "openstego", "pixeljihad")
_HINTED_WORDS = 32


@dataclass(frozen=True)
class _Locked:
    sha256: str
    checks: tuple[str, ...]  # that may open it
    seed: Seed | None  # which its passphrase must give
    near: list[WordList]


class _Turn(NamedTuple):
    checks: tuple[str, ...]
    listed: WordList
    start: int
    words: Sequence[str]


def _credited(finding: Finding, origins: Mapping[str, str]) -> Finding:
    """With its passphrase's origin, unless that would give it away: it may be a sender's, a chat's or a file's name."""
    key = finding.passphrase or ""
    return with_origin(
        finding, "a name or a text in the case" if key.casefold() in origins[key].casefold() else origins[key]
    )


def _has_trace(findings: Sequence[Finding]) -> bool:
    return any(each.weight == Weight.TRACE for each in findings)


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
        self._stage = f"Trying the case's words, for at most {seconds:g} s"
        self.words = 0
        self.found: list[str] = []  # the hash of a file, each time that it gains findings

    def _passphrases(self) -> dict[str, str]:
        """Each with its origin, which an earlier release did not record."""
        origins: dict[str, str] = {}
        for sha256, found in self._findings.items():
            for each in filter(chosen_passphrase, found):
                origins.setdefault(
                    chosen_passphrase(each), origin_of(each) or f"the opening of “{self._paths[sha256]}”"
                )
        return origins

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
            tools = {opener(each) for each in held if is_locked(each)} or self._keyed.get(sha256, set())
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
                return _Turn(file.checks, listed, start, words[start : start + _TURN_WORDS])
            trials.ended.append(listed.stamp)
            passed_over = len(listed.origins) - len(words)  # they give another seed
            trials.words, self.words = trials.words + passed_over, self.words + passed_over
        trials.finished = True
        return None

    def _take(self, turns: dict[str, _Turn], advance: Callable[[Trials, _Turn, int], None]) -> None:
        """`advance` notes how many words a file has had."""
        seconds = min(_TURN_SECONDS, self._seconds)

        def call(hashes: Hashes, data: bytes) -> tuple[list[Finding], int]:
            turn = turns[hashes[0]]
            return self._passes.workers.call(try_words, data, turn.checks, turn.words, seconds)

        def store(hashes: Hashes, result: tuple[list[Finding], int] | MepesdError) -> None:
            if isinstance(result, MepesdError):  # it is tried again next time
                self._unreadable.add(hashes[0])
                return
            (found, tried), turn = result, turns[hashes[0]]
            advance(self._trials[hashes[0]], turn, tried)
            self.words += tried
            self._keep(hashes[0], [_credited(each, turn.listed.origins) for each in found])

        self._passes.monitor.report(self._stage)
        silent = Monitor(lambda _: self._passes.monitor.check())
        replace(self._passes, monitor=silent).send("", {(sha256,): seconds for sha256 in turns}, call, store)

    def try_hints(self, hinted: Sequence[str]) -> None:
        """On files with no trace that were sent amid talk of a password. This takes at most half of the time."""

        def advance(trials: Trials, *_: object) -> None:
            trials.hinted = True

        checks = {
            sha256: names
            for sha256 in hinted
            if sha256 in self._paths and not (self._trials[sha256].hinted or _has_trace(self._findings.get(sha256, ())))
            if (names := tuple(name for name in _UNSEEN_CHECKS if name in self._keyed.get(sha256, ())))
        }
        started, queue = time.monotonic(), iter(sorted(checks, key=lambda sha256: -len(checks[sha256])))
        while some := list(islice(queue, self._passes.workers.size)):
            near = {sha256: self._lists.near(sha256)[0] for sha256 in some}
            turns = {each: _Turn(checks[each], it, 0, it.words(None)[:_HINTED_WORDS]) for each, it in near.items()}
            self._take(turns, advance)
            if time.monotonic() - started > self._seconds / 2:
                break
        self._seconds -= min(time.monotonic() - started, self._seconds / 2)

    def try_words(self) -> None:
        """The locked files take turns, until each is open or has had every word, or the time is spent."""

        def advance(trials: Trials, turn: _Turn, tried: int) -> None:
            trials.lists[turn.listed.name] = turn.listed.stamp, turn.start + tried
            trials.words += tried

        waiting, gathered_at = deque(self._locked() if self._seconds > 0 else ()), -1
        until = time.monotonic() + self._seconds
        while waiting and self._seconds > 0:
            self._passes.monitor.check()
            if gathered_at != len(self.found):  # an opened file gives a key, and its message may give another
                known = dict.fromkeys(self._case.holdings.keys(), "the password of a backup") | self._passphrases()
                first = WordList("known", sorted(known), dict(sorted(known.items())).copy)
                later, gathered_at = [self._lists.recovered(self._paths), *self._lists.shared], len(self.found)
            files = [waiting.popleft() for _ in range(min(len(waiting), self._passes.workers.size))]
            turns = {file.sha256: turn for file in files if (turn := self._turn(file, first, later))}
            with self._case.transaction():
                for file in files:
                    self._case.checks.set_trials(file.sha256, self._trials[file.sha256])
            if turns:
                self._take(turns, advance)
            waiting.extend(file for file in files if file.sha256 in turns and self._is_waiting(file.sha256))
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
            return _credited(finding, passphrases)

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
        seconds = {file.sha256: key_seconds_for(file) for file in self._case.queued()} if queue else {}
        tasks: dict[Hashes, float] = {(sha256,): seconds.get(sha256, 0) for sha256 in queue}
        self._passes.send(UNLOCKING, tasks, call, store)


def _word_seconds(deep: bool) -> float:
    return DEEP_WORD_SECONDS if deep else WORD_SECONDS


def expect_unlocking(passes: Passes, deep: bool) -> None:
    """Add it to the estimate of the time left, after `Passes.expect`. The passes add what they find."""
    case, to_do, tried = passes.case, passes.monitor.plan.to_do, passes.case.checks.trials()
    passes.ahead = UnlockingAhead(
        case.queued, _word_seconds(deep) * passes.workers.size, to_do[SEARCHING] / SEARCH_SECONDS
    )
    passes.ahead.add_hinted(len(set(case.messages.sent_amid(HINT)) - tried.keys()))
    for findings in [(), *(each for sha256, each in case.checks.findings().items() if sha256 not in tried)]:
        to_do[UNLOCKING] = passes.ahead.after(findings)


def unlock(passes: Passes, deep: bool = False) -> bool:
    """Returns whether any file has a new finding. The next call goes on where this one stopped."""
    findings, hinted = passes.case.checks.findings(), passes.case.messages.sent_amid(HINT)
    if not hinted and not any(map(_has_trace, findings.values())):
        passes.monitor.plan.to_do[UNLOCKING] = 0
        return False
    work, before = _Unlocking(passes, findings, _word_seconds(deep)), -1
    work.try_hints(hinted)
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
