"""The report in headless Chromium. A script added to the page acts as the reader."""

import html
import json
import re
import subprocess

import pandas as pd

from pipeline.reporting.report import render_report
from tests.browser import BROWSER, needs_browser

FLAGS = (
    "--headless --no-sandbox --disable-gpu --disable-quic --no-first-run --disable-sync"
    " --disable-background-networking --disable-component-update --dump-dom"
)
READER = """<script>
const texts = (selector) => [...document.querySelectorAll(selector)].map((n) => n.textContent);
const search = (value) =>
  Object.assign(byId("search"), { value }).dispatchEvent(new Event("input"));
const colour = (selector) => getComputedStyle(document.querySelector(selector)).backgroundColor;
const seen = {
  title: document.title,
  foreign: texts("img, [src], [href]:not([href^='#'])"),
  evidence: texts("#question, #facts li, #user-history li, #reference"),
  systems: texts("#answers td:first-child"),
  copied: texts("#answers .history, #answers .facts"),
  colours: ["vocabulary", "question", "facts", "history", "persona"].map((c) => colour("." + c)),
  case: texts("#case td")[2],
  curves: texts(".curve text"),
  positions: [],
};
for (const act of [
  () => byId("next").click(),
  () => (byId("previous").click(), byId("previous").click()),
  () => search(" IS IT red"),
  () => byId("with-history").click(),
  () => (search("nothing like this"), byId("next").click()),
]) {
  act();
  seen.positions.push(byId("position").textContent);
}
document.body.replaceChildren(element("pre", "", JSON.stringify(seen)));
</script>"""


@needs_browser
def test_the_page_stands_alone_browses_examples_and_keeps_text_as_text(made_up, tmp_path):
    curve = pd.DataFrame({"step": [5, 10], "train_nll": [3.0, 2.0], "valid_nll": [2.5, 2.5]})
    curves = {"bm25": curve[:0], "tfmr": curve[:1], "page": curve}
    page = render_report(made_up.results, made_up.test, made_up.scored, curves)
    (tmp_path / "report.html").write_text(page + READER, encoding="utf-8")
    command = [BROWSER, *FLAGS.split(), f"--user-data-dir={tmp_path}/profile", "report.html"]
    dom = subprocess.run(command, cwd=tmp_path, capture_output=True, timeout=120, check=True).stdout
    seen = json.loads(html.unescape(re.search("<pre[^>]*>(.*)</pre>", dom.decode())[1]))

    assert len(set(seen.pop("colours"))) == 5
    assert seen == {
        "title": "pageqa: Demo",
        "foreign": [],
        "evidence": [made_up.markup] * 4,
        "systems": ["TFMR", "PAGE", "Control: constant"],
        "copied": ["my lens", made_up.markup],
        "case": made_up.markup,
        "curves": ["PAGE", *["TFMR", "PAGE"] * 2],
        "positions": ["2 of 10", "10 of 10", "1 of 9", "1 of 1", "No match"],
    }
