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
from xnn_conform.findings import Effect, FaultClass
from xnn_conform.reporting import write_reports
from xnn_conform.runtime import FaultKind

CHROMIUM, DRIVER = shutil.which("chromium"), shutil.which("chromedriver")
MARKUP = "</pre></script><img src=x>\"'&amp;"
LONG = "very_long_" * 20
ANY_UNARY_IN_THREADS = {"effect": Effect.memory, "ops": ("any unary",), "conditions": ("threads",)}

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
        make.finding(
            "exp",
            fault_class=FaultClass.edge,
            datatype="fp16",
            kind=FaultKind.crash,
            hits=9,
            seen_in=("exp.fp32", "tanh.fp32"),
            **ANY_UNARY_IN_THREADS,
        ),
        make.cell("tanh", verdict="fail"),
        make.cell("negate", variant="portable"),
        make.timing(workload=LONG, peer=MARKUP, ratio=2.0, peak_share=0.5),
        make.timing(2e-5, workload="slow.one", peer=MARKUP, ratio=0.5),
        make.timing(3.0, workload="uneven.one", peer=MARKUP, ratio=10.0),
        make.timing(3.0, workload="uneven.one", backend=MARKUP, variant=""),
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


def choose(page, menu, value):
    Select(find(page, f"select[name={menu}]")).select_by_value(value)


def texts(page, selector):
    return [one.text for one in page.find_elements(By.CSS_SELECTOR, selector) if one.is_displayed()]


def listed(page):
    """The operator of each finding in sight."""
    return [title.split()[-1] for title in texts(page, ".finding h3")]


def go_back(page, fragment):
    page.back()
    WebDriverWait(page, 30, 0.05).until(lambda _: page.current_url.partition("#")[2] == fragment)
    return page.switch_to.active_element


def test_the_first_screen_and_text_that_stays_text(page):
    assert find(page, "h1").text.startswith("FAIL 3 findings")
    assert find(page, ".subject pre").rect["y"] < 800
    assert find(page, ".lead").text == MARKUP
    assert MARKUP in find(page, ".graph").text
    assert page.execute_script("return [document.images.length, document.scripts.length]") == [0, 1]


def test_the_filters(page):
    def shown():
        return [row.text for row in page.find_elements(By.CSS_SELECTOR, ".matrix tbody th") if row.is_displayed()]

    find(page, "#filter-text").send_keys("UNARY")
    assert shown() == ["abs", "negate", "tanh", "exp"]
    Select(find(page, "#filter-verdict")).select_by_value("differ")
    assert (shown(), find(page, "#filter-count").text) == (["negate"], "1 of 6 operators")


def test_the_keyboard_leads_from_a_cell_to_its_finding(page):
    find(page, "#filter-text").click()
    assert press(page, Keys.TAB, Keys.TAB).accessible_name == "add fp32: pass, pass"
    assert press(page, Keys.RIGHT).accessible_name == "add fp16: pass"
    assert press(page, Keys.LEFT, Keys.DOWN, Keys.DOWN).accessible_name == "negate fp32: fail, pass"
    press(page, Keys.ENTER)
    assert find(page, "dialog:modal pre").text == "xnn-conform run --seed 1 --op negate --datatype fp32"
    press(page, Keys.TAB, Keys.ENTER)
    assert find(page, "#finding-negate-wrong .graph").is_displayed()
    assert not page.find_elements(By.CSS_SELECTOR, "dialog:modal")


def test_findings_are_filtered_searched_counted_and_sorted(page):
    assert listed(page) == ["abs", "negate", "exp"]
    assert texts(page, "#finding-exp-wrong .datatype") == ["fp16"]
    choose(page, "sort", "cases")
    assert listed(page) == ["exp", "abs", "negate"]
    choose(page, "datatype", "fp32")
    assert (listed(page), find(page, "#finding-count").text) == (["abs", "negate"], "2 of 3 shown")
    assert [one.text for one in Select(find(page, "[name=kind]")).options][1:] == ["crash (0)", "wrong_result (2)"]
    find(page, "#finding-search").send_keys("LONG wrong")
    page.refresh()
    assert listed(page) == ["negate"]
    find(page, "#finding-clear").click()
    choose(page, "class", "edge")
    assert listed(page) == ["exp"]
    find(page, "#finding-clear").click()
    choose(page, "sort", "op")
    assert listed(page) == ["abs", "exp", "negate"]


def test_the_address_follows_the_reader_and_back_retraces_the_way(page):
    choose(page, "op", "abs")
    find(page, "#filter-text").send_keys("tanh")
    cell = find(page, "[popovertarget='cell-tanh.fp32']")
    cell.click()
    assert "Several unary operators fail in this way, tanh among them" in find(page, "dialog:modal").text
    link = find(page, "dialog:modal a")
    link.click()
    assert (page.current_url.partition("#")[2], listed(page)) == ("finding-exp-wrong", ["abs", "negate", "exp"])
    find(page, "#finding-negate-wrong summary").send_keys(Keys.ENTER)
    assert page.current_url.endswith("#finding-negate-wrong")

    assert go_back(page, "cell-tanh.fp32") == link
    assert go_back(page, "") == cell
    assert (texts(page, "dialog"), listed(page), texts(page, ".matrix tbody th")) == ([], ["abs"], ["tanh"])
    assert 0 < page.execute_script("return arguments[0].getBoundingClientRect().top", cell) < 800


def test_a_finding_links_to_where_it_was_seen(page):
    link = find(page, ".finding .seen-in a")
    link.click()
    assert find(page, "dialog:modal").accessible_name == "abs in fp32"
    assert press(page, Keys.ESCAPE) == link
    assert "#" not in page.current_url


def test_a_dialog_keeps_keys_and_clicks_to_itself(page):
    find(page, "[popovertarget='cell-negate.fp32']").click()
    stops = find(page, "dialog:modal").find_elements(By.CSS_SELECTOR, "a, button")
    assert [press(page, Keys.TAB) for _ in stops] == [*stops[1:], stops[0]]
    ActionChains(page).move_to_element(find(page, "nav a[href='#speed']")).click().perform()
    assert (texts(page, "dialog"), "#speed" in page.current_url) == ([], False)


def test_speed_tables_sort_explain_and_keep_their_columns(page):
    assert "The worst is slow.one (0.5x)" in find(page, "#speed .card p").text
    assert texts(page, ".speed .chart > :first-child:not(button)") == ["2x", "50%", "0.5x", "10x*"]
    headings = texts(page, ".speed thead th")
    resize(page, 360, 640)
    assert texts(page, ".speed thead th") == headings
    invoke = find(page, ".speed thead th:nth-child(2) button")
    invoke.click()
    assert texts(page, ".speed tbody th") == ["slow.one", LONG, "uneven.one"]
    invoke.click()
    assert texts(page, ".speed tbody th") == ["uneven.one", LONG, "slow.one"]


def test_a_reproducer_is_copied_exactly(page, results):
    page.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    find(page, ".finding > details summary").click()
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
