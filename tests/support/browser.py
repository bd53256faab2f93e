"""Real Chromium for tests. A console error, an uncaught exception or a request to another host fails the test."""

import re
from urllib.parse import urlsplit

from playwright.sync_api import expect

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


def box(page):
    return page.get_by_label("What is true in every row?")


def press(page, name):
    page.get_by_role("button", name=name).click()


def expect_verdict(page, verdict):
    expect(page.locator(".verdict-head .badge")).to_contain_text(verdict)


def play(page, text, verdict):
    box(page).fill(text)
    box(page).press("Enter")
    expect(page.locator(".verdict-head code")).to_have_text(text)
    expect_verdict(page, verdict)
