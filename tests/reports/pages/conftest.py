import shutil

import pytest

VIEWPORT = {"width": 1000, "height": 640}


@pytest.fixture(scope="package")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if chromium is None:
        pytest.skip("chromium is not on PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="package")
def tab(browser):
    """One for all tests, since each new one starts a process."""
    page = browser.new_page(viewport=VIEWPORT)
    page.set_default_timeout(20_000)
    return page


@pytest.fixture
def visit(tab):
    """Open a file or a live view. It may ask for nothing else, and must not complain."""
    problems, homes = [], []

    def note_request(request):
        if not request.url.startswith(tuple(homes)):
            problems.append(f"asked for {request.url}")

    def note(problem):
        problems.append(str(problem))

    def open_page(where):
        homes.append(where if isinstance(where, str) else where.as_uri())
        tab.goto(homes[-1])
        return tab

    listeners = {"request": note_request, "console": note, "pageerror": note}
    for event, listener in listeners.items():
        tab.on(event, listener)
    yield open_page
    intruded = tab.evaluate("window.intruded")
    for event, listener in listeners.items():
        tab.remove_listener(event, listener)
    tab.goto("about:blank")
    tab.set_viewport_size(VIEWPORT)
    tab.emulate_media(color_scheme="light")
    assert not problems
    assert not intruded
