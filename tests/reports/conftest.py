"""A real browser, and the checks that every page must pass."""

import os
import shutil
from pathlib import Path

import pytest
from playwright.sync_api import sync_playwright

_FLAGS = [
    "--disable-background-networking",
    "--disable-component-update",
    # An emulated graphics card and each window's toolbar take as long as the page under test.
    "--disable-gpu",
    "--disable-software-rasterizer",
    "--disable-features=InitialWebUI,WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIReloadButton",
]


@pytest.fixture(scope="module")
def browser():
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    path = os.environ.get("CHROMIUM") or next(filter(None, map(shutil.which, names)), None)
    if path is None:
        (pytest.fail if os.environ.get("REQUIRE_BROWSER") else pytest.skip)(
            "no Chromium on PATH or in $CHROMIUM, so the pages were not tested in a browser"
        )
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path, args=_FLAGS)


@pytest.fixture
def opened(browser, baccarat):
    """Run a command and open its page, on a phone by default. Gives the page and the JSON."""
    pages, trouble = [], []

    def open_page(*words, width=390, unfold=False, **device):
        result = baccarat(*words, "--json", "--report", "page.html").json
        path = Path("page.html").resolve()
        page = browser.new_page(viewport={"width": width, "height": 800}, **device)
        pages.append(page)
        page.on(
            "console", lambda said: said.type in ("error", "warning") and trouble.append(said.text)
        )
        page.on("pageerror", lambda error: trouble.append(error))
        page.on("dialog", lambda dialog: trouble.append(dialog))
        page.on("request", lambda asked: asked.url != path.as_uri() and trouble.append(asked.url))
        page.goto(path.as_uri(), timeout=90_000)
        page.wait_for_selector("body[data-drawn]", timeout=90_000)
        if unfold:
            page.evaluate("document.querySelectorAll('details').forEach(fold => fold.open = true)")
            page.wait_for_selector(".chart:not(.js-plotly-plot)", state="detached", timeout=90_000)
            page.wait_for_selector("body[data-drawn]", timeout=90_000)
        assert path.stat().st_size < 7_000_000
        drawn = page.locator(".chart:visible:has(.js-line, .point, .hm image)")
        assert drawn.count() == page.locator(".chart:visible").count()
        assert page.locator(".modebar-btn, img").count() == 0
        assert page.evaluate("document.documentElement.scrollWidth") <= width
        assert "`" not in page.locator("main").text_content()
        assert page.evaluate(_BROKEN_NUMBERS) == []
        return page, result

    yield open_page
    for page in pages:
        page.close()
    assert trouble == []


# Numbers on show in tables that run over two lines, or past the edge of a phone.
_BROKEN_NUMBERS = """() => [...document.querySelectorAll("td:not(.cut)")].flatMap(cell => {
  const text = cell.firstChild, range = document.createRange();
  if (!text?.data || !cell.checkVisibility()) return [];
  return [...text.data.matchAll(/[\\d,.]+/g)].filter(number => {
    range.setStart(text, number.index);
    range.setEnd(text, number.index + number[0].length);
    const lines = range.getClientRects();
    return lines.length > 1 || (innerWidth < 700 && lines[0].right > innerWidth);
  }).map(String);
})"""
