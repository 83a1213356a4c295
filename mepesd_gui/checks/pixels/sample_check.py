"""What the checks of samples have in common."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from mepesd_gui.checks.interface import Check
from mepesd_gui.checks.payloads import from_base64, kind_of, recognise
from mepesd_gui.checks.pixels.streams import channels_of
from mepesd_gui.imaging.image_file import ImageFile, Samples
from mepesd_gui.records.arrays import Array
from mepesd_gui.records.findings import Finding

LARGEST_CHANCE = 1e-5  # a weaker match is junk that someone would have to sift


class Trace(NamedTuple):
    finding: Finding
    draw: Callable[[], Array] | None  # the pixels that hold it


class SampleCheck(Check):
    needs = ""  # channels that the tool always writes

    def applies_to(self, file: ImageFile) -> bool:
        samples = file.samples
        return samples is not None and samples.values.size > 0 and set(self.needs) <= set(channels_of(samples))

    @abstractmethod
    def traces(self, file: ImageFile, samples: Samples, passphrases: Sequence[str]) -> Iterator[Trace]: ...

    def is_worth_listing(self, finding: Finding) -> bool:
        return finding.chance <= LARGEST_CHANCE

    def _strong_traces(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Trace]:
        if file.samples is not None:
            traces = self.traces(file, file.samples, passphrases)
            yield from (each for each in traces if self.is_worth_listing(each.finding))

    def find(self, file: ImageFile, passphrases: Sequence[str]) -> Iterator[Finding]:
        return (each.finding for each in self._strong_traces(file, passphrases))

    def locate(self, file: ImageFile, finding: Finding) -> Array | None:
        for trace in self._strong_traces(file, [finding.passphrase or ""]):
            if finding.detail.startswith(trace.finding.detail) and trace.draw:
                return trace.draw()
        return None

    def recovered(
        self, detail: str, payload: bytes, reproduce: str, chance: float = 0.0, passphrase: str | None = None
    ) -> Finding:
        return Finding(
            self.name,
            detail,
            chance=chance,
            payload=payload,
            payload_kind=kind_of(payload),
            reproduce=reproduce,
            passphrase=passphrase,
        )


def base64_content(payload: bytes) -> tuple[bytes, str] | None:
    """What a payload holds if it is base64 of something recognised, with the words for it."""
    content = from_base64(payload)
    if content and (found := recognise(content)) and (not found.is_text or found.length == len(content)):
        return content, f"{found.description} as base64"
    return None
