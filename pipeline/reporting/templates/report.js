// Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const { examples, scores, curves } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
let matching = examples;
let place = 0;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const folded = (text) => text.normalize("NFKC").toLowerCase().replace(/\s+/g, " ");
const scoreText = (value) => value?.toFixed(scores[filters.score.selectedIndex][1]) ?? "–";

function textOf(example) {
  const answers = example.answers.map(({ spans }) => spans.map(([, text]) => text).join(""));
  const lists = example.lists.flatMap(([, texts]) => texts);
  example.text ??= [example.id, example.title, example.origin, ...lists, ...answers].map(folded).join("\n");
  return example.text;
}

// The chosen system's score, less the other's if one is chosen. Null if either has none.
function sortValue(example) {
  const scoreOf = (name) => example.answers.find(({ system }) => system === name)?.scores[filters.score.selectedIndex];
  const value = scoreOf(filters.by.value);
  const other = filters.less.value ? scoreOf(filters.less.value) : 0;
  return value == null || other == null ? null : value - other;
}

function citation(fact) {
  const button = element("button", "cite", `[${fact + 1}]`);
  button.onclick = () => byId("lists").querySelector("ol").children[fact].focus();
  return button;
}

function answerRow(answer) {
  const words = answer.spans.flatMap(([kind, text]) => {
    const trimmed = text.trimEnd();
    return [element("span", kind, trimmed), text.slice(trimmed.length)];
  });
  const remarks = element("small", "remarks", answer.remarks.join(" · "));
  const isSorted = filters.by.value && [filters.by.value, filters.less.value].includes(answer.system);
  return element(
    "tr",
    isSorted ? "sorted" : "",
    element("td", "system", answer.system),
    element("td", "answer", ...words, ...answer.cites.map(citation), remarks),
    element("td", "number", scoreText(answer.scores[filters.score.selectedIndex])),
  );
}

function list([heading, texts]) {
  const items = texts.map((text) => Object.assign(element("li", "", text), { tabIndex: -1 }));
  return [element("h4", "", heading), element("ol", "", ...items)];
}

function show() {
  const example = matching[place];
  byId("example").hidden = !example;
  byId("position").textContent = example ? `${place + 1} of ${matching.length}` : "No match";
  if (!example) return;
  if (filters.by.value) byId("position").append(`, at ${scoreText(sortValue(example))}`);
  byId("question").textContent = example.title;
  byId("origin").textContent = `${example.origin}, example ${example.id}`;
  byId("link").href = `?${new URLSearchParams({ example: example.id })}#browser`;
  byId("lists").replaceChildren(...example.lists.flatMap(list));
  byId("score").textContent = filters.score.value;
  byId("answers").replaceChildren(...example.answers.map(answerRow));
}

function filter(id) {
  const wanted = folded(filters.search.value).trim();
  matching = examples.filter(
    (example) => (example.has_history || !filters.history.checked) && (!wanted || textOf(example).includes(wanted)),
  );
  filters.less.disabled = filters.order.disabled = !filters.by.value;
  if (filters.by.value) {
    const sign = filters.order.value ? 1 : -1;
    const values = new Map(matching.map((example) => [example, sortValue(example)]));
    const rank = (example) => (values.get(example) === null ? Number.MAX_VALUE : sign * values.get(example));
    matching.sort((one, other) => rank(one) - rank(other));
  }
  place = Math.max(0, matching.findIndex((example) => example.id === id));
  show();
  if (id && matching[place]?.id !== id) byId("position").append(`. There is no example ${id} here.`);
}

// The address holds the filters and the example, so Back, a reload and a copied link all agree.
function writeAddress() {
  const state = new URLSearchParams([...new FormData(byId("filters"))].filter(([, value]) => value));
  if (matching[place]) state.set("example", matching[place].id);
  history.replaceState(null, "", `?${state}${location.hash}`);
}

function readAddress() {
  const state = new URLSearchParams(location.search);
  for (const input of filters) {
    if (input.type === "checkbox") input.checked = state.has(input.name);
    else input.value = state.get(input.name) ?? "";
    if (input.selectedIndex < 0) input.selectedIndex = 0;
  }
  filter(state.get("example"));
}

function move(by) {
  place = (place + by + matching.length) % (matching.length || 1);
  show();
  writeAddress();
}

function pickCurve(name) {
  byId("curve").value = name;
  for (const line of byId("curves").querySelectorAll(".curve")) {
    line.classList.toggle("faded", Boolean(name) && line.dataset.system !== name);
  }
  const series = curves.map(([title, lines]) => [title, new Map(new Map(lines).get(name))]);
  const steps = [...new Set(series.flatMap(([, values]) => [...values.keys()]))].sort((a, b) => a - b);
  const row = (title, cells) =>
    element("tr", "", element("th", "", title), ...cells.map((cell) => element("td", "number", cell)));
  const rows = series.map(([title, values]) => row(title, steps.map((step) => values.get(step)?.toFixed(3) ?? "–")));
  byId("values").replaceChildren(name ? element("table", "", row("Step", steps), ...rows) : "");
}

filters.score.append(...scores.map(([label]) => new Option(label)));
for (const system of new Set(examples.flatMap(({ answers }) => answers.map(({ system }) => system)))) {
  filters.by.append(new Option(system, system));
  filters.less.append(new Option(system, system));
}
byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
byId("filters").onsubmit = (event) => event.preventDefault();
byId("filters").oninput = ({ target }) => {
  filter(target === filters.score && !filters.by.value ? matching[place]?.id : null);
  writeAddress();
};
window.onpageshow = window.onpopstate = readAddress;
readAddress();

if (curves.length) {
  for (const name of new Set(curves.flatMap(([, lines]) => lines.map(([name]) => name)))) {
    byId("curve").append(new Option(name, name));
  }
  byId("curve").onchange = () => pickCurve(byId("curve").value);
  for (const line of byId("curves").querySelectorAll(".curve")) {
    line.onclick = () => pickCurve(byId("curve").value === line.dataset.system ? "" : line.dataset.system);
  }
}
