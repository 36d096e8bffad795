"""The HTML report in headless Chromium."""

import os
import shutil

import pytest

pytest.importorskip("selenium")

from selenium import webdriver
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from selenium.webdriver.support.select import Select
from selenium.webdriver.support.wait import WebDriverWait

from xnn_conform.core import CELL_DATATYPES
from xnn_conform.reporting import write_reports

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
MARKUP = "</pre></script><img src=x>\"'&amp;"
LONG = "very_long_" * 20

pytestmark = pytest.mark.skipif(not (CHROMIUM and DRIVER), reason="needs chromium and chromedriver on PATH")


@pytest.fixture(scope="module")
def browser():
    options = webdriver.ChromeOptions()
    options.binary_location = CHROMIUM
    for feature in ("gpu", "quic", "background-networking", "component-update", "sync"):
        options.add_argument(f"--disable-{feature}")
    options.add_argument("--headless")
    if os.geteuid() == 0:
        options.add_argument("--no-sandbox")  # Chromium will not start as root without it.
    with webdriver.Chrome(options, webdriver.ChromeService(DRIVER)) as driver:
        yield driver


@pytest.fixture
def results(make):
    results = make.results(
        make.run(command="xnn-conform run --op add --op abs --seed 1 --shard 1/2", identity={MARKUP: LONG}),
        make.run(variant="portable", cpu=MARKUP),
        *(make.cell("add", str(datatype), worst_error=0.4) for datatype in CELL_DATATYPES),
        make.cell("add", variant="portable"),
        make.cell("scaled_dot_product_attention", verdict="unsupported", reason=MARKUP),
        make.finding(name=MARKUP, summary=MARKUP, program_text=f"// {LONG}\n"),
        make.finding("negate", summary=LONG),
        make.cell("negate", variant="portable"),
        make.timing(workload=LONG, peer=MARKUP, ratio=2.0, peak_share=0.5),
    )
    results.reach = {"rank: 2": 5, f"flag: {MARKUP}": 1, "pair: add > abs": 2}
    return results


@pytest.fixture
def page(browser, results, tmp_path):
    write_reports(results, tmp_path)
    resize(browser, 1200, 800)
    browser.get((tmp_path / "report.html").as_uri())
    yield browser
    assert browser.get_log("browser") == []  # A script error, or a request that the page's policy blocked.


def resize(browser, width, height):
    metrics = {"width": width, "height": height, "deviceScaleFactor": 1, "mobile": False}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)


def find(page, selector):
    return page.find_element(By.CSS_SELECTOR, selector)


def press(page, *keys):
    ActionChains(page).send_keys(*keys).perform()
    return page.switch_to.active_element


def test_the_first_screen_and_text_that_stays_text(page):
    assert find(page, "h1").text.startswith("FAIL 2 findings")
    assert find(page, ".subject pre").rect["y"] < 800
    assert find(page, ".lead").text == MARKUP
    assert MARKUP in find(page, ".graph").text
    assert page.execute_script("return [document.images.length, document.scripts.length]") == [0, 1]


def test_the_filters(page):
    def shown():
        return [row.text for row in page.find_elements(By.CSS_SELECTOR, ".matrix tbody th") if row.is_displayed()]

    find(page, "#filter-text").send_keys("UNARY")
    assert shown() == ["abs", "negate"]
    Select(find(page, "#filter-verdict")).select_by_value("differ")
    assert (shown(), find(page, "#filter-count").text) == (["negate"], "1 of 4 operators")


def test_the_keyboard_leads_from_a_cell_to_its_finding(page):
    find(page, "#filter-text").click()
    assert press(page, Keys.TAB, Keys.TAB).accessible_name == "add fp32: pass, pass"
    assert press(page, Keys.RIGHT).accessible_name == "add fp16: pass"
    assert press(page, Keys.LEFT, Keys.DOWN, Keys.DOWN).accessible_name == "negate fp32: fail, pass"
    press(page, Keys.ENTER)
    assert find(page, ":popover-open pre").text == "xnn-conform run --seed 1 --op negate --datatype fp32"
    press(page, Keys.TAB, Keys.ENTER)
    assert find(page, "#finding-negate-wrong .graph").is_displayed()
    assert not page.find_elements(By.CSS_SELECTOR, ":popover-open")


def test_a_reproducer_is_copied_exactly(page, results):
    page.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    find(page, ".finding details summary").click()
    button = find(page, ".finding details [data-copy]")
    button.click()
    WebDriverWait(page, 30, 0.05).until(lambda _: page.execute_script("return navigator.clipboard.readText()"))
    assert page.execute_script("return navigator.clipboard.readText()") == results.findings[0].case_text


def test_nothing_overflows_a_phone(page):
    resize(page, 360, 640)
    page.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360


def test_light_and_dark(page):
    def brightness(scheme):
        features = [{"name": "prefers-color-scheme", "value": scheme}]
        page.execute_cdp_cmd("Emulation.setEmulatedMedia", {"features": features})
        colours = (find(page, "body").value_of_css_property(name) for name in ("background-color", "color"))
        return [int(colour.split(",")[1]) for colour in colours]

    (light_page, light_text), (dark_page, dark_text) = brightness("light"), brightness("dark")
    assert min(light_page, dark_text) > 200
    assert max(dark_page, light_text) < 50
