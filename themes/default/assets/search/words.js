// Splits a text into words, by the same rules as internal/site/search/words.go.
"use strict";
const searchWords = (() => {
  const MAX_WORD = 40;

  // Lower case is applied letter by letter, as Go does it.
  const normal = (word) => [...word].slice(0, MAX_WORD).map((letter) => [...letter.toLowerCase()][0]).join("");

  // Returns each run of letters and digits, with its place in the text.
  const split = (text) => [...text.matchAll(/[\p{L}\p{N}]+/gu)]
    .map(({ 0: word, index }) => ({ text: normal(word), start: index, end: index + word.length }));

  // The words that runners print around the name of a test.
  const RUNNER = new Set(`fail failed failure failures error errors err exception timeout timed out unresolved xpass
    xfail flakypass flaky rerun retry try pass passed ok not run running start started name test tests case of in at
    time elapsed duration s ms sec secs seconds stdout stderr where getparam typeparam segfault subprocess aborted
    skipped x py`.split(/\s+/));

  // A match need not have a runner's words, or words with digits, which often differ from one run to the next.
  const isOptional = ({ text }) => RUNNER.has(text) || /\d/.test(text);

  return { split, isOptional };
})();
