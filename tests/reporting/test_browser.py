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

from xnn_conform.core import CELL_DATATYPES, Datatype
from xnn_conform.findings import Effect, FaultClass
from xnn_conform.judge import Verdict
from xnn_conform.reporting import Comparison, write_reports
from xnn_conform.results import ModelRun, Replay, ReplayOutcome
from xnn_conform.results.baselines import case_digest
from xnn_conform.results.models import NodeRow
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
def show(browser, tmp_path):
    """Opens the report of some results, with a query or a fragment after its address."""

    def opened(results, comparison=None, link=""):
        write_reports(results, tmp_path, comparison)
        resize(browser, 1200, 800)
        browser.get("about:blank")
        browser.get((tmp_path / "report.html").as_uri() + link)
        return browser

    yield opened
    assert browser.get_log("browser") == []  # A script error, or a request that the page's policy blocked.


@pytest.fixture
def page(show, results):
    return show(results)


@pytest.fixture
def builds(make):
    """An incomplete run on two instruction sets, with listed, unlisted and known findings."""
    avx, avx2 = ({"backend": "xnnpack", "variant": isa} for isa in ("avx", "avx2"))
    empty = {"kind": FaultKind.garbage_shape, "conditions": ("empty_tensor",), "hits": 50}
    return make.results(
        make.run(identity={"isa": "avx"}, **avx),
        make.run(identity={"isa": "avx2"}, partial="it was interrupted", **avx2),
        make.finding("abs", listed="three_clamps", **empty, **avx),
        make.finding("abs", id="abs-again", listed="three_clamps", **empty, **avx2),
        make.finding("exp", listed="broadcast_dropped", kind=FaultKind.heap_corruption, **avx),
        make.finding(
            "sine", listed="broadcast_dropped", datatype="bf16", seen_in=(), cell=("sine", Datatype.bf16), **avx
        ),
        make.cell("sine", "bf16", **avx),
        make.finding("log", title=f"{'A long title ' * 12}log", fault_class=FaultClass.edge, **avx2),
        make.finding("tanh", known="It was reported.", listed="log_large", **avx2),
    )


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
    assert listed(page) == ["exp", "abs", "negate"]  # The smallest case of the first is not the only one.
    choose(page, "class", "bug")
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


def test_unlisted_findings_are_tagged_counted_and_filtered(show, builds):
    page = show(builds)
    assert texts(page, "header .notice") == ["This run of xnnpack avx2 is partial: it was interrupted."]
    assert listed(page) == ["log", "abs", "exp", "tanh"]
    assert texts(page, ".finding .unlisted") == texts(page, "#finding-log-wrong .unlisted") == ["unlisted"]
    assert "Not on the list of XNNPACK's faults: 1." in find(page, "#findings").text
    for menu, value, expected in [
        ("tag", "unlisted", ["log"]),
        ("status", "known", ["tanh"]),
        ("on", "xnnpack avx", ["abs", "exp"]),
    ]:
        choose(page, menu, value)
        assert listed(page) == expected
        find(page, "#finding-clear").click()
    choose(page, "sort", "gravity")
    assert listed(page)[0] == "exp" and listed(page)[-2:] == ["abs", "log"]


def test_the_menus_and_the_search_see_every_form_and_every_failing_cell(show, builds, results):
    for link in ("?op=sine", "?datatype=bf16", "?search=result+sine", "?op=exp&kind=wrong_result"):
        assert listed(show(builds, link=link)) == ["exp"]
    assert listed(show(results, link="?op=tanh")) == ["exp"]


def test_a_cell_whose_own_cases_passed_does_not_say_that_one_failed(show, builds):
    said = find(show(builds, link="#cell-sine.bf16"), "dialog:modal").text
    assert "none of its own cases failed" in said and "One of its forms is sine in bf16" in said
    assert "failed in the same way" not in said


