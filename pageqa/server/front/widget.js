// <pageqa-widget>: docs/widget.md. Every text goes in as a text node, and never as markup.
"use strict";
if (!customElements.get("pageqa-widget")) {
  const ROUTES = new URL(".", document.currentScript.src);
  const STYLE = new CSSStyleSheet();
  STYLE.replaceSync("widget.css"); // The server puts that file's text here.

  const TIMEOUT_MS = 30_000, RETRY_MS = 3000, TRIES = 4;
  const MAX_QUESTION_CHARS = 500, CONTEXT_CHARS = 120;
  const SOURCES = { review: "Review", answer: "Customer’s answer", title: "Product name",
    description: "Description", feature: "Description", attribute: "Product details", shop: "The shop" };
  const PROBLEMS = {
    404: "There is no information on this product yet.",
    422: "Please type your question in words.",
    429: "That is a lot of questions at once. Please wait a minute.",
    503: "We are busy just now. Please ask again in a moment.",
    timeout: "This is taking too long. Please ask again.",
  };
  const UNAVAILABLE = "Answers are not available just now. Please try again later.";

  const element = (tag, properties, ...children) => {
    const made = Object.assign(document.createElement(tag), properties);
    made.append(...children.filter(Boolean));
    return made;
  };
  const fill = (parent, ...children) => parent.replaceChildren(...children.filter(Boolean));
  const quiet = (...children) => element("p", { className: "quiet" }, ...children);
  // So that a right-to-left name does not reorder the words around it.
  const isolated = (text) => element("bdi", {}, text);
  const capitalised = (text) => text.replace(/^\p{Ll}(?=\P{Lu}*$)/u, (first) => first.toUpperCase());
  const counted = (count, one, many) => `${count.toLocaleString("en")} ${count === 1 ? one : many}`;

  class Widget extends HTMLElement {
    static observedAttributes = ["asin", "signed-user"];
    #parts = {};
    #title = "";
    #refusedUser = null;
    // A slow reply must not land on another product, or replace that to a later question.
    #loading = new AbortController();
    #asking = new AbortController();
    // A shopper who never scrolls this far costs the server nothing.
    #watcher = new IntersectionObserver((entries) => {
      if (!entries.some((entry) => entry.isIntersecting)) return;
      this.#watcher.disconnect();
      this.#load();
    }, { rootMargin: "400px" });

    constructor() {
      super();
      const part = (id, tag, properties, ...children) =>
        (this.#parts[id] = element(tag, { id, part: id, ...properties }, ...children));
      const onsubmit = (event) => {
        event.preventDefault();
        this.ask(this.#parts.question.value);
      };
      // Or typing would set off the page's own shortcuts.
      const onkeydown = (event) => {
        if (event.key?.length === 1) event.stopPropagation();
      };
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [STYLE];
      root.append(
        element("form", { className: "stack", lang: "en", onsubmit },
          part("label", "label", { htmlFor: "question" }, "Ask about this product"),
          element("div", { className: "row" },
            part("question", "input", { maxLength: MAX_QUESTION_CHARS, autocomplete: "off",
              enterKeyHint: "send", dir: "auto", onkeydown }),
            part("ask", "button", {}, "Ask")),
          part("suggestions", "div", { className: "row", role: "group", ariaLabel: "Suggested questions", hidden: true })),
        part("result", "div", { className: "stack", lang: "en" },
          part("reply", "div", { className: "stack", role: "status" }),
          part("sources", "div", { className: "stack", role: "group", ariaLabel: "Sources", hidden: true })),
        part("overview", "section", { lang: "en", hidden: true }));
    }

    connectedCallback() { this.refresh(); }
    disconnectedCallback() { this.#clear(); }
    attributeChangedCallback(name, before, now) { if (before !== now) this.refresh(); }

    refresh() {
      this.#clear();
      if (this.isConnected && this.getAttribute("asin")) this.#watcher.observe(this);
    }

    async ask(question) {
      const { reply, sources } = this.#parts;
      this.#asking.abort();
      const { signal } = (this.#asking = new AbortController());
      const problem = (text) => element("p", { id: "problem" }, text);
      sources.hidden = true;
      this.#parts.question.value = question = question.trim();
      if (!question) {
        this.#parts.question.focus();
        return fill(reply, problem("Type a question first."));
      }
      if (!this.getAttribute("asin")) return fill(reply, problem("Choose a product first."));

      const heading = (title) => element("div", {},
        title && quiet("About ", isolated(title)), element("h3", { dir: "auto" }, question));
      fill(reply, heading(this.#title), quiet("Reading the reviews…"));
      try {
        const found = await this.#call("answer", { question }, signal);
        fill(reply, heading(found.title ?? found.asin), ...showAnswer(found), this.#isUserRefused &&
          quiet("This answer does not know who you are. Reload the page for one that does."));
        // Without one verdict, as for two questions in one, a side would not say what it is of.
        const sides = found.verdict ? { yes: "says yes", no: "says no" } : {};
        fill(sources, ...found.citations.map((each) => showCitation(each, sides)),
          found.log_id && this.#feedbackButton(found.log_id));
        sources.hidden = !sources.children.length;
      } catch (error) {
        if (signal.aborted) return;
        fill(reply, heading(this.#title), problem(PROBLEMS[error.status] ?? UNAVAILABLE));
      }
      reply.scrollIntoView({ block: "nearest" });
    }

    // The body goes as plain text, which spares the browser a preflight request.
    send(route, body, options) {
      return fetch(new URL(route, ROUTES), { method: "POST", body: JSON.stringify(body), credentials: "omit", ...options });
    }

    get #isUserRefused() {
      return this.#refusedUser !== null && this.#refusedUser === this.getAttribute("signed-user");
    }

    #clear() {
      const { reply, sources, suggestions, overview } = this.#parts;
      this.#watcher.disconnect();
      this.#loading.abort();
      this.#asking.abort();
      this.#loading = new AbortController();
      this.#title = "";
      [reply, sources, suggestions, overview].forEach((each) => fill(each));
      sources.hidden = suggestions.hidden = overview.hidden = true;
    }

    // The box works without either of these, so their failures are not the shopper's concern.
    #load() {
      const { suggestions, overview } = this.#parts;
      this.#callPatiently("suggestions").then(({ title, questions }) => {
        this.#title = title;
        fill(suggestions, ...questions.map((question) => element("button",
          { type: "button", part: "suggestion", dir: "auto", onclick: () => this.ask(question) }, question)));
        suggestions.hidden = !questions.length;
      }, () => {});
      this.#callPatiently("overview").then((found) => {
        fill(overview, ...showOverview(found));
        overview.hidden = !found.aspects.length;
      }, () => {});
    }

    async #callPatiently(route) {
      const { signal } = this.#loading;
      for (let tries = 1; ; tries++) {
        try {
          return await this.#call(route, {}, signal);
        } catch (error) {
          if (error.status !== 503 || tries === TRIES) throw error;
        }
        await new Promise((resume) => setTimeout(resume, tries * RETRY_MS));
      }
    }

    async #call(route, fields, signal) {
      const signed = (!this.#isUserRefused && this.getAttribute("signed-user")) || undefined;
      const request = new AbortController(), stop = () => request.abort();
      const timer = setTimeout(stop, TIMEOUT_MS);
      signal.throwIfAborted();
      signal.addEventListener("abort", stop);
      let response, reply;
      try {
        const body = { asin: this.getAttribute("asin"), signed_user: signed, ...fields };
        response = await this.send(route, body, { signal: request.signal });
        reply = await response.json();
      } catch {
        throw { status: request.signal.aborted ? "timeout" : response?.status };
      } finally {
        clearTimeout(timer);
        signal.removeEventListener("abort", stop);
      }
      signal.throwIfAborted();
      if (response.ok) return reply;
      console.warn(`pageqa: ${reply.detail}`);
      if (response.status !== 401 || !signed) throw { status: response.status };
      this.#refusedUser = signed; // As when the page has been open for a day.
      return this.#call(route, fields, signal);
    }

    #feedbackButton(log_id) {
      const button = element("button", { id: "unhelpful", type: "button", ariaLive: "polite" }, "This did not help");
      button.onclick = async () => {
        if (button.ariaDisabled) return;
        button.ariaDisabled = "true"; // `disabled` would lose the keyboard's place.
        try {
          await this.#call("feedback", { log_id }, this.#loading.signal);
          button.textContent = "Thank you for telling us.";
        } catch {
          button.ariaDisabled = null;
          button.textContent = "That was not sent. Try again";
        }
      };
      return button;
    }
  }

  function showAnswer({ answer, verdict, tally, abstained, supported }) {
    const lead = (verdict && answer.match(/^[^“]*?\.(?= |$)/)?.[0]) || "";
    return [
      element("p", { id: "answer", part: "answer", dir: "auto" }, lead && element("b", {}, lead), answer.slice(lead.length)),
      tally && tally.yes + tally.no > 0 && showTally(tally.yes, tally.no,
        `${counted(tally.yes, "says", "say")} yes · ${counted(tally.no, "says", "say")} no`),
      !supported && !abstained && element("p", { id: "caveat" }, "No review bears this out, so it may be wrong."),
    ];
  }

  function showTally(yes, no, words) {
    const share = (className, count) => {
      const made = element("span", { className });
      made.style.flex = `${count} 0 0`;
      return count > 0 && made;
    };
    return element("span", { className: "tally", part: "tally" },
      element("span", { className: "bar", ariaHidden: "true" }, share("yes", yes), share("no", no)), words);
  }

  function showOverview({ aspects, reviews, personalised }) {
    return [
      element("h3", { part: "label" }, "What customers say"),
      quiet(`From ${counted(reviews, "review", "reviews")}.`, personalised && " What you write about comes first."),
      ...aspects.map(({ name, positive, negative, citations, estimated }) => element("details", { part: "aspect" },
        element("summary", {}, element("b", {}, isolated(capitalised(name))), " ", showTally(positive, negative,
          `${estimated ? "about " : ""}${positive.toLocaleString("en")} for · ${negative.toLocaleString("en")} against`)),
        element("div", { className: "stack" },
          ...citations.map((each) => showCitation(each, { yes: "praise", no: "complaint" }))))),
    ];
  }

  function showCitation(citation, sides) {
    const { source, variant, date, rating, url, question, side } = citation;
    const name = SOURCES[source] ?? "Source";
    // Any other kind of URL could run a script. A new tab keeps the answer on this one.
    const link = /^https?:\/\//i.test(url) && element("a", { href: url, target: "_blank", rel: "noopener" }, name);
    const details = [variant && isolated(variant), sides[side], rating !== null && `rated ${rating}`, date];
    return element("figure", { part: "source" },
      element("figcaption", { className: "quiet" }, link || name, ...details.filter(Boolean).flatMap((each) => [" · ", each])),
      question && quiet("Asked: ", isolated(question)),
      ...showPost(citation));
  }

  // A long post is cut to what lies around its passages, and can be opened.
  function showPost({ text, post, passages }) {
    const whole = post ?? text, snippet = Math.max(0, whole.indexOf(text));
    const spans = (passages.length ? passages : [text])
      .map((passage) => [whole.indexOf(passage, snippet - passage.length), passage.length])
      .filter(([start]) => start >= 0)
      .map(([start, length]) => [start, start + length])
      .sort(([one], [other]) => one - other);
    const from = whole.lastIndexOf(" ", (spans[0]?.[0] ?? 0) - CONTEXT_CHARS) + 1;
    const to = `${whole} `.indexOf(" ", Math.min(whole.length, (spans.at(-1)?.[1] ?? 0) + CONTEXT_CHARS));
    if (from === 0 && to === whole.length) return [marked(whole, spans, 0, to)];
    return [marked(whole, spans, from, to), element("details", {},
      element("summary", { className: "quiet" }, "Read all of it"), marked(whole, spans, 0, whole.length))];
  }

  function marked(text, spans, from, to) {
    const parts = [from > 0 && "… "];
    let at = from;
    for (const [start, end] of spans) {
      if (end <= at) continue;
      parts.push(text.slice(at, start), element("mark", {}, text.slice(Math.max(at, start), end)));
      at = end;
    }
    return element("blockquote", { dir: "auto" }, ...parts, text.slice(at, to), to < text.length && " …");
  }

  customElements.define("pageqa-widget", Widget);
}
