import pytest

from tests.support.staff import Staff


@pytest.fixture
def boss(db):
    return Staff("boss", is_superuser=True)


@pytest.fixture
def reviewer(db):
    return Staff("rita", group="Reviewers")