@pytest.mark.parametrize(
    ("link", "said"),
    [
        ("?op=sigmod", "the choice “sigmod” for “op”"),
        ("?colour=red#finding-gone", "the filter “colour” and “finding-gone”"),
        ("#100%", "“100%”"),
        ("?%=%#%3Cimg%20src=x%3E", "“<img src=x>”"),
    ],
)
def test_a_link_to_nothing_says_so(show, builds, link, said):
    page = show(builds, link=link)
    assert said in find(page, "[role=alert]").text and len(listed(page)) == 4
    choose(page, "class", "edge")
    assert (listed(page), texts(page, "[role=alert]")) == (["log"], [])


def test_the_link_to_a_finding_is_copied_and_any_of_its_ids_opens_it(show, builds):
    page = show(builds, link="?class=bug#finding-sine-wrong")
    assert texts(page, "[role=alert]") == []
    page.execute_cdp_cmd("Browser.grantPermissions", {"permissions": ["clipboardReadWrite", "clipboardSanitizedWrite"]})
    (button := find(page, "#finding-exp-wrong [data-link]")).click()
    WebDriverWait(page, 30, 0.05).until(lambda _: button.text == "Copied")
    assert page.execute_script("return navigator.clipboard.readText()").endswith("/report.html#finding-exp-wrong")


@pytest.mark.parametrize("width", [360, 1200])
def test_tags_have_a_row_below_a_long_title(show, builds, width):
    resize(page := show(builds), width, 800)
    title, tags = (find(page, f"#finding-log-wrong {part}").rect for part in ("h3", ".tags"))
    assert tags["y"] >= title["y"] + title["height"] - 1 and tags["width"] > width / 2


def test_a_comparison_has_titles_and_tells_fixed_from_not_seen(show, make):
    fixed, unseen, grown = make.finding("abs"), make.finding("negate"), make.finding("exp", listed="one")
    other_form = make.finding("exp", id="other", listed="one", fault_class=FaultClass.edge)
    results = make.results(make.cell(), make.cell("negate"), grown, other_form, make.finding("log"))
    results.replays = [
        Replay(backend="simd", variant="avx2", case=case_digest(fixed.case_text), outcome=ReplayOutcome.passes)
    ]
    page = show(results, Comparison(results, make.results(fixed, unseen, grown, make.cell("log"))))
    assert find(page, "h1").text.startswith("FAIL 2 regressions")
    page.execute_script("document.querySelectorAll('details').forEach(one => one.open = true)")
    groups = {text.split("\n")[1]: text for text in texts(page, "#changes .group")}
    assert not any(title.startswith("Still failing") for title in groups)
    assert "Newly failing: 1 verdict, all from the new findings" in groups
    assert all(words in groups["Fixed: 1 finding"] for words in ("Wrong result in abs", "replayed, and now passes"))
    assert all(words in groups["Not seen: 1 finding"] for words in ("Wrong result in negate", "may still be there"))


def test_a_clean_report_says_at_the_top_what_it_left_out(show, make):
    page = show(make.results(make.cell()))
    assert find(page, "h1").text.startswith("PASS") and "xnn-conform's own runtime" in find(page, "header").text
    assert (
        "other instruction sets than avx2" in find(page, "#untested").text and find(page, "#untested").rect["y"] < 700
    )


def test_a_models_nodes_stay_legible_on_a_phone_and_its_links_lead_somewhere(show, make):
    results = make.results(make.finding())
    row = {"part": 1, "origin": MARKUP, "operator": LONG, "output": "fp32 2", "error": 1e-3, "drift": 2e-3}
    rows = [NodeRow(number=number, verdict=one, **row) for number, one in enumerate([Verdict.PASS, Verdict.FAIL])]
    counts = dict.fromkeys(("nodes", "judged_nodes", "multiply_adds", "judged_multiply_adds"), 2)
    results.models = [ModelRun(backend="simd", variant="avx2", file="m.tflite", rows=rows, **counts)]
    resize(page := show(results), 360, 640)
    assert page.execute_script("return document.documentElement.scrollWidth") <= 360
    assert find(page, ".plot text").rect["height"] >= 9 and find(page, ".node-fail").rect["height"] < 40
    assert page.execute_script("return all('a').filter(link => !targetOf(link.hash)).map(link => link.hash)") == []
