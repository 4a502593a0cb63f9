// A server sends 404.html for any missing address, at any depth, so its relative links lead nowhere.
// This finds the site's root, and offers the rest of the address as a search.
// The address of a build without a page leads to the builder's page and to the CI.
"use strict";
(() => {
  const base = document.currentScript.dataset.base;
  const ciAddresses = new Map(Object.entries(JSON.parse(document.currentScript.dataset.builds ?? "{}")));
  const generated = /\/(builds\/[^/]+|tests|platforms|builders|issues|signatures|weeks|quarters|owners|causes)\/$/;
  const [, folder, name] = location.pathname.match(/^(.*\/)([^/]*)$/);

  // The root is the nearest folder that has the site's icon. The page's policy lets it ask for nothing but an image.
  async function findRoot() {
    if (base && location.href.startsWith(base)) return base;
    const hasIcon = (path) => Object.assign(new Image(), { src: `${location.origin}${path}assets/icon.svg` })
      .decode().then(() => true, () => false);
    const guess = folder.replace(generated, "/");
    for (let path = guess; path; path = path.replace(/[^/]*\/$/, "")) {
      if (await hasIcon(path)) return location.origin + path;
    }
    return location.origin + (guess === folder || (await hasIcon(folder)) ? folder : guess);
  }

  function offerBuild(root) {
    const builder = folder.match(/\/builds\/([^/]+)\/$/)?.[1];
    if (!ciAddresses.has(builder)) return;
    const number = name.match(/^(\d+)(-[0-9a-f]{10})?\.html$/)?.[1];
    const links = document.createElement("ul");
    const add = (textContent, href) =>
      links.appendChild(document.createElement("li")).append(Object.assign(document.createElement("a"), { textContent, href }));
    if (number && ciAddresses.get(builder)) add(`Open build ${number} in the CI`, ciAddresses.get(builder) + number);
    add("See the recent builds of this builder", `${root}builders/${builder}.html`);
    const heading = document.querySelector("article h1");
    heading.textContent = "This build has no page";
    heading.after(links);
  }

  addEventListener("DOMContentLoaded", async () => {
    if (location.protocol === "file:") return;
    const root = await findRoot();
    const form = document.querySelector('[role="search"]');
    for (const [element, attribute] of [...[...document.links].map((link) => [link, "href"]), [form, "action"]]) {
      const path = element.getAttribute(attribute);
      if (!/^(#|\/|https?:)/.test(path)) element.setAttribute(attribute, root + path);
    }
    if (name === "404.html") return;
    offerBuild(root);
    form.q.value = name.replace(/(-[0-9a-f]{10})?\.\w+$/, "").replace(/%\w\w|[-_]/g, " ");
    const search = document.querySelector('article a[href$="search.html"]');
    if (search) search.search = new URLSearchParams({ q: form.q.value });
  });
})();
