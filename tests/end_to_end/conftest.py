import pytest
from playwright.sync_api import expect, sync_playwright

from tests.support.browser import FLAGS, Browser
from tests.support.tools import need

expect.set_options(timeout=30_000)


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
