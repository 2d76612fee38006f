// Users' text enters the page only as text nodes.
const byId = (id) => document.getElementById(id);
const examples = JSON.parse(byId("data").textContent);
let matching = examples;
let place = 0;

function element(tag, className, ...children) {
  const node = Object.assign(document.createElement(tag), { className });
  node.append(...children);
  return node;
}

function answerRow([label, score, spans]) {
  const words = spans.flatMap(([source, text]) => {
    const trimmed = text.trimEnd();
    return [element("span", source, trimmed), text.slice(trimmed.length)];
  });
  const cells = [element("td", "", label), element("td", "", ...words), element("td", "number", score)];
  return element("tr", "", ...cells);
}

function show() {
  const example = matching[place];
  byId("example").hidden = !example;
  byId("position").textContent = example ? `${place + 1} of ${matching.length}` : "No match";
  if (!example) return;
  byId("question").textContent = example.question;
  byId("origin").textContent = `Product ${example.asin || "unknown"}, example ${example.id}`;
  byId("reference").textContent = example.reference;
  byId("facts").replaceChildren(...example.facts.map((text) => element("li", "", text)));
  byId("user-history").replaceChildren(...example.history.map((text) => element("li", "", text)));
  byId("answers").replaceChildren(...example.answers.map(answerRow));
}

function move(by) {
  place = (place + by + matching.length) % (matching.length || 1);
  show();
}

function filter() {
  const wanted = byId("search").value.trim().toLowerCase();
  matching = examples.filter(
    (example) =>
      (example.history.length || !byId("with-history").checked) &&
      [example.question, example.asin, example.id].some((text) => text.toLowerCase().includes(wanted)),
  );
  place = 0;
  show();
}

byId("previous").onclick = () => move(-1);
byId("next").onclick = () => move(1);
byId("search").oninput = byId("with-history").onchange = filter;
filter();
