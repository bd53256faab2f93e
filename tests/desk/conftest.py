import pytest

from tests.desk.staff import Staff


@pytest.fixture
def boss(db):
    return Staff("boss", is_superuser=True)


@pytest.fixture
def reviewer(db):
    return Staff("rita", group="Reviewers")
