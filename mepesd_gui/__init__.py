"""MEPESD: find which of many people hide data in the images they share."""

__version__ = "0.5.0"
