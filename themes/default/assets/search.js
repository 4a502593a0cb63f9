// The search page. The scripts in search/ find the answer, and load the index only once there is something to look for.
"use strict";
(() => {
  // At first the page lists so many entries, or as many as lie in so many bytes of the index.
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

  function section(entries) {
    const list = element("ul", { className: "items" });
    for (const { name, note, page } of entries) {
      const title = page ? element("a", { href: page, textContent: name }) : element("bdi", { textContent: name });
      list.appendChild(element("li")).append(title, element("small", { textContent: note }));
    }
    return [element("h2", { textContent: entries[0].group.title }), list];
  }

  async function listing(index, ids, pages = 1) {
    const entries = await index.entries(ids.slice(0, pages * SHOWN), pages * SHOWN_BYTES);
    const groups = [...new Set(entries.map(({ group }) => group))];
    const sections = groups.flatMap((group) => section(entries.filter((entry) => entry.group === group)));
    if (entries.length === ids.length) return sections;
    const more = element("button", { type: "button", textContent: "Show more" });
    more.addEventListener("click", async () => {
      const longer = await listing(index, ids, pages * 3);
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
      const answer = await answerSearch(index, query);
      return { ...answer, nodes: await listing(index, answer.ids) };
    } catch (error) {
      return { status: `The search failed: ${error.message}`, nodes: [] };
    }
  }

  // Gives the answer, unless the query has changed meanwhile.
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
