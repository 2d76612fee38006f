// Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const { examples, scores, curves } = JSON.parse(byId("data").textContent);
const filters = byId("filters").elements;
let matching = examples;
let wanted = [];
let place = 0;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

const scoreText = (value) => value?.toFixed(scores[filters.score.selectedIndex][1]) ?? "–";
const answerText = ({ spans }) => spans.map(([, text]) => text).join("");
const folded = (text) =>
  text.normalize("NFKD").toLowerCase().replace(/[\u0300-\u036f]/g, "").replace(/ς/g, "σ").replace(/’/g, "'");

// A pattern for each word or "quoted phrase". In a script with spaces, it must start a word.
function patternsOf(search) {
  return [...folded(search).matchAll(/["“]\s*([^"”\s][^"”]*)["”]|[^\s"“”]+/g)].map(([word, phrase]) => {
    const text = phrase?.trim() ?? (word.replace(/^\p{P}+|[.,;:!?]+$/gu, "") || word);
    const start = /^[\p{sc=Latin}\p{sc=Greek}\p{sc=Cyrillic}]/u.test(text) ? "(?<!\\p{L})" : "";
    return new RegExp(start + text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&").replace(/\s+/g, "\\s+"), "gu");
  });
}

function isWanted(example) {
  const answers = () => example.answers.filter((answer) => answer.is_searched).map(answerText);
  const lists = () => example.lists.flatMap(([, texts]) => texts);
  return wanted.every((pattern) => {
    example.text ??= folded([example.id, example.title, example.origin, ...lists(), ...answers()].join("\0"));
    return example.text.search(pattern) >= 0;
  });
}

// For each of a text's UTF-16 units, whether it is part of a match.
function matchesIn(text) {
  const origins = []; // For each unit of the folded text.
  let plain = "";
  for (const { 0: letter, index } of text.matchAll(/./gsu)) {
    plain += folded(letter);
    while (origins.length < plain.length) origins.push(index);
  }
  const isMatch = Array(text.length).fill(false);
  for (const { 0: found, index } of wanted.flatMap((pattern) => [...plain.matchAll(pattern)])) {
    isMatch.fill(true, origins[index], origins[index + found.length]);
  }
  return isMatch;
}

function marked(text, isMatch = matchesIn(text)) {
  const parts = [];
  for (let start = 0, end = 1; end <= text.length; end++) {
    if (end < text.length && isMatch[end] === isMatch[start]) continue;
    parts.push(isMatch[start] ? element("mark", "", text.slice(start, end)) : text.slice(start, end));
    start = end;
  }
  return parts;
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

// The systems that the examples are sorted by.
const chosen = () => (filters.by.value ? [filters.by.value, filters.less.value] : []);

function answerRow(answer) {
  const isMatch = answer.is_searched ? matchesIn(answerText(answer)) : [];
  const words = answer.spans.flatMap(([kind, text]) => {
    const trimmed = text.trimEnd();
    return [element("span", kind, ...marked(trimmed, isMatch.splice(0, text.length))), text.slice(trimmed.length)];
  });
  const remarks = element("small", "remarks", answer.remarks.join(" · "));
  return element(
    "tr",
    chosen().includes(answer.system) ? "sorted" : "",
    element("td", "system", answer.system),
    element("td", "answer", ...words, ...answer.cites.map(citation), remarks),
    element("td", "number", scoreText(answer.scores[filters.score.selectedIndex])),
  );
}

function list([heading, texts]) {
  const items = texts.map((text) => Object.assign(element("li", "", ...marked(text)), { tabIndex: -1 }));
  return [element("h4", "", heading), element("ol", "", ...items)];
}

function show() {
  const example = matching[place];
  byId("example").hidden = !example;
  byId("position").textContent = example ? `${place + 1} of ${matching.length}` : "No match";
  if (!example) return;
  if (filters.by.value) byId("position").append(`, at ${scoreText(sortValue(example))}`);
  byId("question").replaceChildren(...marked(example.title));
  byId("origin").replaceChildren(...marked(example.origin), ", example ", ...marked(example.id));
  byId("link").href = `${address()}#browser`;
  byId("lists").replaceChildren(...example.lists.flatMap(list));
  byId("score").textContent = filters.score.value;
  const firsts = chosen().flatMap((name) => example.answers.filter(({ system }) => system === name));
  byId("answers").replaceChildren(...[...new Set([...firsts, ...example.answers])].map(answerRow));
}

function filter(id) {
  wanted = patternsOf(filters.search.value);
  matching = examples.filter((example) => (example.has_history || !filters.history.checked) && isWanted(example));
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
function address() {
  const state = new URLSearchParams([...new FormData(byId("filters"))].filter(([, value]) => value));
  if (matching[place]) state.set("example", matching[place].id);
  return `?${state}`;
}

const writeAddress = () => history.replaceState(null, "", address() + location.hash);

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
