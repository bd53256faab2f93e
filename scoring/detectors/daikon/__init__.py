"""Daikon's checklist: fixed templates, tried on every row."""

from scoring.detectors.daikon.checklist import detect

__all__ = ["detect"]
