// A server sends 404.html for any missing address, at any depth, so its relative links lead nowhere.
// This finds the site's root, and offers the rest of the address as a search.
"use strict";
(() => {
  const base = document.currentScript.dataset.base;
  const basePath = base && new URL(base).pathname;
  const [, guess, name] = location.pathname.match(/^(.*?\/)(?:(?:tests|platforms|builders|issues|signatures|weeks)\/)?([^/]*)$/);
  const root = location.origin + (base && location.href.startsWith(base) ? basePath : guess);

  addEventListener("DOMContentLoaded", () => {
    if (location.protocol === "file:") return;
    const form = document.querySelector('[role="search"]');
    for (const [element, attribute] of [...[...document.links].map((link) => [link, "href"]), [form, "action"]]) {
      const path = element.getAttribute(attribute);
      if (!/^(#|\/|https?:)/.test(path)) element.setAttribute(attribute, root + path);
    }
    if (name === "404.html") return;
    form.q.value = name.replace(/(-[0-9a-f]{10})?\.\w+$/, "").replace(/%\w\w|[-_]/g, " ");
    const search = document.querySelector('article a[href$="search.html"]');
    if (search) search.search = new URLSearchParams({ q: form.q.value });
  });
})();
