"""Fixtures for boards."""

import pytest

from scoring import budgets


@pytest.fixture
def patient_brushes(monkeypatch):
    """A stroke gets its CPU time however busy the machine is."""
    monkeypatch.setattr(budgets, "STROKE_BY_CLOCK", 600)


@pytest.fixture
def board(db):
    from tests.support.board_play import add_board

    return add_board()
