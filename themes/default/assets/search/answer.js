// Answers a query with a sentence, the ids of the entries to list, and the one entry that it means, if there is one.
"use strict";
const answerSearch = (() => {
  const FAILURES_READ = 12;
  const PAGES_READ = 20;
  const READ_BYTES = 150_000;
  const KEYWORDS = 8;
  const SIMILAR = 5;
  const MOST_OF_TITLE = 0.8;
  // These are values of report.Standing. From RARE on, little is known.
  const BROKEN = 0;
  const FLAKE = 2;
  const RARE = 6;
  // This is the id of all the failures without an entry.
  const NO_OUTPUT = -1;

  const YOURS = "If it failed in your build, that may well be your change.";
  const MORE = "Paste more of the output, to tell whether yours is the same.";
  const count = (n, one, many) => `${n.toLocaleString("en")} ${n === 1 ? one : many}`;
  const quoted = (words) => `“${words.slice(0, 8).join(" ")}${words.length > 8 ? "…" : ""}”`;
  const idsOf = (entries) => entries.map(({ id }) => id);
  const only = (entries) => (entries.length === 1 ? entries[0] : undefined);

  // The entries in whose names each word starts one. Whole words count most, and then short names.
  async function byKeywords(index, query) {
    const texts = searchWords.ofName(query);
    if (texts.length === 0 || texts.length > KEYWORDS) return [];
    const starting = await Promise.all(texts.map(index.startingWith));
    const sets = starting.map((all) => new Set(all.flatMap(({ named }) => [...named])));
    const words = await Promise.all(texts.map(index.word));
    const wholes = (id) => words.filter(({ named }) => named.has(id)).length;
    const isAll = (id) => wholes(id) === index.sizeOf(id);
    return [...sets[0]]
      .filter((id) => sets.every((set) => set.has(id)))
      .map((id) => ({ id, score: 2 * wholes(id) + Number(isAll(id)) }))
      .sort((a, b) => b.score - a.score || a.id - b.id)
      .map(({ id }) => id);
  }

  // A test's standing in each of its failures, by the failure's id.
  function standingsOf(tests) {
    const pairs = tests.flatMap(({ related }) => related.flatMap((id, i) => (i % 2 ? [] : [[id, related[i + 1]]])));
    return new Map(pairs.sort((a, b) => b[1] - a[1]));
  }

  // Sorts the failures that have printed a text. It names the failures whose titles it quotes.
  async function judge(index, text, matches) {
    const failures = matches.filter(({ id }) => index.groupOf(id).kind === "failures");
    const same = failures.filter(({ likeness }) => likeness === "same");
    const read = await index.entries(idsOf((same.length > 0 ? same : failures).slice(0, FAILURES_READ)), READ_BYTES);
    const isWhole = ({ name }) => searchErrors.quotes(text, name) === 1;
    const titled = same.length > 0 ? read.filter(({ name }) => searchErrors.quotes(text, name) >= 0.5) : [];
    const agreeing = titled.filter(({ name }) => !searchErrors.otherNumber(text, name));
    const named = agreeing.some(isWhole) ? agreeing.filter(isWhole) : agreeing;
    // A failure whose other lines differ, or were not kept, may still have the same title.
    const near = failures.find(({ id, likeness }) => likeness === "near" || id === read.find(isWhole)?.id);
    let difference = same.length === 0 && near?.unknown;
    if (titled.length > 0) difference = [searchErrors.otherNumber(text, titled[0].name)];
    return { same, named, difference: named.length === 0 && difference, closest: failures[0] };
  }

  // What some failures are, as the end of "This error is …".
  function standingText(index, standings) {
    const told = [...new Set(standings)].filter((standing) => standing < RARE);
    if (told.length > 1 && !told.includes(BROKEN)) return "on record from several failures, not all of them flakes";
    return index.standings[Math.min(...standings)];
  }

  const subject = (text, [{ name }]) =>
    searchErrors.quotes(text, name) >= MOST_OF_TITLE ? "This error" : "This is part of an error that";

  function nearly(words) {
    const but = words.length > 0 ? `, but for ${quoted(words)}` : "";
    return `This error is nearly the same as one on record${but}. Compare them.`;
  }

  function unknownError(index, closest) {
    if (index.withheld) return "This site publishes no failure output. To look an error up, run flakeboard check.";
    const lacks = closest?.unknown.length > 0 ? ` The closest failure lacks ${quoted(closest.unknown)}.` : "";
    const sampled = index.sampled ? " Of older outputs, only the error lines were searched." : "";
    return `${closest ? "This error is not on record." : "Nothing like it is on record."}${lacks} ${YOURS}${sampled}`;
  }

  async function aboutError(index, text, matches, keywords) {
    const { same, named, difference, closest } = await judge(index, text, matches);
    const ids = [...idsOf(named), ...(only(named)?.related ?? []), ...keywords, ...idsOf(matches)];
    if (named.length > 0 && matches[0].size > 1) {
      const standing = standingText(index, named.map(({ group }) => group.standing));
      const advice = "Paste the test's name with it, to see whether that holds for yours.";
      return { status: `${subject(text, named)} is ${standing}. ${advice}`, ids, meant: only(named) };
    }
    if (keywords.length > 0 || matches[0]?.likeness === "words" || matches[0]?.size < 3) {
      const all = [...new Set([...keywords, ...idsOf(matches.filter(({ likeness }) => likeness !== "close"))])];
      const meant = all.length === 1 ? (await index.entries(all, 0))[0] : undefined;
      return { status: `${count(all.length, "entry has", "entries have")} these words.`, ids: all, meant };
    }
    if (difference) return { status: nearly(difference), ids };
    if (same.length > 0) {
      const where = `This is in the output of ${count(same.length, "failure", "failures")} on record`;
      return { status: `${where}. ${MORE}`, ids };
    }
    if (matches[0]?.likeness === "same") return { status: "An issue quotes this error. No run on record has it.", ids };
    if (searchWords.ofOutput(text).length === 0) {
      return { status: "No name has this in it. In an output, only words are searched, not numbers or folders.", ids };
    }
    return { status: unknownError(index, closest), ids };
  }

  // The error of a test that the query names, which may have no runs on record.
  async function aboutErrorOf(index, tests, text, matches) {
    const standings = standingsOf(tests);
    const own = matches.filter(({ id }) => standings.has(id));
    const { same, named, difference } = await judge(index, text, own);
    const others = matches.filter(({ id, likeness }) => !standings.has(id) && likeness === "same");
    const ids = [...idsOf(named), ...idsOf(own), ...idsOf(named.length > 0 ? [] : others.slice(0, SIMILAR))];
    if (named.length > 0) {
      const standing = standingText(index, named.map(({ id }) => standings.get(id)));
      return { status: `${subject(text, named)} is ${standing}.`, ids };
    }
    if (difference) return { status: nearly(difference), ids };
    if (same.length > 0) return { status: `The test has printed this before. ${MORE}`, ids };
    if (index.withheld) return { status: unknownError(index), ids };
    if (standings.get(NO_OUTPUT) <= FLAKE) {
      return { status: "The test fails with no output on record, so this error cannot be compared.", ids };
    }
    const never = tests.length > 0 ? "This error is not on record for the test. " : "";
    return { status: never + (others.length > 0 ? "Other tests have printed it, or an issue quotes it." : YOURS), ids };
  }

  function aboutTests(tests, hasError) {
    if (tests.length > 1) return "Several tests fit that name.";
    const standings = [...standingsOf(tests).values()];
    if (standings.includes(BROKEN)) return "This test is broken now.";
    if (standings.length === 0) return "This test has no failure on record.";
    if (hasError) return "";
    const past = standings.includes(FLAKE) ? "is known to flake" : "has failed before";
    return `This test ${past}. Paste its error too, to see whether that is the same.`;
  }

  // An issue by its number, or any other page by its whole name.
  async function exactPages(index, query, keywords) {
    const ids = keywords.filter((id) => index.groupOf(id).kind === "pages").slice(0, PAGES_READ);
    const number = query.match(/^#?(\d+)$/)?.[1];
    const pages = await index.entries(ids, READ_BYTES);
    return pages.filter(({ name }) => name === query || name.startsWith(`#${number} `));
  }

  // The query spells a name that no test has.
  function aboutNoTest(error, printedBy, keywords, similar) {
    const ids = [...error.ids, ...printedBy, ...(keywords.length > 0 ? keywords : idsOf(similar.slice(0, SIMILAR)))];
    let more = ids.length > 0 ? "These come closest." : "Nothing like it is on record.";
    if (printedBy.length > 0) more = "It is in the output of these failures.";
    return { status: `No test has that name. ${error.status || more}`, ids };
  }

  async function answer(index, query) {
    const [ranked, keywords] = await Promise.all([searchNames.rank(index, query), byKeywords(index, query)]);
    const { tests, isWhole, similar, isSpelt, rest = "" } = await searchNames.find(index, query, ranked);
    const pages = isWhole ? [] : await exactPages(index, query, keywords);
    if (pages.length > 0) {
      const status = `${count(pages.length, "page has", "pages have")} that name.`;
      return { status, ids: [...idsOf(pages), ...keywords], meant: only(pages) };
    }

    const own = standingsOf(tests);
    const search = (text, inResultLine) =>
      searchErrors.find(index, text, { inResultLine, own, shareOfTitle: ranked.shareOf });
    const hasError = searchWords.ofOutput(rest).some(({ firm, text }) => firm && !searchWords.isRunners(text));
    const matches = await search(query, false);
    // An error may happen to hold the end of a test's name, or start as a result line does.
    const isPrinted = matches[0]?.likeness === "same" && !matches.some(({ id }) => own.has(id));
    if ((tests.length === 0 && !isSpelt) || (hasError && isPrinted && !isWhole && !/ :: |\.py::/.test(query))) {
      return aboutError(index, query, matches, keywords);
    }

    const none = { status: "", ids: [] };
    const error = hasError ? await aboutErrorOf(index, tests, rest, await search(rest, true)) : none;
    const printedBy = isWhole || hasError ? [] : idsOf(matches.filter(({ likeness }) => /same|words/.test(likeness)));
    if (tests.length === 0) return aboutNoTest(error, printedBy, keywords, similar);
    const ways = hasError || tests.length > 1 ? [] : [...own.keys()].filter((id) => id !== NO_OUTPUT);
    return {
      status: `${aboutTests(tests, hasError)} ${error.status}`,
      ids: [...idsOf(tests), ...error.ids, ...ways.sort((a, b) => a - b).slice(0, SIMILAR), ...keywords, ...printedBy],
      meant: only(tests),
    };
  }

  return async (index, query) => {
    const { status, ids, meant } = await answer(index, query);
    return { status: status.trim(), ids: [...new Set(ids)], meant };
  };
})();
