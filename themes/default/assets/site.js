// What every page gains from scripts: tables that sort and filter, copy buttons, and the age of the data.
"use strict";
(() => {
  const FILTER_FROM_ROWS = 13;
  const STALE_DAYS = 2;
  const LONG_HEADING = 70; // Characters: about two lines on a phone.

  const element = (tag, properties) => Object.assign(document.createElement(tag), properties);

  // The address holds each table's order and filter, so that a view can be linked to.
  function remember(key, value) {
    const address = new URL(location.href);
    if (value) address.searchParams.set(key, value);
    else address.searchParams.delete(key);
    history.replaceState(null, "", address);
  }
  const recall = (key) => new URLSearchParams(location.search).get(key) ?? "";

  const collator = new Intl.Collator("en", { numeric: true });

  function compareCells(a, b) {
    if (a.dataset.order === undefined && b.dataset.order === undefined) {
      return collator.compare(a.textContent, b.textContent);
    }
    return Number(a.dataset.order ?? -1) - Number(b.dataset.order ?? -1);
  }

  // Returns a function that takes the rows in a new default order, and sorts them again.
  function addSorting(table, key) {
    const headings = [...table.tHead.rows[0].cells];
    let rows = [...table.tBodies[0].rows];
    const nameOf = (heading) => heading.dataset.key ?? String(heading.cellIndex + 1);

    // An order is a column's name, with a minus before it for descending.
    function sort(order) {
      const sign = order.startsWith("-") ? -1 : 1;
      const column = headings.findIndex((heading) => nameOf(heading) === order.replace(/^-/, ""));
      if (column < 0) return;
      headings.forEach((heading) => heading.removeAttribute("aria-sort"));
      headings[column].setAttribute("aria-sort", sign < 0 ? "descending" : "ascending");
      table.tBodies[0].append(...[...rows].sort((a, b) => sign * compareCells(a.cells[column], b.cells[column])));
    }

    for (const heading of headings) {
      if (!heading.textContent || heading.querySelector("a") || heading.matches(".trend")) continue;
      const button = element("button", { type: "button" });
      button.append(...heading.childNodes);
      heading.append(button);
      button.addEventListener("click", () => {
        const now = heading.getAttribute("aria-sort");
        const numeric = rows.some((row) => row.cells[heading.cellIndex].dataset.order !== undefined);
        const order = (now === "ascending" || (!now && numeric) ? "-" : "") + nameOf(heading);
        sort(order);
        remember(key, order);
      });
    }
    sort(recall(key));
    return (ranked) => {
      rows = ranked;
      table.tBodies[0].append(...rows);
      sort(recall(key));
    };
  }

  // A ranking has a breakdown by platform: while a platform is chosen, each row shows that platform's own figures.
  // The template element after the table holds the cells. Each part lists [row, filter values, cell numbers].
  function readBreakdown(table, rows, filters, reorder) {
    const template = table.nextElementSibling;
    if (!template?.dataset.breakdown) return null;
    const { filter, columns, hidden = [], filters: keys } = JSON.parse(template.dataset.breakdown);
    const parts = new Map(Object.entries(JSON.parse(template.dataset.parts)));
    const cells = [...template.content.children];
    const wholeCells = rows.map((row) => [...row.cells]);
    const replaced = keys.map((key) => filters.find((each) => each.key === key));
    const wholeValues = replaced.map((each) => each.rows);
    const partRows = [...parts.values()].flat();
    replaced.forEach((each, nth) => (each.partValues = partRows.flatMap(([, values]) => values[nth])));

    function cellFor(i, column, number) {
      const whole = wholeCells[i][column];
      return cells[number] ? Object.assign(cells[number].cloneNode(true), { className: whole.className }) : whole;
    }

    // Shows the part for a value such as "metal", or the whole table's figures for any other value.
    function show(value) {
      const part = new Map((parts.get(value) ?? []).map(([i, values, numbers]) => [i, { values, numbers }]));
      rows.forEach((row, i) => {
        columns.forEach((column, nth) => row.cells[column].replaceWith(cellFor(i, column, part.get(i)?.numbers[nth])));
      });
      replaced.forEach((each, nth) => (each.rows = rows.map((_, i) => part.get(i)?.values[nth] ?? wholeValues[nth][i])));
      for (const row of table.rows) hidden.forEach((column) => (row.cells[column].hidden = part.size > 0));
      reorder?.([...new Set([...part.keys(), ...rows.keys()])].map((i) => rows[i]));
    }
    return { nth: filters.findIndex((each) => each.key === filter), values: [...parts.keys()], show };
  }

  // In the address, a page's first platform control is platform, its second is platform2, and so on.
  const keysTaken = new Map();
  function nextKey(name) {
    const nth = (keysTaken.get(name) ?? 0) + 1;
    keysTaken.set(name, nth);
    return nth === 1 ? name : name + nth;
  }

  // The control also offers the value in the address, even if no row has it, so that the reader sees why no row is left.
  function selectFor({ title, name, rows, partValues = [] }) {
    const known = new Set([...rows.flat(), ...partValues]);
    // An old address may say linux-unknown for the platform linux.
    const shorter = (recall(name) ?? "").replace(/-unknown$/, "");
    const asked = !known.has(recall(name)) && known.has(shorter) ? shorter : recall(name);
    const values = [...known.add(asked)].filter(Boolean).sort(collator.compare);
    const select = element("select", { name });
    select.append(new Option("All", ""), ...values.map((value) => new Option(value, value)));
    select.value = asked;
    const label = element("label", { hidden: !select.value && rows.every((row) => row.length === values.length) });
    label.append(element("span", { textContent: title }), select);
    return label;
  }

  // What the text filter reads: the cells, the whole of each shortened name, and the values that no cell shows.
  function textOf(row, values) {
    const cells = [...row.children].map((cell) => cell.textContent);
    const names = [...row.querySelectorAll("bdi[title]")].map((name) => name.title);
    return [...cells, ...names, ...values].join(" ").toLowerCase();
  }

  function addFilters(list, rows, reorder) {
    const filters = JSON.parse(list.dataset.filters ?? "[]").map((each) => ({ ...each, name: nextKey(each.key) }));
    const name = nextKey("filter");
    const asked = [name, ...filters.map((each) => each.name)].some(recall);
    if (!asked && rows.length < (filters.length > 0 ? 2 : FILTER_FROM_ROWS)) return;

    const breakdown = readBreakdown(list, rows, filters, reorder);
    const lower = (value) => value.toLowerCase();
    const allValues = new Set(filters.flatMap((each) => [...each.rows.flat(), ...(each.partValues ?? [])]).map(lower));
    let values, texts, shownPart;
    const input = element("input", { type: "search", name, placeholder: "Filter", ariaLabel: "Filter the rows" });
    const labels = filters.map(selectFor);
    const count = element("span", { role: "status" });
    const bar = element("div", { className: "filter" });

    // The part is the platform in the control or, failing that, the only platform among the typed words.
    function partFor(chosen, words) {
      const typed = breakdown.values.filter((value) => words.includes(lower(value)));
      return chosen[breakdown.nth] || (typed.length === 1 ? typed[0] : "");
    }

    function showPart(part) {
      if (part === shownPart) return;
      if (part || shownPart) breakdown.show(part);
      shownPart = part;
      values = rows.map((_, i) => filters.flatMap((each) => each.rows[i]).map(lower));
      texts = rows.map((row, i) => textOf(row, values[i]));
    }

    function filter() {
      // A word that is a value means that value: linux-arm is not linux-arm64, and fixed is no part of a name.
      const words = input.value.toLowerCase().split(/\s+/);
      const hasWord = (i, word) => (allValues.has(word) ? values[i].includes(word) : texts[i].includes(word));
      const chosen = labels.map((label) => label.control.value);
      showPart(breakdown ? partFor(chosen, words) : "");
      const isChosen = (i) => chosen.every((value, nth) => !value || filters[nth].rows[i].includes(value));
      rows.forEach((row, i) => (row.hidden = !isChosen(i) || !words.every((word) => hasWord(i, word))));
      const shown = rows.filter((row) => !row.hidden).length;
      const narrowed = bar.classList.toggle("narrowed", [input.value, ...chosen].some(Boolean));
      const all = `${rows.length.toLocaleString("en")} ${rows.length === 1 ? "row" : "rows"}`;
      count.textContent = narrowed ? `${shown.toLocaleString("en")} of ${all}` : all;
    }

    function onChange({ target }) {
      filter();
      remember(target.name, target.value);
    }
    input.value = recall(name);
    input.addEventListener("input", onChange);
    labels.forEach((label) => label.addEventListener("change", onChange));
    bar.append(input, ...labels, count);
    (list.closest(".table") ?? list).before(bar);
    filter();
  }

  // Without base_url the links in a snippet are relative, but a page on the web knows where it is.
  const snippet = document.querySelector("#snippet");
  if (snippet && location.protocol.startsWith("http")) {
    const code = snippet.firstElementChild ?? snippet;
    const absolute = (_, path) => `](${new URL(path, location.href)})`;
    code.textContent = code.textContent.replace(/(?<!\\)\]\(([^():\s]+)\)/g, absolute);
    document.querySelector(".relative-links")?.remove();
  }

  function copyOnClick(button, source) {
    const label = button.textContent;
    button.ariaLive = "polite";
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(source.textContent);
        button.textContent = "Copied";
      } catch {
        // Plain http has no clipboard API.
        source.closest("details")?.setAttribute("open", "");
        getSelection().selectAllChildren(source);
        source.scrollIntoView({ block: "nearest" });
        button.textContent = document.execCommand("copy") ? "Copied" : "Press Ctrl+C to copy";
      }
      if (source === snippet && document.querySelector(".relative-links")) button.append(", with relative links");
      setTimeout(() => (button.textContent = label), 2000);
    });
  }

  // On a phone, site.css shows only the first rows of a folded table or list, and shows this button if there are more.
  function fold(list) {
    const button = element("button", { type: "button", className: "unfold", textContent: "Show all rows" });
    button.addEventListener("click", () => {
      list.classList.remove("folded");
      button.remove();
    });
    list.classList.add("folded");
    list.after(button);
  }

  // On a phone, a long heading is cut to three lines until the reader taps it.
  const heading = document.querySelector("h1");
  if (heading?.textContent.length > LONG_HEADING) {
    heading.classList.add("long");
    heading.tabIndex = 0;
  }

  for (const table of document.querySelectorAll(".table > table")) {
    // A table without headings lists facts, which need no sorting or filter.
    if (!table.tHead?.textContent.trim()) continue;
    fold(table.parentElement);
    const rows = [...(table.tBodies[0]?.rows ?? [])];
    const key = nextKey("sort");
    addFilters(table, rows, rows.length > 1 ? addSorting(table, key) : null);
  }
  for (const list of document.querySelectorAll(".items")) {
    fold(list);
    addFilters(list, [...list.children]);
  }

  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = false;
    copyOnClick(button, document.getElementById(button.dataset.copy));
  }
  for (const source of document.querySelectorAll('pre[data-language="markdown"]')) {
    const button = element("button", { type: "button", textContent: "Copy this report" });
    source.before(button);
    copyOnClick(button, source);
  }

  // data/newest-build.js has set this time.
  const { newestBuild } = document.documentElement.dataset;
  const dateline = document.querySelector("body [data-newest-build]");
  if (newestBuild && dateline) {
    const [, day, month, year, clock] = new Date(newestBuild).toUTCString().split(" ");
    const textContent = `${Number(day)} ${month} ${year}, ${clock.slice(0, 5)} UTC`;
    Object.assign(dateline.querySelector("time"), { dateTime: newestBuild, textContent });
    dateline.hidden = false;
  }
  for (const time of document.querySelectorAll("time[data-age]")) {
    const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / 864e5);
    if (days >= STALE_DAYS) time.after(element("strong", { className: "stale", textContent: `No new builds for ${days.toLocaleString("en")} days` }));
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    event.preventDefault();
    document.querySelector('[role="search"] input')?.focus();
  });
})();
