// Finds the failures that have printed a text, by its pairs of neighbouring words.
"use strict";
const searchErrors = (() => {
  // A failure that has NEAR of the words may be the same, and one with CLOSE of them is worth a look.
  const NEAR = 0.7;
  const CLOSE = 0.5;
  // Lines may have been left out of a long paste, once in so many words.
  const WORDS_PER_JOIN = 15;

  // A long paste is compared only with the failures that have most of its words, so many words in all.
  const WORDS_COMPARED = 100_000;

  const isPair = (a, b, id) => Boolean(a && b) && a.word.before(b.text).has(id);

  // Leaves out the words that are values for this entry, and marks the places where they stood.
  function withoutValues(firm, id) {
    const inValue = new Set(firm.filter(({ alone, word }) => !alone && word.loose.has(id)).map(({ token }) => token));
    const kept = [];
    let afterValue = false;
    firm.forEach((each, i) => {
      const isValue = (each.doubtful || inValue.has(each.token)) &&
        !isPair(firm[i - 1], each, id) && !isPair(each, firm[i + 1], id);
      if (!isValue) kept.push({ ...each, afterValue: afterValue || each.afterValue });
      afterValue = isValue;
    });
    return kept;
  }

  function compare(words, id, hasTitle) {
    const kept = withoutValues(words.filter(({ firm }) => firm), id);
    const paired = kept.map((each, i) => isPair(kept[i - 1], each, id));
    const isBetweenValues = (i) => (i === 0 || kept[i].afterValue) && (kept[i + 1]?.afterValue ?? true);
    const known = kept.map(({ word }, i) => paired[i] || paired[i + 1] || (isBetweenValues(i) && word.printed.has(id)));
    const joins = kept.filter((each, i) => known[i] && known[i - 1] && !paired[i] && !each.afterValue).length;
    const unknown = kept.filter((_, i) => !known[i]);
    const share = 1 - unknown.length / Math.max(1, kept.length);
    const printed = words.filter(({ word }) => word.printed.has(id)).length;
    const hasPhrase = kept.some((each, i) => i > 0 && !known[i] && !known[i - 1] && each.token !== kept[i - 1].token);

    let likeness;
    if (kept.length === 0) likeness = printed === words.length && "words";
    else if (unknown.length === 0 && joins * WORDS_PER_JOIN <= kept.length) likeness = "same";
    else if (share >= NEAR && !hasPhrase) likeness = "near";
    else if (kept.every(({ word }) => word.printed.has(id))) likeness = "words";
    else likeness = (hasTitle || (share >= CLOSE && kept.length - unknown.length > 2)) && "close";
    return { id, likeness, share, printed, size: kept.length, unknown: unknown.map(({ text }) => text) };
  }

  // Compares a text with each entry that has printed some of it. The closest comes first.
  async function find(index, text, { inResultLine, own, shareOfTitle }) {
    const words = await Promise.all(searchWords.ofOutput(text).map(async (each) => ({
      ...each,
      word: await index.word(each.text),
      doubtful: each.doubtful || (inResultLine && searchWords.isRunners(each.text)),
    })));
    const needed = words.filter(({ firm, doubtful }) => firm && !doubtful);
    const counts = new Map();
    for (const { word } of needed.length > 0 ? needed : words) {
      for (const id of word.printed) counts.set(id, (counts.get(id) ?? 0) + 1);
    }
    // A single word says too little for the values beside it to be passed over.
    const isEnough = (id) => needed.length > 1 || inResultLine || words.every(({ word }) => word.printed.has(id));
    const order = ["same", "near", "words", "close"];
    const hasTitle = (id) => (own.has(id) ? shareOfTitle(id) > 0 : shareOfTitle(id) >= NEAR && index.sizeOf(id) > 2);
    return [...counts]
      .filter(([id, count]) => (count >= CLOSE * needed.length || hasTitle(id)) && isEnough(id))
      .sort(([a, inA], [b, inB]) => own.has(b) - own.has(a) || inB - inA || shareOfTitle(b) - shareOfTitle(a))
      .slice(0, Math.ceil(WORDS_COMPARED / words.length))
      .map(([id]) => compare(words, id, hasTitle(id)))
      .filter(({ likeness }) => likeness)
      .sort((a, b) => order.indexOf(a.likeness) - order.indexOf(b.likeness) || b.share - a.share ||
        shareOfTitle(b.id) - shareOfTitle(a.id) || b.printed - a.printed || a.id - b.id);
  }

  // How much of a title a text has. Half is enough for a text that is all within the title.
  function quotes(text, title) {
    const [own, titles] = [text, title].map((each) =>
      searchWords.ofOutput(each).flatMap(({ firm, text }) => (firm && !searchWords.isRunners(text) ? [text] : [])));
    const share = titles.filter((word) => own.includes(word)).length / Math.max(1, titles.length);
    return own.length > 0 && own.every((word) => titles.includes(word)) ? Math.max(share, 0.5) : share;
  }

  // A title keeps the small numbers that never varied, such as a status. This gives one that the text contradicts.
  function otherNumber(text, title) {
    const numbersIn = (each) => [...each.matchAll(/(\p{L}+)[ :=("'[]+(-?\d{1,3})(?![\w-]|[.:]\d)/gu)];
    for (const [, word, number] of numbersIn(title)) {
      const own = numbersIn(text).filter((found) => found[1] === word).map((found) => found[2]);
      if (own.length > 0 && !own.includes(number)) return own[0];
    }
  }

  return { find, quotes, otherNumber };
})();
