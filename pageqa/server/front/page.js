// The server's own page: the widget, under a product search.
"use strict";
const TYPING_PAUSE_MS = 150, TIMEOUT_MS = 30_000;

const byId = (id) => document.getElementById(id);
const field = byId("product"), list = byId("products"), widget = byId("widget");
let token = "", offered = [], active = -1, pause;
let searched = null; // The text that was last searched for, and the promise that it is listed.

// The address that the server prints has it. It must not stay there, to be shared or bookmarked.
function takeToken() {
  const given = new URLSearchParams(location.hash.slice(1)).get("token");
  if (!given) return;
  history.replaceState(null, "", location.pathname + location.search);
  unlock(given);
}

function unlock(given) {
  token = given;
  searched = null;
  byId("unlock").hidden = true;
  widget.refresh();
}

const authorised = () => (token ? { Authorization: `Bearer ${token}` } : {});

function lockIfRefused(response) {
  if (response.status !== 401) return response;
  byId("unlock").hidden = false;
  if (document.activeElement !== byId("user")) byId("token").focus(); // Not in mid-word.
  byId("status").textContent = token ? "That token is wrong." : "";
  return response;
}

// Whoever has the token may name a user outright.
customElements.define("trial-widget", class extends customElements.get("pageqa-widget") {
  async send(route, body, options) {
    const user = byId("user").value.trim() || undefined;
    return lockIfRefused(await super.send(route, { ...body, user }, { ...options, headers: authorised() }));
  }

  async ask(question) {
    await chooseBest();
    return super.ask(question);
  }
});

function search() {
  clearTimeout(pause);
  const text = field.value.trim();
  if (searched?.text === text) return searched.listed;
  const current = (searched = { text });
  return (current.listed = find(text).then(({ products = [], status = "", failed }) => {
    if (searched !== current) return;
    if (failed) searched = null;
    if (status !== null) byId("status").textContent = status;
    offer(products);
  }));
}

async function find(text) {
  try {
    const options = { headers: authorised(), signal: AbortSignal.timeout(TIMEOUT_MS) };
    const response = lockIfRefused(await fetch(`choices?search=${encodeURIComponent(text)}`, options));
    if (response.status === 401) return { status: null, failed: true };
    if (!response.ok) throw new Error();
    const products = await response.json();
    return { products, status: products.length ? "" : "No product matches. Try other words." };
  } catch {
    return { status: "Products cannot be searched just now. Please try again.", failed: true };
  }
}

function detailsOf({ asin, brand, reviews, rating, answers }) {
  const counted = (count, noun) => `${count.toLocaleString("en")} ${noun}${count === 1 ? "" : "s"}`;
  const details = [asin, brand, counted(reviews, "review"), rating && `rated ${rating.toFixed(1)}`];
  return [...details, answers && counted(answers, "answer")].filter(Boolean).join(" · ");
}

function offer(products) {
  const made = (tag, properties) => Object.assign(document.createElement(tag), properties);
  offered = products;
  list.replaceChildren(...products.map((product, place) => {
    const option = made("li", { id: `product-${place}`, role: "option", onclick: () => chooseAndGoOn(product) });
    option.append(made("div", { dir: "auto", textContent: product.title }),
      made("div", { className: "quiet", textContent: detailsOf(product) }));
    return option;
  }));
  list.hidden = !products.length;
  field.ariaExpanded = String(!list.hidden);
  activate(-1);
}

function activate(place) {
  active = place;
  [...list.children].forEach((option, at) => (option.ariaSelected = String(at === place)));
  field.setAttribute("aria-activedescendant", list.children[place]?.id ?? "");
  list.children[place]?.scrollIntoView({ block: "nearest" });
}

function choose(product) {
  clearTimeout(pause);
  searched = null;
  field.value = product.title || product.asin;
  byId("status").textContent = detailsOf(product);
  offer([]);
  widget.setAttribute("asin", product.asin);
}

function chooseAndGoOn(product) {
  choose(product);
  widget.shadowRoot.getElementById("question").focus();
}

// The one that was arrowed to, or else those whose title or id was typed.
async function meant() {
  if (widget.hasAttribute("asin")) return [];
  if (active >= 0) return [offered[active]];
  const typed = field.value.trim().toLowerCase();
  if (!typed) return [];
  await search();
  return offered.filter(({ asin, title }) => [asin, title].some((name) => name?.toLowerCase() === typed));
}

async function chooseIfSure() {
  const [product, ...namesakes] = await meant();
  if (product && !namesakes.length) choose(product);
}

async function chooseBest(how = choose) {
  const [product = field.value.trim() && offered[0]] = await meant();
  if (product) how(product);
}

field.addEventListener("input", () => {
  widget.removeAttribute("asin");
  searched = null;
  offer([]);
  clearTimeout(pause);
  pause = setTimeout(search, TYPING_PAUSE_MS);
});
// The list stays open after a blur. To close it would move whatever is being clicked.
field.addEventListener("focus", () => widget.hasAttribute("asin") || search());
field.addEventListener("keydown", (event) => {
  if (event.isComposing) return;
  if (event.key === "Tab") return void chooseIfSure();
  if (event.key === "Enter") chooseBest(chooseAndGoOn);
  else if (list.hidden) return;
  else if (event.key === "ArrowDown") activate((active + 1) % offered.length);
  else if (event.key === "ArrowUp") activate((Math.max(active, 0) || offered.length) - 1);
  else if (event.key === "Escape") {
    searched = null;
    offer([]);
  } else return;
  event.preventDefault();
});
widget.addEventListener("click", chooseIfSure);
byId("user").addEventListener("input", () => {
  clearTimeout(pause);
  pause = setTimeout(() => widget.refresh(), TYPING_PAUSE_MS);
});
byId("unlock").addEventListener("submit", (event) => {
  event.preventDefault();
  unlock(byId("token").value.trim());
  field.focus();
});
addEventListener("hashchange", takeToken);
takeToken();
field.focus();
