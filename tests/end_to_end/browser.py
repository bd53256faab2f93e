"""Real Chromium for tests. A console error, an uncaught exception or a request to another host fails the test.

from tests.end_to_end.browser import browser, chromium  # noqa: F401

def test_the_page_has_a_title(browser, service):
    page = browser.open(service.url)
    expect(page).to_have_title("Loopwright")
"""

import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import sync_playwright

from tests.tools import need

DESKTOP = {"width": 1360, "height": 900}
PHONE = {"width": 375, "height": 740}
FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
]


class Browser:
    """Opens pages, each with its own cookies and storage, and keeps what went wrong on them."""

    def __init__(self, chromium):
        self.chromium, self.contexts, self.problems, self.statuses = chromium, [], [], set()

    def open(self, url, viewport=DESKTOP, **options):
        """A Playwright page at `url`. Keywords go to `new_context`."""
        context = self.chromium.new_context(viewport=viewport, **options)
        self.contexts.append(context)
        context.set_default_timeout(30_000)
        home = urlsplit(url).netloc
        context.route(lambda address: urlsplit(address).netloc not in ("", home), self._refuse)
        context.on("console", self._logged)
        context.on("weberror", lambda caught: self.problems.append(f"uncaught: {caught.error}"))
        page = context.new_page()
        page.goto(url)
        return page

    def allow(self, *statuses):
        """Chromium logs every 4xx or 5xx answer as an error. A test that means to provoke one names it here."""
        self.statuses.update(statuses)

    def _refuse(self, route):
        self.problems.append(f"a request to another host: {route.request.url}")
        route.abort()

    def _logged(self, message):
        status = re.match(r"Failed to load resource: the server responded with a status of (\d+)", message.text)
        if message.type == "error" and not (status and int(status[1]) in self.statuses):
            self.problems.append(f"console: {message.text} ({message.location['url']})")

    def close(self):
        for context in self.contexts:
            context.close()


# Playwright runs an event loop in this thread, under which Django's ORM refuses to work, so it ends with the module.
@pytest.fixture(scope="module")
def chromium():
    program = need("chromium")
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=FLAGS)
        yield launched
        launched.close()


@pytest.fixture
def browser(chromium):
    opened = Browser(chromium)
    yield opened
    opened.close()
    assert not opened.problems, "\n".join(opened.problems)
