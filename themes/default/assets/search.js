// The search page. The scripts in search/ find the results. The index is loaded only when there is a query.
"use strict";
(() => {
  // The page first lists SHOWN entries, or fewer if they would load more than SHOWN_BYTES of the index.
  const SHOWN = 40;
  const SHOWN_BYTES = 350_000;
  const TYPING_MS = 120;

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const input = document.querySelector('[role="search"] input');
  const results = element("div", { id: "results" });
  const status = element("p", { role: "status", id: "answer", tabIndex: -1 });
  // The second paragraph is for a browser without scripts.
  document.querySelector("article > p + p")?.remove();
  document.querySelector("article").append(input.form, status, results);

  // A log has colour codes and line ends, which an input would drop without a space.
  const tidy = (text) => text.replace(/\x1b\[[\d;]*m|\[[\d;]+m/g, "").replace(/\s+/g, " ").trim();

  function item({ name, note, page, status, kind }) {
    const row = element("li");
    row.append(page ? element("a", { href: page, textContent: name }) : element("bdi", { textContent: name }));
    if (status) row.append(" ", element("span", { className: "label", textContent: status }));
    row.append(element("small", { textContent: note ? `${kind} · ${note}` : kind }));
    return row;
  }

  function section(title, entries) {
    if (entries.length === 0) return [];
    const list = element("ul", { className: "items" });
    list.append(...entries.map(item));
    return [element("h2", { textContent: title }), list];
  }

  function summary({ hasOutput }, { matches, nearest }) {
    const count = matches.length.toLocaleString("en");
    if (matches.length > 0) return matches.length === 1 ? "1 match." : `${count} matches, best first.`;
    const found = nearest.length > 0 ? "No exact match. These are the nearest." : "No match.";
    const withheld = hasOutput ? "" : " This site publishes no failure output, so only names were searched.";
    return `${found}${withheld} To have a failure judged, run “flakeboard check” on its log.`;
  }

  async function listing(index, found, pages = 1) {
    const ids = [...found.matches, ...found.nearest];
    const entries = await index.entries(ids.slice(0, pages * SHOWN), pages * SHOWN_BYTES);
    const sections = [
      ...section("Matches", entries.slice(0, found.matches.length)),
      ...section("Nearest matches", entries.slice(found.matches.length)),
    ];
    if (entries.length === ids.length) return sections;
    const more = element("button", { type: "button", textContent: "Show more" });
    more.addEventListener("click", async () => {
      const longer = await listing(index, found, pages * 3);
      if (!more.isConnected) return;
      results.replaceChildren(...longer);
      (results.querySelector("button") ?? status).focus({ preventScroll: true });
    });
    const footer = element("p", { className: "table-footer" });
    footer.append(`The first ${entries.length} of ${ids.length.toLocaleString("en")}. `, more);
    return [...sections, footer];
  }

  async function find(query) {
    if (!query) return { status: "", nodes: [] };
    try {
      const index = await openSearchIndex();
      const found = await rankSearch(index, query);
      return { status: summary(index, found), nodes: await listing(index, found), meant: found.meant };
    } catch (error) {
      return { status: `The search failed: ${error.message}`, nodes: [] };
    }
  }

  // Shows and returns the results, unless the query has changed in the meantime.
  async function show() {
    const query = tidy(input.value);
    history.replaceState(null, "", query ? `?${new URLSearchParams({ q: query })}` : location.pathname);
    results.ariaBusy = "true";
    const answer = await find(query);
    if (query !== tidy(input.value)) return;
    status.textContent = answer.status;
    results.replaceChildren(...answer.nodes);
    results.ariaBusy = "false";
    return answer;
  }

  let typing;
  input.addEventListener("input", () => {
    clearTimeout(typing);
    results.ariaBusy = "true";
    typing = setTimeout(show, TYPING_MS);
  });
  input.form.addEventListener("submit", async (event) => {
    event.preventDefault();
    clearTimeout(typing);
    const answer = await show();
    if (answer?.meant?.page) location.assign(answer.meant.page);
    else if (answer) status.focus();
  });
  input.value = tidy(new URLSearchParams(location.search).get("q") ?? "");
  input.focus();
  show();
})();
