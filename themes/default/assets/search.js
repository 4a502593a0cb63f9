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

  // Returns the text that has the most words of the query. It must have more of them than the name, and at least half.
  function bestText(query, name, texts = []) {
    const telling = (text) => new Set(searchWords.split(text).filter((word) => !searchWords.isOptional(word)).map((word) => word.text));
    const wanted = telling(query);
    const shared = (text) => [...telling(text)].filter((word) => wanted.has(word)).length;
    const [best] = [name, ...texts].sort((a, b) => shared(b) - shared(a));
    return best !== name && 2 * shared(best) >= wanted.size ? best : "";
  }

  function item(query, { name, note, page, status, kind, errors, formerNames }) {
    const row = element("li");
    row.append(page ? element("a", { href: page, textContent: name }) : element("bdi", { textContent: name }));
    if (status) row.append(" ", element("span", { className: "label", textContent: status }));
    row.append(element("small", { textContent: note ? `${kind} · ${note}` : kind }));
    for (const [label, texts] of [["Former name", formerNames], ["Error", errors]]) {
      const text = bestText(query, name, texts);
      if (text) row.append(element("small", { textContent: `${label}: ${text}` }));
    }
    return row;
  }

  function section(query, title, entries) {
    if (entries.length === 0) return [];
    const list = element("ul", { className: "items" });
    list.append(...entries.map((entry) => item(query, entry)));
    return [element("h2", { textContent: title }), list];
  }

  function summary({ hasOutput }, { query, matches, nearest, builds, builders }) {
    const count = matches.length + builds.length;
    if (count > 0) return count === 1 ? "1 match." : `${count.toLocaleString("en")} matches, best first.`;
    if (builders.length > 0) return "No page for that build. Try its builder.";
    if (searchBuilds.isURL(query)) return "No build on this site has that URL. Try the build's number, or the name of a failed test.";
    const found = nearest.length > 0 ? "No exact match. The nearest matches are below." : "No match. Try fewer words.";
    const withheld = hasOutput ? "" : " This site does not publish failure output, so only names were searched.";
    return `${found}${withheld} To see whether a failure is a known flake, run “flakeboard check” on its log.`;
  }

  // The order is: what the query names, builds, other matches, builders that may have the build, and nearest matches.
  async function listing(index, found, pages = 1) {
    const { query, matches, named, builds, builders, nearest } = found;
    const ids = [...matches, ...nearest];
    const loaded = await index.entries(ids.slice(0, pages * SHOWN), pages * SHOWN_BYTES);
    const few = (results) => results.slice(0, pages * SHOWN);
    const sections = [
      ...section(query, "Matches", [...loaded.slice(0, named), ...few(builds), ...loaded.slice(named, matches.length)]),
      ...section(query, "Builders that may have this build", few(builders)),
      ...section(query, "Nearest matches", loaded.slice(matches.length)),
    ];
    const shown = loaded.length + few(builds).length + few(builders).length;
    const total = ids.length + builds.length + builders.length;
    if (shown === total) return sections;
    const more = element("button", { type: "button", textContent: "Show more" });
    more.addEventListener("click", async () => {
      const longer = await listing(index, found, pages * 3);
      if (!more.isConnected) return;
      results.replaceChildren(...longer);
      (results.querySelector("button") ?? status).focus({ preventScroll: true });
    });
    const footer = element("p", { className: "table-footer" });
    footer.append(`Showing ${shown} of ${total.toLocaleString("en")}. `, more);
    return [...sections, footer];
  }

  // Returns the result that Enter opens. A build without a page stays in the list, which says why it has no page.
  function meantBy({ meant, named, builds, builders }) {
    if (builds.length === 0) return named > 0 || builders.length === 0 ? meant : undefined;
    return named === 0 && builds.length === 1 && builds[0].hasOwnPage ? builds[0] : undefined;
  }

  async function find(query) {
    if (!query) return { status: "", nodes: [] };
    try {
      const index = await openSearchIndex();
      const found = { query, ...await rankSearch(index, query), ...await searchBuilds.find(index, query) };
      // In "linux 123", the word "linux" names the builder. It is not a word to look for in outputs.
      if (found.builds.length + found.builders.length > 0) {
        found.nearest = [];
        const isPlace = (id) => ["Builder", "Platform"].includes(index.kindOf(id));
        const stays = (id, i) => i < found.named || (i < found.inName && !isPlace(id));
        if (/[ #]/.test(query)) found.matches = found.matches.filter(stays);
      }
      return { status: summary(index, found), nodes: await listing(index, found), meant: meantBy(found) };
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
