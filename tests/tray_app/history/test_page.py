"""The page in real Chromium."""

import time

import pytest
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By

from support.browser import chromium, console_messages, requested_addresses, set_screen
from support.made_up_history import live
from support.needs import need_programs, need_shared
from support.waiting import wait_for
from tidelamp.core.times import iso_utc

MARKUP = "</script><img src=x onerror=alert(1)> <!--<script> {{ 7*7 }} &amp; <b>灯</b>"
MORNING = int(time.mktime((2025, 3, 3, 8, 0, 0, 0, 0, -1)))
TINT = "return getComputedStyle(document.body).getPropertyValue('--tint')"
PAINTED_COLUMNS = """
    const [id, colour] = arguments, canvas = document.querySelector(`#${id} canvas`);
    const wanted = colour.startsWith("#") ? colour : getComputedStyle(canvas).getPropertyValue(colour).trim();
    const rgb = wanted.match(/\\w\\w/g).map((part) => parseInt(part, 16));
    const copy = new OffscreenCanvas(canvas.width, canvas.height).getContext("2d");
    copy.drawImage(canvas, 0, 0);
    const pixels = copy.getImageData(0, 0, canvas.width, canvas.height).data;
    const columns = new Set();
    for (let at = 0; at < pixels.length; at += 4)
        if (pixels[at + 3] > 200 && rgb.every((part, i) => Math.abs(part - pixels[at + i]) < 6))
            columns.add((at / 4) % canvas.width);
    return [...columns].sort((one, other) => one - other);"""


@pytest.fixture(scope="module")
def browser():
    need_programs("chromium", "chromedriver")
    with chromium() as opened:
        yield opened


class Page:
    def __init__(self, browser, user):
        self.browser, self.user = browser, user
        self.path = user.home / "history.html"

    def open(self, place="", width=1320, dark=False):
        self.user.run("history", "--out", self.path)
        self.browser.get("about:blank")
        requested_addresses(self.browser)
        set_screen(self.browser, width, dark=dark)
        self.browser.get(self.path.as_uri() + place)

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def texts(self, selector):
        found = self.browser.find_elements(By.CSS_SELECTOR, selector)
        return [each.get_attribute("textContent") for each in found]

    def press(self, *keys):
        ActionChains(self.browser).send_keys(*keys).perform()

    def go(self, key, day):
        self.press(key)
        wait_for(lambda: self.find("#date").get_attribute("value") == day)

    def figure(self, name):
        return dict(zip(self.texts("#figures dt"), self.texts("#figures dd"), strict=True))[name]

    def painted(self, chart, colour):
        return self.browser.execute_script(PAINTED_COLUMNS, chart, colour)


@pytest.fixture
def page(browser, user):
    opened = Page(browser, user)
    yield opened
    assert console_messages(browser) == []
    own = (opened.path.as_uri(), "data:")
    assert [address for address in requested_addresses(browser) if not address.startswith(own)] == []


@pytest.fixture
def lived(folders, home):
    live(folders, home, days=12, now=MORNING + 15 * 3600, calls_a_day=60)


@pytest.fixture
def one_morning(user, home):
    """Two hours on battery, two asleep, and one on the charger."""
    rows = [(minute, 90 - minute / 4, "discharging") for minute in range(0, 121, 4)]
    rows += [(240 + minute, 58 + minute / 2, "charging") for minute in range(0, 61, 4)]
    lines = [f"{iso_utc(MORNING + 60 * minute)},{percent},{state}" for minute, percent, state in rows]
    (home / "log.csv").write_text("\n".join(["time,percent,state", *lines]))
    user.run("battery", "import", "log.csv")


def test_a_new_user_is_told_how_to_begin(page):
    page.open()
    assert "tidelamp pulse" in page.find("#welcome").text
    assert not page.find("#history").is_displayed()


def test_markup_in_a_note_a_folder_or_a_project_is_shown_as_text(page, user, home, store):
    (home / "a&lt;b").mkdir()
    user.run("workspace", "add", "a&lt;b")
    user.run("pulse", MARKUP)
    with store.transaction() as connection:
        row = (time.time(), MARKUP, MARKUP)
        connection.execute(
            "INSERT INTO activity VALUES (NULL, ?, 'tool', 'Bash', ?, ?, '', 'ok', 'neither', 1)", row
        )
    page.open()
    assert page.texts("#pulses p") == [MARKUP]
    assert page.texts("#pulses small")[0].startswith("a&lt;b")
    assert page.texts("#runs td")[:2] == [MARKUP, MARKUP]
    page.press("/", "<b> (1)")
    assert page.texts("#pulses mark") == ["(1)", "<b>"]
    assert page.texts("main img, main b") == []


