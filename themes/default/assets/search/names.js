// Recognises a test's name in a query: the whole name or its ending, alone or within a runner's result line.
"use strict";
const searchNames = (() => {
  const looksLikeName = (text) => /\S[/\\._#:[]+\w|[a-z][A-Z]| :: /.test(text);
  const onlyOptional = (words) => words.every(searchWords.isOptional);

  // Whether a name can start after this text, or end before it. "add.ll" does not start inside "atomic-add.ll",
  // and "TestServe" does not end inside "TestServe/tls".
  const startsAfter = (before) => /(^|[\s"'`(=<])$/.test(before) && !before.endsWith(" :: ");
  const endsBefore = (after) => /^[\])]*($|[\s"'`(),;>*]|\.\.|:(\d|\s|$))/.test(after) && !after.startsWith(" :: ");

  // Scores the place where the name would end with the query's word at index last. Zero means that it does not fit.
  function scoreAt(query, last, name) {
    const { text, words } = query;
    let shared = 0;
    while (shared < name.words.length && words[last - shared]?.text === name.words.at(-1 - shared).text) shared++;
    if (shared === 0 || !endsBefore(text.slice(words[last].end))) return 0;

    const first = last - shared + 1;
    const before = text.slice(0, words[first].start);
    const isWhole = shared === name.words.length;
    // A path may reorder the words or add others: "linker/test/LTO/a.s" names "Linker :: LTO/a.s".
    const hasEveryWord = name.words.every((word) => query.texts.has(word.text));
    if (!hasEveryWord && !startsAfter(before)) return 0;

    // Plain words such as "smoke" name a test only if the rest of the query is what a runner prints.
    const comesFirst = onlyOptional(words.slice(0, first));
    const isAlone = comesFirst && onlyOptional(words.slice(last + 1));
    const spelling = text.slice(words[first].start, words[last].end);
    if (!isAlone && !looksLikeName(hasEveryWord && shared > 1 ? name.text : spelling)) return 0;
    // A few plain words, such as "cache", are keywords even if a name happens to end with them.
    if (!hasEveryWord && !looksLikeName(spelling)) return 0;

    // An output may mention other tests, so the name at the start of the query wins.
    const leads = onlyOptional(words.slice(0, first).filter(({ end }) => /\s/.test(before.slice(end))));
    return (leads ? 4000 : 0) + (hasEveryWord ? 2000 : 0) + (isWhole ? 1000 : 0) + 2 * shared +
      Number(text.includes(name.text));
  }

  // Returns the tests whose names fit the query best. The list is empty if no name fits.
  function bestFits(text, tests) {
    const words = searchWords.split(text);
    const query = { text, words, texts: new Set(words.map((word) => word.text)) };
    const scores = tests.map((test) => {
      const name = { text: test.name, words: searchWords.split(test.name) };
      return words.reduce((best, _, last) => Math.max(best, scoreAt(query, last, name)), 0);
    });
    const best = Math.max(1, ...scores);
    return tests.filter((_, i) => scores[i] === best);
  }

  return { bestFits };
})();
