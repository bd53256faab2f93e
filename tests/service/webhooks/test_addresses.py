from ipaddress import ip_address, ip_network

import pytest
from django.core.exceptions import ValidationError

from games.services.webhooks import addresses

PRIVATE = """
    127.0.0.1 127.9.9.9 0.0.0.0 10.0.0.1 172.16.0.1 192.168.1.1 169.254.0.9 100.64.0.1 192.0.0.192 198.18.0.1
    224.0.0.1 240.0.0.1 255.255.255.255 :: ::1 fe80::1 fe80::1%eth0 fc00::1 fec0::1 ff0e::1 ::ffff:127.0.0.1
    ::ffff:10.0.0.1 ::127.0.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::1 2001:0:a00:1::1
"""


@pytest.mark.parametrize("address", PRIVATE.split())
def test_an_address_that_is_not_a_public_hosts_is_refused(address):
    assert not addresses.is_allowed(ip_address(address), [])


@pytest.mark.parametrize("address", ["11.0.0.1", "172.32.0.1", "2a00::1", "::ffff:11.0.0.1", "64:ff9b::11.0.0.1"])
def test_a_public_address_is_allowed(address):
    assert addresses.is_allowed(ip_address(address), [])


def test_the_operator_allows_only_the_networks_that_they_name():
    named = [ip_network("10.1.0.0/16"), ip_network("fd00::/8")]
    tried = ["10.1.2.3", "::ffff:10.1.2.3", "fd00::5", "10.2.0.1", "127.0.0.1"]
    assert [addresses.is_allowed(ip_address(each), named) for each in tried] == [True, True, True, False, False]


@pytest.mark.parametrize(
    ("url", "why"),
    [
        ("http://127.0.0.1:9000/", "private"),
        ("http://[::1]/", "private"),
        ("https://LOCALHOST./a", "private"),
        ("https://app.localhost/a", "private"),
        ("ftp://example.org/", "whole address"),
        ("example.org/hook", "whole address"),
        ("https:///hook", "whole address"),
        ("https://example.org:99999/", "whole address"),
        ("https://[oops/", "whole address"),
        ("https://example.org/a\nb", "whole address"),
        ("https://me:secret@example.org/", "Leave out"),
    ],
)
def test_a_url_that_is_plainly_wrong_is_refused_with_the_cause(url, why):
    with pytest.raises(ValidationError, match=why):
        addresses.validate_url(url)


def test_a_name_is_taken_without_being_looked_up(network):
    addresses.validate_url("https://grader.example/hook?key=1")
    assert network.looked_up == []
