"""The exported guard plays in a page that is opened as a file."""

from pathlib import Path

PAGE = Path(__file__).parents[3] / "examples/browser/index.html"
SEEDED = "let seed = 1; Math.random = () => (seed = (seed * 48271) % 2147483647) / 2147483647;"
IDLE = "export class Clone { act() { return { params: { sx: 0, sy: 0 } }; } } // idle"


def test_the_guard_kills_and_another_can_take_its_place(browser):
    page, problems = browser.new_page(), []
    page.on("pageerror", lambda error: problems.append(error))
    page.add_init_script(SEEDED)
    page.clock.install()
    page.goto(PAGE.as_uri())

    def kills_of(text):
        page.locator("pre", has_text=text).wait_for(state="attached")
        page.clock.run_for(20_000)
        return int(page.inner_text("#kills"))

    assert kills_of("Written by brain export") >= 3
    idle = {"name": "idle.js", "mimeType": "text/javascript", "buffer": IDLE.encode()}
    page.set_input_files("input", idle)
    assert kills_of("// idle") == 0
    assert not problems
    page.close()