@pytest.mark.parametrize("log", ["macbook-air", "ubuntu-new"])
def test_a_real_log_shows_in_every_view(page, user, log):
    user.run("battery", "import", need_shared(f"battery/traces/{log}.csv"))
    page.open()
    for view in ("day", "week", "month"):
        page.find(f"#view-{view}").click()
        wait_for(lambda view=view: page.texts('.view[aria-pressed="true"]') == [view.title()])
        assert len(page.painted("charge", "--battery")) > 10
    assert len(page.painted("runtime", "--battery")) > 300


def test_sleep_is_a_gap_and_charging_is_marked(page, one_morning):
    page.open()
    on_battery, charging = page.painted("charge", "--battery"), page.painted("charge", "--charging")
    hour = charging[-1] - charging[0]
    assert (on_battery[-1] - on_battery[0]) / hour == pytest.approx(2, abs=0.1)
    assert (charging[0] - on_battery[-1]) / hour == pytest.approx(2, abs=0.1)
    assert page.figure("On battery") == "2 h 0 min30% of a charge used"
    assert page.figure("A full charge lasts") == "6 h 40 minat 15.0 %/h"


def test_a_chart_is_read_by_keyboard_and_by_mouse(page, one_morning):
    page.open()
    page.find("#charge").send_keys(Keys.HOME, Keys.ARROW_RIGHT)
    assert page.find("#battery output").text.endswith("89% · on battery")
    page.press(Keys.END)
    assert page.find("#battery output").text.endswith("88% · charging")
    ActionChains(page.browser).move_to_element_with_offset(page.find("#charge .u-over"), -30, 0).perform()
    wait_for(lambda: page.find("#battery output").text.endswith("60% · on battery"))


def test_keys_move_between_periods_and_back_returns(page, lived):
    page.open()
    assert page.figure("Pulses").startswith("6in")
    assert not page.find("#later").is_enabled()
    page.go(Keys.ARROW_LEFT, "2025-03-02")
    page.go("l", "2025-03-03")
    page.press("w")
    wait_for(lambda: page.figure("Pulses").startswith("42in"))
    page.go(Keys.ARROW_LEFT, "2025-02-24")
    assert page.figure("Pulses").startswith("30in")
    page.browser.back()
    wait_for(lambda: page.figure("Pulses").startswith("42in"))


def test_search_covers_all_time_and_leads_to_the_day(page, lived, home):
    with (home / "orbit/memory/pulse_log.md").open("a", encoding="utf-8") as journal:
        journal.write("## 2021-06-01 12:00 — The Lighthouse idea\n")
    page.open()
    page.press("/", "idea lighthouse")
    assert page.texts("#pulses p") == ["The Lighthouse idea"]
    page.find("#pulses a").click()
    wait_for(lambda: page.find("#date").get_attribute("value") == "2021-06-01")


def test_agents_cycles_and_health_are_drawn_from_the_store(page, lived, store):
    page.open("#month")
    made, read, calls = store.query(
        "SELECT sum(generative), sum(consumptive), sum(tool_calls) FROM work_days"
    )[0]
    assert page.figure("Energy balance").startswith(f"{made / (made + read):.0%}")
    assert page.figure("Agents’ tool calls").startswith(str(calls))
    assert sum(map(int, page.texts("#runs td:nth-child(3)"))) == calls
    assert page.texts("#runs td:nth-child(2)") == ["Claude Code", "Codex"]
    for chart, colour in (
        ("work", "--generative"),
        ("band", "#00C175"),
        ("health", "--battery"),
        ("coherence", "--space-1"),
    ):
        assert page.painted(chart, colour), chart


def test_the_theme_follows_the_system_and_a_key_and_the_tint_the_atmosphere(page, one_morning, store):
    store.save_state("atmosphere", "storm")
    page.open(dark=True)
    assert page.browser.execute_script(TINT) == "#BE9CFF"
    assert page.find("html").value_of_css_property("color-scheme") == "dark"
    page.press("t")
    assert page.find("html").value_of_css_property("color-scheme") == "light"
    assert page.painted("charge", "--battery")


def test_a_narrow_window_needs_no_sideways_scrolling(page, lived):
    page.open("#week/2025-99-99", width=380)
    assert page.find("#date").get_attribute("value") == "2025-03-03"
    assert page.browser.execute_script("return document.documentElement.scrollWidth") <= 380
