from datetime import timedelta

import pytest
from django.utils import timezone
from standardwebhooks import Webhook as Reference

from games.models import Delivery, Webhook
from games.services.webhooks import delivering, managing, posting
from games.services.work import courier
from tests.support.launcher import wait_until
from tests.support.service import Killed
from tests.support.webhooks import add_webhook, deliver


@pytest.fixture
def webhook(db, receiver):
    return add_webhook(receiver.url)


def add_delivery(webhook, event="msg_1", **fields):
    return Delivery.objects.create(webhook=webhook, event=event, type="cohort.closed", data={"cohort": "c"}, **fields)


def skip_the_wait():
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    Webhook.objects.update(rests_until=timezone.now())


def test_a_failure_is_tried_again_later_with_the_same_id_until_it_arrives(webhook, receiver):
    add_delivery(webhook)
    receiver.answers += [(500, {}), (404, {})]
    for seconds in delivering.BACK_OFF[:2]:
        start = timezone.now()
        deliver()
        assert Delivery.objects.get().due_at >= start + timedelta(seconds=seconds)
        skip_the_wait()
    deliver()
    assert Delivery.objects.values_list("state", "attempts", "answer").get() == ("delivered", 3, "204 No Content")
    assert [each.id for each in receiver.received] == ["msg_1"] * 3
    assert all(Reference(webhook.secret).verify(each.body, each.headers) for each in receiver.received)


def test_a_courier_that_is_killed_before_it_notes_the_answer_loses_nothing(webhook, receiver, monkeypatch):
    add_delivery(webhook)
    post = posting.post

    def post_and_die(*arguments):
        post(*arguments)
        raise Killed

    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(posting, "post", post_and_die)
        deliver()
    deliver()
    assert [each.id for each in receiver.received] == ["msg_1"] * 2


def test_one_event_that_the_receiver_chokes_on_holds_up_no_other(webhook, receiver):
    add_delivery(webhook), add_delivery(webhook, "msg_2")
    receiver.answers.append((500, {}))
    deliver()
    assert list(Delivery.objects.order_by("pk").values_list("state", flat=True)) == ["waiting", "delivered"]


def test_a_receiver_that_asks_for_a_rest_gets_it(webhook, receiver):
    add_delivery(webhook), add_delivery(webhook, "msg_2")
    receiver.answers.append((429, {"Retry-After": "900"}))
    start = timezone.now()
    deliver()
    assert len(receiver.received) == 1
    assert Webhook.objects.get().rests_until >= start + timedelta(seconds=900)


def test_gone_switches_the_webhook_off(webhook, receiver):
    add_delivery(webhook), add_delivery(webhook, "msg_2")
    receiver.answers.append((410, {}))
    deliver()
    assert (len(receiver.received), Webhook.objects.get().active) == (1, False)


@pytest.mark.parametrize("others_arrived", [False, True])
def test_the_last_failure_switches_off_only_a_webhook_that_has_taken_nothing_since(webhook, receiver, others_arrived):
    add_delivery(webhook, attempts=len(delivering.BACK_OFF))
    Webhook.objects.update(delivered_at=timezone.now() if others_arrived else None)
    receiver.answers.append((500, {}))
    deliver()
    assert (Delivery.objects.get().state, Webhook.objects.get().active) == ("failed", others_arrived)


def test_only_old_deliveries_that_are_settled_are_forgotten(webhook):
    old = timezone.now() - managing.KEPT - timedelta(hours=1)
    add_delivery(webhook, "settled", created_at=old, due_at=None)
    add_delivery(webhook, "waiting", created_at=old)
    add_delivery(webhook, "recent", due_at=None)
    managing.forget_old()
    assert sorted(Delivery.objects.values_list("event", flat=True)) == ["recent", "waiting"]


def test_a_slow_receiver_holds_up_no_other_and_gets_one_thread(network, monkeypatch):
    slow, quick = network.receiver(), network.receiver()
    slow.flowing.clear()
    errands = {each.url: lambda each=each: posting.post(each.url, "whsec_", "msg_1", b"{}") for each in (slow, quick)}
    monkeypatch.setattr(courier, "_errands", lambda: errands)
    running = courier.Courier()
    wait_until(lambda: running.look() or (len(quick.received) >= 3 and slow.received))
    assert len(slow.received) == 1
    slow.flowing.set()
    for thread in running._threads.values():
        thread.join()
