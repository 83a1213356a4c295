"""Fit detectors and networks to covers."""
