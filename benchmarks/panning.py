"""How long a frame takes while the page pans a board of 20,000 variables: python -m benchmarks.panning

Chromium runs without a graphics card, as in the tests. The pointer moves once a frame, through the page's own
handlers. A frame's time is the clock's between two frames, and its CPU time is that of the page's main thread.
"""

import statistics
from tempfile import TemporaryDirectory

from playwright.sync_api import Page, sync_playwright

from tests.support.browser import FLAGS, Browser
from tests.support.launcher import Service
from tests.support.tools import need

FRAMES = 180
DRAG = """async (frames) => {
  const canvas = document.querySelector(".graph"), box = canvas.getBoundingClientRect(), times = [];
  for (let frame = 0; frame <= frames; frame++) {
    const [clientX, clientY] = [box.x + 400 + 250 * Math.sin(frame / 20), box.y + 300 + 150 * Math.sin(frame / 31)];
    canvas.dispatchEvent(new PointerEvent("pointermove", { pointerId: 1, clientX, clientY, buttons: 1 }));
    times.push(await new Promise(requestAnimationFrame));
  }
  return times.slice(1).map((time, frame) => time - times[frame]);
}"""


def pan(page: Page, name: str) -> None:
    devtools, box = page.context.new_cdp_session(page), page.locator(".graph").bounding_box()
    devtools.send("Performance.enable", {"timeDomain": "threadTicks"})

    def used() -> float:
        metrics = devtools.send("Performance.getMetrics")["metrics"]
        return next(each["value"] for each in metrics if each["name"] == "TaskDuration") * 1000

    page.mouse.move(box["x"] + 300, box["y"] + 300)
    page.mouse.down()
    page.wait_for_timeout(1000)
    started = used()
    times = page.evaluate(DRAG, FRAMES)
    moving = used()
    page.mouse.up()
    page.wait_for_timeout(1500)
    clock = f"median {statistics.median(times):.1f} ms, 95th percentile {statistics.quantiles(times, n=20)[-1]:.1f} ms"
    print(f"{name}: {clock}; {(moving - started) / FRAMES:.1f} ms of CPU a frame, and {used() - moving:.0f} ms at rest")


def main() -> None:
    with TemporaryDirectory() as folder, Service(folder, LOOPWRIGHT_JUDGE_WORKERS=1) as service:
        service.manage("make_boards", "--variables", 20_000, "--seed", 12, "--seconds", 2)
        with sync_playwright() as playwright:
            browser = Browser(playwright.chromium.launch(executable_path=need("chromium"), args=FLAGS))
            page = browser.open(f"{service.url}/#/board/district-20000-12")
            for name, clicks in (("The whole board", 0), ("4 times closer", 3), ("27 times closer", 4)):
                for _ in range(clicks):
                    page.get_by_role("button", name="Zoom in").click()
                pan(page, name)


if __name__ == "__main__":
    main()
