import pytest
from django.db import OperationalError

from games.services.levels import offering

JSON = "application/json"


@pytest.mark.parametrize(
    ("method", "path", "body", "kind", "status", "code"),
    [
        ("GET", "nowhere/", "", JSON, 404, "not_found"),
        ("POST", "players", "{}", JSON, 404, "not_found"),
        ("GET", "players/a%00b/", "", JSON, 404, "not_found"),
        ("GET", f"assertions/{10**30}/", "", JSON, 404, "not_found"),
        ("PUT", "levels/", "{}", JSON, 405, "method_not_allowed"),
        ("POST", "players/", "{", JSON, 400, "parse_error"),
        ("POST", "players/", b"\xff\xfe\xfd", JSON, 400, "parse_error"),
        pytest.param("POST", "players/", "[" * 100_000, JSON, 400, "parse_error", id="nested"),
        ("POST", "players/", "[]", JSON, 400, "bad_request"),
        ("POST", "players/", "null", JSON, 400, "bad_request"),
        ("POST", "players/", '{"name": "a\\ud800"}', JSON, 400, "bad_request"),
        ("POST", "tokens/", '{"name": "a", "password": "a\\u0000"}', JSON, 400, "bad_request"),
        pytest.param("POST", "players/", " " * 1_000_000, JSON, 413, "too_large", id="large"),
        ("POST", "players/", "name=a", "text/plain", 415, "unsupported_media_type"),
        ("GET", "leaderboard/?around=%00", "", JSON, 400, "bad_request"),
        ("GET", "leaderboard/?cursor=1-2", "", JSON, 400, "bad_request"),
        ("GET", "assertions/?changed_since=0001-01-01T00:00:00%2B23:00", "", JSON, 400, "bad_request"),
    ],
)
def test_every_error_has_one_shape(ada, method, path, body, kind, status, code):
    response = ada.http.generic(method, f"/api/v1/{path}", body, kind)
    assert (response.status_code, response.json()["code"]) == (status, code)
    assert response.json()["detail"]


@pytest.mark.parametrize(("error", "status"), [(ZeroDivisionError("secret"), 500), (OperationalError("secret"), 503)])
def test_our_own_failure_has_that_shape_and_gives_nothing_away(nobody, monkeypatch, error, status):
    def fail(*_):
        raise error

    monkeypatch.setattr(offering, "playable", fail)
    nobody.http.raise_request_exception = False
    response = nobody.get("levels/")
    assert (response.status_code, set(response.json())) == (status, {"code", "detail"})
    assert "secret" not in response.text


def test_only_origins_that_the_setting_names_may_call_the_api(nobody, settings):
    settings.CORS_ALLOWED_ORIGINS = ["https://game.example"]
    allowed, other = (nobody.get("levels/", {"Origin": f"https://{host}.example"}) for host in ("game", "other"))
    assert allowed["Access-Control-Allow-Origin"] == "https://game.example"
    assert "Access-Control-Allow-Origin" not in other


def test_a_failed_health_check_is_not_logged_as_an_error(db, client, caplog, monkeypatch):
    monkeypatch.setattr(offering, "starting_up", lambda: True)
    assert (client.get("/healthz").status_code, caplog.records) == (503, [])
