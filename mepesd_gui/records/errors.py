"""Errors whose message is written for the analyst."""


class MepesdError(Exception):
    """Something the user can understand and usually put right."""


class CaseError(MepesdError):
    """The case file cannot be opened or written."""


class ModelError(MepesdError):
    """A model file is missing, altered or of the wrong kind."""


class UnusableImage(MepesdError):
    """A file cannot be analysed; the message is the reason for the skip."""


class EvidenceUnavailable(MepesdError):
    """A file is gone, unreadable or no longer the one that was imported."""


class Cancelled(MepesdError):
    """The user stopped the work. What was stored stays stored."""

    def __init__(self, message: str = "Stopped. What was finished is kept.") -> None:
        super().__init__(message)


class WorkerLost(UnusableImage):
    """A worker process crashed or hung."""


class FeaturesMissing(MepesdError):
    """A ranking needs a detector that has not been run on the case."""
