"""Managing webhooks, at the desk and through the API."""

import pytest

from games.models import Delivery, Webhook
from tests.support.cohorts import Student, add_cohort
from tests.support.staff import Staff
from tests.support.webhooks import add_webhook, deliver

pytestmark = pytest.mark.usefixtures("network")


@pytest.fixture
def teacher(cubes):
    teacher = Staff("tess", group="Teachers")
    teacher.cohort = add_cohort(teacher, cubes)
    return teacher


def test_an_owner_adds_a_webhook_sees_its_delivery_and_repeats_it(teacher, cubes, receiver):
    page = teacher.send("webhook/add/", url=receiver.url, cohort=teacher.cohort.pk, events=["assertion.judged"])
    webhook = Webhook.objects.get()
    assert webhook.secret in page.text
    Student("<b>sam</b>", teacher.cohort).play(cubes, "k == k")
    receiver.answers.append((500, {}))
    deliver()
    delivery = Delivery.objects.get()
    assert "500 Internal Server Error" in teacher.read("delivery/", webhook=webhook.pk)
    assert "&lt;b&gt;sam" in teacher.read(f"delivery/{delivery.pk}/change/")

    teacher.act("delivery/", "repeat", [delivery.pk])
    deliver()
    assert [each.id for each in receiver.received] == [delivery.event] * 2
    teacher.send(f"webhook/{webhook.pk}/change/", url=receiver.url, events=["goal.proved"], cohort="")
    assert Webhook.objects.values_list("active", "events", "cohort").get() == (
        False,
        ["goal.proved"],
        teacher.cohort.pk,
    )
    teacher.send(f"webhook/{webhook.pk}/delete/", post="yes")
    assert not Delivery.objects.exists()


def test_the_api_does_the_same(teacher, cubes, receiver):
    made = teacher.post("staff/webhooks/", url=receiver.url, cohort="class").json()
    assert teacher.get("staff/webhooks/").json()["results"] == [made]
    Student("sam", teacher.cohort).play(cubes, "k == k")
    deliver()
    (listed,) = teacher.get(f"staff/webhooks/{made['id']}/deliveries/").json()["results"]
    assert (listed["state"], listed["event"]) == ("delivered", receiver.received[0].id)
    assert teacher.post(f"staff/deliveries/{listed['id']}/repeat/").status_code == 204
    deliver()
    assert len(receiver.received) == 2
    assert teacher.delete(f"staff/webhooks/{made['id']}/").status_code == 204
    assert not Webhook.objects.exists()


def test_a_private_address_is_refused_as_it_is_given(boss, receiver, settings):
    settings.WEBHOOK_NETWORKS = []
    assert "is private" in boss.send("webhook/add/", url=receiver.url, events=["goal.proved"]).text
    assert "is private" in boss.post("staff/webhooks/", url=receiver.url).json()["detail"]
    assert not Webhook.objects.exists()


def test_an_owner_reaches_no_webhook_of_the_public_or_of_another_cohort(teacher, boss, cubes, ada, receiver):
    other = add_cohort(boss, cubes, slug="other")
    webhooks = add_webhook(receiver.url), add_webhook(receiver.url, other)
    ada.play(cubes, "k == k"), Student("sam", other).play(cubes, "k == k")
    deliver()
    for cohort in ("", other.pk):
        assert teacher.send("webhook/add/", url=receiver.url, cohort=cohort, events=["goal.proved"]).context["errors"]
    assert teacher.post("staff/webhooks/", url=receiver.url).status_code == 403
    assert teacher.post("staff/webhooks/", url=receiver.url, cohort="other").status_code == 404
    assert teacher.listed("webhook/") == teacher.listed("delivery/") == teacher.get("staff/webhooks/").json()["results"]
    for webhook in webhooks:
        delivery = webhook.deliveries.get().pk
        for page in (f"webhook/{webhook.pk}/change/", f"webhook/{webhook.pk}/delete/", f"delivery/{delivery}/change/"):
            assert teacher.open(page).status_code == 302
        assert teacher.get(f"staff/webhooks/{webhook.pk}/deliveries/").status_code == 404
        assert teacher.delete(f"staff/webhooks/{webhook.pk}/").status_code == 404
        assert teacher.post(f"staff/deliveries/{delivery}/repeat/").status_code == 404
        teacher.act("delivery/", "repeat", [delivery])
    assert (Webhook.objects.count(), Delivery.objects.filter(state="delivered").count()) == (2, 2)


def test_the_permission_gives_the_public_games_webhooks_and_no_cohorts(teacher, receiver):
    add_webhook(receiver.url, teacher.cohort)
    keeper = Staff("kim", may=["change_webhook"])
    made = keeper.post("staff/webhooks/", url=receiver.url, events=["leader.changed"]).json()
    assert (made["cohort"], keeper.listed("webhook/")) == (None, [made["id"]])
