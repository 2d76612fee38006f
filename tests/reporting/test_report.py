"""The report in Chromium, read as a researcher would."""

import pandas as pd
import pytest
from playwright.sync_api import expect

from pipeline.reporting.report import render_report
from tests.browser import needs_browser

pytestmark = [pytest.mark.slow, needs_browser]
PHONE = {"width": 360, "height": 640}


@pytest.fixture
def page(browser, made_up, tmp_path):
    curve = pd.DataFrame({"step": [5, 10], "train_nll": [3.0, 2.0], "valid_nll": [2.5, 2.25]})
    curves = {"bm25": curve[:0], "tfmr": curve[:1], "page": curve}
    curves |= {f"other{n}": curve + n for n in range(12)}
    scored = made_up.scored.copy()
    # PAGE's lead is widest on example c, and TFMR's score highest on j.
    scored.loc[(scored["system"] == "tfmr") & (scored["example_id"] == "c"), "rougeL"] = 0
    scored.loc[(scored["system"] == "tfmr") & (scored["example_id"] == "f"), "answer"] = "No, ÉCRU."
    path = tmp_path / "report.html"
    scored.loc[scored["system"] == "constant", "answer"] = "Its weight is fine."
    summaries = {"bm25": {}, "page": {"steps": 10, "best_step": 5, "converged": 1}}
    report = render_report(made_up.results, made_up.test, scored, curves, summaries)
    path.write_text(report, encoding="utf-8")
    with browser.new_context() as context:
        page, errors = context.new_page(), []
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        yield page
    assert not errors


def texts(page, selector):
    return page.locator(selector).all_text_contents()


def shown(page):
    return page.locator("#origin").text_content()[-1], page.locator("#position").text_content()


def test_it_stands_alone_and_keeps_text_as_text(page, made_up):
    assert page.title() == "pageqa: Demo"
    assert not texts(page, "img, [src], [href]:not([href^='#'], #link)")
    assert texts(page, "#question, #lists li") == [made_up.markup] * 4
    assert texts(page, "#answers .system") == ["TFMR", "PAGE", "Control: constant"]
    assert texts(page, "#answers .history, #answers .facts") == ["my lens", made_up.markup]
    assert made_up.markup in texts(page, "#case td")
    colours = "spans => spans.map((span) => getComputedStyle(span).backgroundColor)"
    assert len(set(page.locator("#colours span").evaluate_all(colours))) == 5


def test_it_opens_with_the_best_system_and_whether_that_is_significant(page):
    assert page.locator("section").first.get_attribute("id") == "findings"
    assert texts(page, "#findings li")[0] == (
        "R-L: PAGE is best, at 25.0. It is 10.0 ahead of TFMR, which is significant (p ≤ 0.004). "
        "It is 10.0 behind Control: constant, which is significant (p ≤ 0.004)."
    )
    assert "TFMR is undertrained" in texts(page, "#findings li")[-1]


def test_every_column_row_and_mark_is_explained(page):
    meanings = dict(zip(texts(page, "#terms dt"), texts(page, "#terms dd"), strict=True))
    for table in ("generation", "personalisation", "correctness"):
        assert set(texts(page, f"#{table} th")) - meanings.keys() == {"System"}
    assert {"†", "‡", "Bold", "ROUGE"} <= meanings.keys()
    assert meanings["Baselines"].startswith("TFMR. A † is tested against")
    assert "paired" in meanings["Overlapping intervals"]
    assert "bland" in meanings["uPPL"]
    assert "uPPL (lower is better)" not in page.content()


def test_examples_sort_by_a_score_or_by_a_gap(page):
    page.get_by_label("Sort by").select_option("TFMR")
    assert shown(page) == ("j", "1 of 10, at 19.4")
    page.locator("[name=less]").select_option("PAGE")
    page.get_by_label("Order").select_option("Lowest first")
    assert shown(page) == ("c", "1 of 10, at -22.4")


def test_search_covers_answers_and_evidence_too(page):
    for wanted, found in {" IS IT  red": "1 of 9", "écru": "1 of 1", "my lens": "1 of 10"}.items():
        page.get_by_label("Search").fill(wanted)
        assert shown(page)[1] == found
    page.get_by_label("With history").check()
    page.get_by_text("Previous").click()
    assert shown(page) == ("b", "2 of 2")
    page.get_by_label("Search").fill("nothing like this")
    page.get_by_text("Next", exact=True).click()
    assert shown(page)[1] == "No match"


