// Ranks the entries of the index for a query. It only finds and orders: "flakeboard check" judges failures.
"use strict";
const rankSearch = (() => {
  // With the root of the index and the listed results, these keep a query under 2 MB.
  const WORD_BYTES = 1_000_000;
  const CANDIDATE_BYTES = 250_000;
  const CAUSE_BYTES = 50_000;
  // The names of this many entries are compared with the query.
  const CANDIDATES = 300;
  // In a query of up to this many words, a word also matches the start of a word in a name.
  // In a longer query only the last word does, since a paste may be cut short.
  const MAX_KEYWORDS = 8;
  // Up to NEAREST inexact matches are listed, if they reach NEAREST_SHARE of the best score.
  const NEAREST = 10;
  const NEAREST_SHARE = 0.5;
  // What a word counts for in each place. A word in a name counts up to twice, if the query has the whole name.
  const WEIGHTS = { inName: 1, inError: 1, inNameAsPrefix: 0.7, inOutput: 0.5 };
  const ABSOLUTE_PATH = /(?<![^\s"'(=])(\/|[A-Z]:\\)[^\s"')]+/g;
  // A tool that shortens a message leaves half a word, as in "release...be-state".
  const CUT_WORD = /(?<=\.\.\.|…)\p{L}+/gu;

  const idsOf = (entries) => entries.map(({ id }) => id);

  // Looks up the different words of a query. Required words come first, in case not all can be loaded.
  // An absolute path differs from one machine to the next, so its words are not required.
  function lookUp(index, query) {
    const all = searchWords.split(query).map(({ text }) => text);
    const telling = searchWords.split(query.replace(ABSOLUTE_PATH, " ").replace(CUT_WORD, " "))
      .filter((word) => !searchWords.isOptional(word));
    const required = new Set(telling.length > 0 ? telling.map(({ text }) => text) : all);
    const words = [...new Set([...required, ...all])].map((text) =>
      ({ text, required: required.has(text), asPrefix: all.length <= MAX_KEYWORDS || text === all.at(-1) }));
    return index.words(words, WORD_BYTES);
  }

  // Scores each entry that has any of the words. A rare word counts for more than a common word.
  function score(index, words, required) {
    const hits = new Map();
    for (const word of words) {
      const weights = new Map();
      for (const [place, weight] of Object.entries(WEIGHTS)) {
        for (const id of word[place]) if (!weights.has(id)) weights.set(id, weight);
      }
      const rarity = Math.log(1 + index.count / weights.size);
      for (const [id, weight] of weights) {
        if (!hits.has(id)) hits.set(id, { id, score: 0, nameScore: 0, nameWords: 0, required: 0 });
        const hit = hits.get(id);
        hit.score += weight * rarity;
        if (word.required) hit.required++;
        if (word.inName.has(id)) {
          hit.nameScore += rarity;
          hit.nameWords++;
        }
      }
    }
    for (const hit of hits.values()) {
      hit.nameShare = Math.min(1, hit.nameWords / index.sizeOf(hit.id));
      hit.nameScore *= hit.nameShare;
      // For "Timeout during flashing", a test that is only named "timeout_order" must not outrank the cause.
      if (2 * hit.nameWords > required) hit.score += hit.nameScore;
    }
    return [...hits.values()].sort((a, b) => b.score - a.score || a.id - b.id);
  }

  // Returns the entries that the query names: an issue by its number, a page by its whole name, or a test.
  // Also returns the entries that have the query as a part of their name.
  async function named(index, query, hits) {
    const number = query.match(/^#?(\d+)$/)?.[1];
    const byName = hits.filter(({ id, nameWords }) => nameWords > 0 && (!number || index.kindOf(id) === "Issue"))
      .sort((a, b) => b.nameScore * b.nameShare - a.nameScore * a.nameShare);
    const candidates = await index.entries(idsOf(byName.slice(0, CANDIDATES)), CANDIDATE_BYTES);
    const isTest = ({ kind }) => kind === "Test";
    const same = candidates.filter(({ name }) => name === query || name.startsWith(`#${number} `));
    if (same.length > 0) return { exact: same.some(isTest) ? same.filter(isTest) : same, partial: [] };
    const partial = searchNames.containing(query, candidates, searchNames.namesOf);
    return { exact: searchNames.bestFits(query, (partial.some(isTest) ? partial : candidates).filter(isTest)), partial };
  }

  // Returns the ids of the matches and of the nearest other entries, best first. A match is named by the query, or
  // has all its required words. The first `named` matches are named by the query, and the first
  // `inName` matches have the query in their name or their error.
  // meant is the entry that Enter opens, if the query can mean only one.
  return async (index, query) => {
    const words = await lookUp(index, query);
    const required = words.filter((word) => word.required).length;
    const hits = score(index, words, required);
    const { exact, partial } = await named(index, query, hits);
    // A URL shares words with many outputs, such as "https" and "builds". It matches only a name that contains it.
    if (searchBuilds.isURL(query)) {
      const matches = idsOf([...new Set([...exact, ...partial])].filter(({ name }) => name.includes(query)));
      return { matches, named: matches.length, inName: matches.length, nearest: [] };
    }
    const complete = idsOf(hits.filter((hit) => hit.required === required));
    // An error that many tests share leads to their cause first.
    const causes = await index.entries(complete.filter((id) => index.kindOf(id) === "Cause").slice(0, CANDIDATES), CAUSE_BYTES);
    const textsOf = (entry) => [...searchNames.namesOf(entry), ...entry.errors];
    const quoted = new Set(idsOf([...exact, ...searchNames.containing(query, [...causes, ...partial], textsOf)]));
    const matches = [...new Set([...quoted, ...complete])];
    const listed = new Set(matches);
    const others = hits.filter((hit) => hit.required > 0 && !listed.has(hit.id));
    // Without a match, the best of the others is always shown.
    const bestScore = (matches.length > 0 ? hits : others)[0]?.score;
    const isNear = (hit) => hit.score >= NEAREST_SHARE * bestScore;
    const nearest = matches.length > exact.length ? [] : idsOf(others.filter(isNear).slice(0, NEAREST));
    // A cause lists its tests, so it matches their names too. Words from a test's name mean the test.
    const isInName = new Set(idsOf(hits.filter((hit) => hit.nameWords >= required)));
    const withoutCauses = matches.filter((id) => isInName.has(id) || index.kindOf(id) !== "Cause");
    const choices = exact.length > 0 ? idsOf(exact) : withoutCauses.some((id) => isInName.has(id)) ? withoutCauses : matches;
    const [meant] = choices.length === 1 ? await index.entries(choices, 0) : [];
    return { matches, named: exact.length, inName: quoted.size, nearest, meant };
  };
})();
