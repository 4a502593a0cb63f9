// Finds builds: by number ("123", "#123" or "linux 123"), or by the URL of the build in the CI.
"use strict";
const searchBuilds = (() => {
  // The states of internal/site/search/builds.go, in order.
  const WHY_NO_PAGE = [
    "",
    "No test failed in this build, so it has no page. The link opens its builder.",
    "This build is too old to have a page. The link opens its builder.",
  ];
  const WHY_NOT_LISTED = "That build has no page. It is too old, or it has not been collected yet. The link opens the builder.";
  // Words that people type before a number, as in "build 123".
  const FILLERS = new Set(["build", "builds", "builder", "run", "job"]);
  // A query with more words is a line of a log, and not a builder's name with a number.
  const MAX_WORDS = 30;

  const isURL = (query) => /^https?:\/\/\S+$/i.test(query);
  const wordsOf = (text) => searchWords.split(text).map((word) => word.text);
  // URLs are compared by their words, so the scheme and a final slash do not matter.
  const urlWords = (url) => wordsOf(url.replace(/^https?:/i, ""));
  const startsWith = (words, start) => start.length > 0 && start.every((word, i) => words[i] === word);
  const compareNumbers = (a, b) => a.length - b.length || (a < b ? -1 : Number(a > b));
  const couldBeOlder = ({ older }, number) =>
    older !== undefined && compareNumbers(older[0], number) <= 0 && compareNumbers(number, older[1]) <= 0;

  const buildResult = ({ builder, number, date, state, page }) => ({
    kind: "Build", name: `${builder.name} ${number}`, page: page || builder.page, hasOwnPage: Boolean(page),
    note: page ? date : `${date} · ${WHY_NO_PAGE[state]}`,
  });
  const builderResult = ({ name, page }) => ({ kind: "Builder", name, page, note: WHY_NOT_LISTED });

  // Builds that have a page come first.
  const found = (builds, builders) => ({
    builds: builds.sort((a, b) => a.state - b.state).map(buildResult),
    builders: builders.filter((builder) => !builds.some((build) => build.builder === builder)).map(builderResult),
  });

  async function byURL(index, url) {
    const pasted = urlWords(url);
    const parts = [...new Set(url.toLowerCase().split(/[/?#&=]/))];
    const keys = parts.filter((part) => /\d/.test(part)).slice(0, MAX_WORDS);
    const isNamed = ({ name }) => parts.includes(encodeURIComponent(name).toLowerCase());
    // The pasted URL may be longer, such as a step's log, or shorter, such as the run that a job belongs to.
    const fits = (build) => build.url
      ? startsWith(pasted, urlWords(build.url)) || startsWith(urlWords(build.url), pasted)
      : isNamed(build.builder);
    const builds = (await Promise.all(keys.map(index.builds))).flat().filter(fits);
    if (builds.length > 0) return found(builds, []);
    const isOnServer = (builder) => (builder.url ? startsWith(pasted, urlWords(builder.url)) : isNamed(builder));
    return found([], (await index.builders()).filter(isOnServer));
  }

  async function byNumber(index, query) {
    const [, before, number] = query.match(/^(.*[ #/])?([^ #/]+)$/) ?? [];
    const typed = wordsOf(before ?? "");
    if (!/\d/.test(number ?? "") || typed.length > MAX_WORDS) return found([], []);
    const wanted = typed.filter((word) => !FILLERS.has(word));
    const all = await index.builders();
    // "linux 12" means the builder "linux" if there is one, and otherwise every builder with that word.
    const same = all.filter(({ name }) => [typed, wanted].some((words) => words.length > 0 && words.join() === wordsOf(name).join()));
    const builders = same.length > 0 ? same : all.filter(({ name }) => wanted.every((word) => wordsOf(name).includes(word)));
    if (builders.length === 0) return found([], []);
    const builds = (await index.builds(number.toLowerCase())).filter(({ builder }) => builders.includes(builder));
    return found(builds, same.length > 0 ? same : builders.filter((builder) => couldBeOlder(builder, number)));
  }

  // Returns the builds that a query names, and the builders that may have such a build although it is not listed.
  const find = (index, query) => (isURL(query) ? byURL(index, query) : byNumber(index, query));

  return { find, isURL };
})();
