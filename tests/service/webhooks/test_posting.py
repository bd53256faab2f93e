import ssl
import subprocess

import pytest
from standardwebhooks import Webhook as Reference
from standardwebhooks import WebhookVerificationError

from games.models.webhooks import new_secret
from games.services.webhooks import addresses, posting
from tests.support.tools import need

SECRET = new_secret()


def post(url, body=b"{}"):
    return posting.post(url, SECRET, "msg_1", body)


def named(receiver, scheme="http"):
    return f"{scheme}://grader.test:{receiver.server_port}/hook"


def test_the_reference_library_accepts_the_signature_and_no_other_body_or_secret(receiver):
    assert post(receiver.url, '{"name": "Zoë 李"}'.encode()).status == 204
    ((headers, body),) = receiver.received
    assert Reference(SECRET).verify(body, headers) == {"name": "Zoë 李"}
    for secret, sent in ((SECRET, body + b" "), (new_secret(), body)):
        with pytest.raises(WebhookVerificationError):
            Reference(secret).verify(sent, headers)


def test_loopback_is_refused_by_number_and_by_name_unless_it_is_allowed(network, receiver, settings):
    settings.WEBHOOK_NETWORKS, network.names["grader.test"] = [], ["127.0.0.1"]
    assert {post(receiver.url), post(named(receiver))} == {posting.Reply(None, addresses.PRIVATE)}
    assert (receiver.received, network.stopped) == ([], [])


def test_a_name_is_looked_up_once_and_its_private_addresses_are_never_tried(network, receiver):
    network.names["grader.test"] = ["127.0.0.2", "127.0.0.1"]
    assert post(named(receiver)).status == 204
    assert (network.looked_up.count("grader.test"), network.stopped) == (1, [])
    assert receiver.received[0].headers["host"] == f"grader.test:{receiver.server_port}"


def test_the_next_address_is_tried_when_one_does_not_answer(network, receiver, settings):
    settings.WEBHOOK_NETWORKS = [settings.WEBHOOK_NETWORKS[0].supernet(8)]
    network.names["grader.test"] = ["127.0.0.2", "127.0.0.1"]
    assert post(named(receiver)).status == 204
    assert network.stopped == [("127.0.0.2", receiver.server_port)]


@pytest.mark.parametrize("status", [301, 302, 307, 308])
def test_a_redirect_is_not_followed(network, receiver, status):
    inner = network.receiver()
    receiver.answers.append((status, {"Location": inner.url}))
    reply = post(receiver.url)
    assert (reply.status, "not followed" in reply.words, inner.received) == (status, True, [])


def test_a_proxy_in_the_environment_is_not_used(network, receiver, monkeypatch):
    proxy = network.receiver()
    monkeypatch.setenv("http_proxy", proxy.url)
    monkeypatch.setenv("no_proxy", "")
    assert (post(receiver.url).status, proxy.received) == (204, [])


def test_a_receiver_that_never_answers_is_given_up_on(receiver, monkeypatch):
    monkeypatch.setattr(posting, "SECONDS", 0.05)
    receiver.flowing.clear()
    assert post(receiver.url) == posting.Reply(None, "No answer came in time.")


@pytest.mark.parametrize("url", ["https://unknown.test/", "https://" + "a" * 300 + ".test/", "http://xn--/"])
def test_a_name_that_leads_nowhere_is_a_failure_and_no_crash(network, url):
    assert post(url).status is None


def test_a_certificate_must_be_trusted_and_bear_the_name(network, tmp_path, monkeypatch):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    making = "req -x509 -newkey ed25519 -nodes -subj /CN=grader.test -addext subjectAltName=DNS:grader.test"
    subprocess.run([need("openssl"), *making.split(), "-keyout", key, "-out", certificate], check=True)
    serving = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    serving.load_cert_chain(certificate, key)
    receiver = network.receiver(tls=serving)
    network.names = {"grader.test": ["127.0.0.1"], "other.test": ["127.0.0.1"]}
    url = named(receiver, "https")
    assert "CERTIFICATE_VERIFY_FAILED" in post(url).words
    monkeypatch.setattr(posting, "_tls", lambda: ssl.create_default_context(cafile=certificate))
    assert "mismatch" in post(url.replace("grader", "other")).words
    assert post(url).status == 204
