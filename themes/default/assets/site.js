// What every page gains from scripts: tables that sort and filter, copy buttons, and the age of the data.
"use strict";
(() => {
  const FILTER_FROM_ROWS = 13;
  const STALE_DAYS = 2;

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

  function addSorting(table, key) {
    const headings = [...table.tHead.rows[0].cells];
    const rows = [...table.tBodies[0].rows];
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
      if (!heading.textContent || heading.querySelector("a") || heading.matches(".trend, .strip")) continue;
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
  }

  function addFilter(table, key) {
    const rows = [...table.tBodies[0].rows];
    const texts = rows.map((row) => [...row.cells].map((cell) => cell.textContent).join(" ").toLowerCase());
    const input = element("input", { type: "search", placeholder: "Filter", ariaLabel: "Filter the table", value: recall(key) });
    const count = element("span", { role: "status" });

    function filter() {
      const words = input.value.toLowerCase().split(/\s+/);
      rows.forEach((row, i) => (row.hidden = !words.every((word) => texts[i].includes(word))));
      const shown = rows.filter((row) => !row.hidden).length;
      count.textContent = `${shown < rows.length ? `${shown} of ` : ""}${rows.length} rows`;
    }

    input.addEventListener("input", () => {
      filter();
      remember(key, input.value);
    });
    const bar = element("div", { className: "filter" });
    bar.append(input, count);
    table.parentElement.before(bar);
    filter();
  }

  // Without base_url the links in a snippet are relative, but a page on the web knows where it is.
  function withAbsoluteLinks(markdown) {
    if (!location.protocol.startsWith("http")) return markdown;
    return markdown.replace(/(?<!\\)\]\(([^():\s]+)\)/g, (_, path) => `](${new URL(path, location.href)})`);
  }

  function copyOnClick(button, source, prepare) {
    const label = button.textContent;
    button.ariaLive = "polite";
    button.addEventListener("click", async () => {
      try {
        await navigator.clipboard.writeText(prepare(source.textContent));
        button.textContent = "Copied";
      } catch {
        // Plain http has no clipboard API.
        source.closest("details")?.setAttribute("open", "");
        getSelection().selectAllChildren(source);
        source.scrollIntoView({ block: "nearest" });
        button.textContent = document.execCommand("copy") ? "Copied" : "Selected: now copy it";
      }
      setTimeout(() => (button.textContent = label), 2000);
    });
  }

  document.querySelectorAll(".table > table").forEach((table, i) => {
    const suffix = i === 0 ? "" : i + 1;
    const rows = table.tBodies[0]?.rows.length ?? 0;
    if (rows > 1) addSorting(table, `sort${suffix}`);
    if (rows >= FILTER_FROM_ROWS) addFilter(table, `filter${suffix}`);
  });

  for (const button of document.querySelectorAll("[data-copy]")) {
    button.hidden = false;
    copyOnClick(button, document.getElementById(button.dataset.copy), withAbsoluteLinks);
  }
  for (const source of document.querySelectorAll('pre[data-language="markdown"]')) {
    const button = element("button", { type: "button", textContent: "Copy this report" });
    source.before(button);
    copyOnClick(button, source, (markdown) => markdown);
  }

  for (const time of document.querySelectorAll("time[data-age]")) {
    const days = Math.floor((Date.now() - Date.parse(time.dateTime)) / 864e5);
    if (days >= STALE_DAYS) time.after(element("strong", { className: "stale", textContent: `${days.toLocaleString("en")} days ago` }));
  }

  document.addEventListener("keydown", (event) => {
    if (event.key !== "/" || event.ctrlKey || event.metaKey || event.target.matches("input, textarea")) return;
    event.preventDefault();
    document.querySelector('[role="search"] input')?.focus();
  });
})();