def test_search_finds_words_in_any_order_and_marks_them(page):
    cases = {
        "weight": ("No match", None),  # Only a control's fixed text has it.
        "ens": ("No match", None),
        '"red it"': ("No match", None),
        "ecru, RED": ("1 of 1", ["red", "ÉCRU"]),
        '"my lens" red': ("1 of 9", ["red", "my lens"]),
        "(http://x.test) red": ("1 of 9", None),
    }
    for wanted, (found, marks) in cases.items():
        page.get_by_label("Search").fill(wanted)
        assert shown(page)[1] == found
        assert marks is None or texts(page, "mark") == marks


def test_a_link_keeps_the_score_and_puts_the_chosen_system_in_view(page):
    page.set_viewport_size(PHONE)
    page.locator("[name=score]").select_option("New F1")
    page.get_by_label("Sort by").select_option("PAGE")
    link = page.locator("#link").evaluate("link => link.href")
    page.goto("about:blank")
    page.goto(link)
    assert (texts(page, "#score"), shown(page)[0]) == (["New F1"], "j")
    assert texts(page, "#answers .system")[:2] == ["PAGE", "TFMR"]
    expect(page.locator("#answers .system").first).to_be_in_viewport()


def test_an_example_has_a_link_and_back_restores_filters_and_list_together(page):
    page.get_by_label("Search").fill("red")
    page.get_by_text("Next", exact=True).click()
    link, before = page.locator("#link").evaluate("link => link.href"), shown(page)
    page.get_by_role("link", name="Generation").click()
    page.goto("about:blank")
    for _ in range(2):
        page.go_back()
        expect(page.get_by_label("Search")).to_have_value("red")
        assert shown(page) == before == ("c", "2 of 9")
    page.goto(link)
    assert shown(page) == before
    page.goto(link.replace("=c", "=gone"))
    assert "no example gone" in shown(page)[1]


def test_citations_lead_to_their_facts_and_verdicts_are_shown(page, made_up):
    assert texts(page, "#answers .remarks") == ["Verdict: yes · 80% sure", "", ""]
    page.get_by_role("button", name="[1]").click()
    assert texts(page, "#lists li:focus") == [made_up.markup]


def test_curves_differ_show_values_and_can_be_picked(page):
    lines = page.locator("#curves svg").first.locator(".curve")
    assert len(set(lines.evaluate_all("all => all.map((g) => g.getAttribute('stroke'))"))) == 14
    assert lines.locator("text").nth(1).text_content() == "PAGE 2.25"
    page.get_by_label("Pick a curve").select_option("PAGE")
    assert texts(page, "#curves .curve:not(.faded) text") == ["PAGE 2.25", "PAGE 2.00"]
    assert texts(page, "#values td") == ["5", "10", "2.500", "2.250", "3.000", "2.000"]
    lines.locator("text").first.click()
    expect(page.get_by_label("Pick a curve")).to_have_value("TFMR")


def test_curves_say_which_step_was_kept_and_why_training_ended(page):
    assert texts(page, "#curves .kept") == ["PAGE: step 5 was kept"] * 2
    assert texts(page, "#endings tbody :is(th, td)") == [
        "PAGE",
        "5",
        "10",
        "Validation stopped improving",
    ]


def test_on_a_phone_rows_keep_their_names_and_answers_get_the_width(page):
    page.set_viewport_size(PHONE)
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    scrolled = page.locator("#generation .wide").evaluate(
        "box => (box.scrollLeft = 999, box.scrollLeft)"
    )
    name = page.locator("#generation tbody th").first.bounding_box()
    assert scrolled > 100 and 0 <= name["x"] < 20 and name["width"] < PHONE["width"] / 2
    assert page.locator("#answers .answer").first.bounding_box()["width"] > 0.85 * PHONE["width"]
    page.set_viewport_size(PHONE | {"height": 150})
    box = page.locator("#generation .wide")
    assert box.evaluate("box => (box.scrollTop = 999, box.scrollTop)") > 20
    assert box.locator("thead th").last.bounding_box()["y"] == box.bounding_box()["y"]
