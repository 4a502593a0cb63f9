// Splits a query into words, by the rules with which internal/site/search/words.go split what is on record.
"use strict";
const searchWords = (() => {
  const MAX_WORD = 40;

  // Letter by letter, as Go does it.
  const normal = (word) => [...word].slice(0, MAX_WORD).map((letter) => [...letter.toLowerCase()][0]).join("");

  const ofName = (text) => (text.match(/[\p{L}\p{N}]+/gu) ?? []).map(normal);

  // Letters that a program made up, or that change with the day.
  const MADE_UP = [
    /^te?mp.{4}/, /^[a-f]{6,}$/i, /[b-df-hj-np-tv-xz]{6}/, /([a-z][A-Z].{0,2}){3}/,
    /^(Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)$/,
  ];

  // A word is firm if another run would print it too. It is afterValue if a number or a path comes before it, and
  // doubtful if it is firm by the rules, but looks made up, cut short or part of a value.
  function ofOutput(text) {
    const words = [];
    let afterValue = true;
    for (const { 0: whole, index } of text.matchAll(/[\p{L}\p{N}/\\._+~@-]+/gu)) {
      const isPath = /^[/\\]|[/\\].*[/\\.]/.test(whole);
      const token = isPath ? whole.replace(/^.*[/\\]/, "") : whole;
      const isSourceLine = token.includes(".") && /^:\d/.test(text.substr(index + whole.length, 2));
      const isValue = isPath || /\d/.test(whole);
      const firm = !isValue || isSourceLine;
      const inToken = (token.match(/\p{L}+/gu) ?? []).filter((word) => word.length >= 3 || byteLength(word) >= 3);
      afterValue ||= isValue;
      for (const word of inToken.filter((word) => firm || !/^[a-fxA-F]+$/.test(word))) {
        const doubtful = /\.\.\.|\d/.test(token) || MADE_UP.some((shape) => shape.test(word));
        words.push({ text: normal(word), firm, afterValue, doubtful, token: index, alone: inToken.length === 1 });
        afterValue &&= !firm;
      }
      afterValue ||= isValue;
    }
    return words;
  }

  const byteLength = (word) => new TextEncoder().encode(word).length;

  // What runners print around the name of a test that failed.
  const RUNNER = new Set(`fail failed failure failures error errors err exception timeout timed out unresolved xpass
    xfail flakypass flaky rerun retry try pass passed ok not run running start name test tests case of in at time
    elapsed duration s ms sec secs seconds stdout stderr where getparam typeparam segfault subprocess aborted
    skipped x`.split(/\s+/));
  const isRunners = (word) => RUNNER.has(word) || /^(gw)?\d+(m?s)?$/.test(word);

  return { ofName, ofOutput, isRunners };
})();
