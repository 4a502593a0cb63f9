// The search page. Its index is a script, so that it loads from file:// too, and only once there is something to look for.
"use strict";
(() => {
  const SHOWN = 40;
  const input = document.querySelector('[role="search"] input');
  const results = Object.assign(document.createElement("div"), { id: "results" });
  const status = Object.assign(document.createElement("p"), { role: "status" });
  // The second paragraph is for a browser without scripts.
  document.querySelector("article > p + p")?.remove();
  document.querySelector("article").append(input.form, status, results);

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);
  const wordsOf = (text) => text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];

  let loading;
  function loadIndex() {
    loading ??= new Promise((resolve, reject) => {
      document.head.append(element("script", { src: "data/search.js", onload: () => resolve(prepare(window.flakeboardSearch)), onerror: reject }));
    });
    return loading;
  }

  // An entry is [name, note, page, other words to find it by]; the last two may be missing.
  const prepare = (groups) =>
    groups.map(({ title, entries }) => ({
      title,
      entries: entries.map(([name, note, page, more = ""]) => ({
        name,
        note,
        page,
        words: ` ${wordsOf(name).join(" ")} `,
        more: more.toLowerCase(),
      })),
    }));

  // Whole words of a name count most, and a subject with a page comes before one without.
  function find(entries, words) {
    const rank = (entry) => words.filter((word) => entry.words.includes(` ${word} `)).length + (entry.page ? 0.5 : 0);
    return entries
      .filter((entry) => words.every((word) => entry.words.includes(word) || entry.more.includes(word)))
      .map((entry) => ({ ...entry, rank: rank(entry) }))
      .sort((a, b) => b.rank - a.rank);
  }

  // A pasted path or log line has more in it than the name on record: C:\ws\flang\test\Fir\x.fir is Flang :: Fir/x.fir.
  // So after the whole query come ever shorter ends of it, down to its last part.
  function readings(query) {
    const name = query.replace(/\s*\(\d+ of \d+\)\s*$|:\d+(:\d+)?:?\s*$/, "").replace(/^\s*[A-Z]+: /, "");
    const parts = name.split(/::|[\\/]/).filter((part) => wordsOf(part).length > 0).slice(-8);
    const ends = parts.map((_, i) => parts.slice(i).join(" "));
    const withoutExtensions = ends.map((end) => end.replace(/\.(py|go|java|js|ts|rs|cc|cpp)\b/g, ""));
    return [...new Set([query, ...ends.flatMap((end, i) => [end, withoutExtensions[i]])])].map(wordsOf).filter((words) => words.length > 0);
  }

  function search(groups, query) {
    for (const words of readings(query)) {
      const found = groups.map(({ title, entries }) => ({ title, entries: find(entries, words) })).filter(({ entries }) => entries.length > 0);
      if (found.length > 0) return { found: found.sort((a, b) => b.entries[0].rank - a.entries[0].rank), words };
    }
    return { found: [] };
  }

  function section({ title, entries }) {
    const list = element("ul", { className: "items" });
    for (const { name, note, page } of entries.slice(0, SHOWN)) {
      const item = list.appendChild(element("li"));
      item.append(page ? element("a", { href: page, textContent: name }) : element("bdi", { textContent: name }), element("small", { textContent: note }));
    }
    const more = entries.length > SHOWN ? `: the first ${SHOWN} of ${entries.length.toLocaleString("en")}` : "";
    return [element("h2", { textContent: title + more }), list];
  }

  function summary(query, { found, words }) {
    const count = found.reduce((sum, { entries }) => sum + entries.length, 0);
    if (count === 0) return "Nothing like it is on record. If it failed in your build, that may well be your change.";
    const matches = `${count.toLocaleString("en")} ${count === 1 ? "match" : "matches"}`;
    return words.length < wordsOf(query).length ? `${matches} for part of it: “${words.join(" ")}”.` : `${matches}.`;
  }

  async function show() {
    const query = input.value.trim();
    history.replaceState(null, "", query ? `?${new URLSearchParams({ q: query })}` : location.pathname);
    if (!query) {
      status.textContent = "";
      results.replaceChildren();
      return;
    }
    const groups = await loadIndex().catch(() => null);
    if (query !== input.value.trim()) return;
    const outcome = groups && search(groups, query);
    status.textContent = outcome ? summary(query, outcome) : "The search index, data/search.js, did not load.";
    results.replaceChildren(...(outcome?.found.flatMap(section) ?? []));
  }

  input.value = new URLSearchParams(location.search).get("q") ?? "";
  input.addEventListener("input", show);
  input.form.addEventListener("submit", (event) => {
    event.preventDefault();
    results.querySelector("a")?.focus();
  });
  input.focus();
  show();
})();
