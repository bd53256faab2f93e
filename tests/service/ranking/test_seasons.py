from datetime import timedelta

import pytest
from django.core.exceptions import ValidationError
from django.utils import timezone

from games.models import Season
from tests.support.service import CUBE, FIRST


def test_an_award_belongs_to_the_season_of_its_submission_not_of_its_proof(cubes, ada, bob):
    ada.play(cubes, CUBE)
    now = timezone.now()
    Season.objects.create(slug="old", name="Old", starts_at=now - timedelta(days=1), ends_at=now)
    Season.objects.create(slug="new", name="New", starts_at=now)
    bob.play(cubes, FIRST)
    for season, name in (("old", "ada"), ("new", "bob")):
        assert [each["name"] for each in ada.get("leaderboard/", season=season).json()["results"]] == [name]
    assert [each["current"] for each in ada.get("seasons/").json()["results"]] == [False, True]


def test_seasons_cannot_overlap(db):
    now = timezone.now()
    Season.objects.create(slug="open", name="Open", starts_at=now)
    Season(slug="before", name="Before", starts_at=now - timedelta(days=1), ends_at=now).full_clean()
    with pytest.raises(ValidationError, match="overlaps"):
        Season(slug="later", name="Later", starts_at=now + timedelta(days=9)).full_clean()
