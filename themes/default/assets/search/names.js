// Recognises a name in a query: the whole name, its ending or a part of it, alone or within a runner's result line.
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

  const namesOf = (entry) => [entry.name, ...entry.formerNames];

  // Returns the tests whose names fit the query best. The list is empty if no name fits.
  function bestFits(text, tests) {
    const words = searchWords.split(text);
    const query = { text, words, texts: new Set(words.map((word) => word.text)) };
    const scoreName = (spelling) => {
      const name = { text: spelling, words: searchWords.split(spelling) };
      return words.reduce((best, _, last) => Math.max(best, scoreAt(query, last, name)), 0);
    };
    // A present name wins over a former name that fits equally well.
    const scores = tests.map((test) => Math.max(scoreName(test.name), ...test.formerNames.map((name) => scoreName(name) - 0.5)));
    const best = Math.max(1, ...scores);
    return tests.filter((_, i) => scores[i] === best);
  }

  // Returns the entries with a text that contains the query's words in order, best first. The first and the last word
  // may be cut. What a runner prints before and after the words is not required, but counts if the text has it too.
  function containing(text, entries, textsOf) {
    const words = searchWords.split(text);
    const isTelling = (word) => !searchWords.isOptional(word);
    const [first, end] = words.some(isTelling) ? [words.findIndex(isTelling), words.findLastIndex(isTelling) + 1] : [0, words.length];
    const phrase = (from, to) => words.slice(from, to).map((word) => word.text).join(" ");
    const core = phrase(first, end);
    const scoreText = (candidate) => {
      const spaced = searchWords.split(candidate).map((word) => word.text).join(" ");
      if (!spaced.includes(core)) return 0;
      let [from, to] = [first, end];
      while (from > 0 && spaced.includes(phrase(from - 1, to))) from--;
      while (to < words.length && spaced.includes(phrase(from, to + 1))) to++;
      // One word is only a keyword, unless it is the whole text. Of two texts with the same words, the shorter wins.
      return to - from > 1 || spaced === core ? to - from + 1 / (1 + spaced.length) : 0;
    };
    return entries.map((entry) => ({ entry, score: Math.max(0, ...textsOf(entry).map(scoreText)) }))
      .filter(({ score }) => score > 0).sort((a, b) => b.score - a.score).map(({ entry }) => entry);
  }

  return { bestFits, containing, namesOf };
})();
