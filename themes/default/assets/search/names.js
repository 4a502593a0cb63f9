// Finds the test that a query names: as its runner does, by a path, by the end of either, or within a line of a log.
"use strict";
const searchNames = (() => {
  const CANDIDATES = 500;
  const CANDIDATE_BYTES = 250_000;
  const LEADING_WORDS = 24;

  const looksLikeName = (text) => /\S[/\\._#:[]+\w|[a-z][A-Z]| :: /.test(text);
  const isRunners = (text) => searchWords.ofName(text).every(searchWords.isRunners);

  // unittest and JUnit 4 print "method (package.Class)", and Gradle and Jest "Class > method".
  function respell(text) {
    const classFirst = (whole, method, owner, at) =>
      isRunners(text.slice(0, at)) ? `${owner.replace(new RegExp(`\\.${method}$`), "")}.${method}` : whole;
    return text.replace(/(?<![\w.:/])(\w+) ?\(((?:[a-z_]\w*\.)+\w+|\w+Tests?)\)/i, classFirst).replace(/ [>›] /g, ".");
  }

  // The parts of a name are its folders, packages, classes, case, extension and parameters.
  function partsOf(text) {
    const parts = [...text.matchAll(/[^\s/\\.:#()[\]"'`,;=<>*]+/g)]
      .filter(({ 0: part, index }) => !/^\.(py::|exe[/\\])/.test(text.substr(index - 1, part.length + 3)))
      .map(({ 0: part, index }) => ({ text: part.toLowerCase(), start: index, end: index + part.length }));
    parts.forEach((part, i) => {
      part.before = text.slice(parts[i - 1]?.end ?? 0, part.start);
      part.after = text.slice(part.end, parts[i + 1]?.start);
      part.opens = i === 0 || (/[\s"'`(=<]/.test(part.before) && part.before !== " :: ");
      part.closes = i === parts.length - 1 || (/[\s"'`(),;>*]|\.\./.test(part.after) && part.after !== " :: ") ||
        /^:\d/.test(text.substr(part.end, 2));
    });
    return parts;
  }

  const familyOf = (suite) => suite.toLowerCase().replace(/^llvm-lib/, "").replace(/(?<=.)[- ].*/, "");

  // What stands before the path of a lit test is its suite, or the folders above the suite's root.
  // The answer is -1 if that belongs to another suite, 1 if to this one, and 0 if it does not tell.
  function suiteFit(suite, before, suites) {
    const family = familyOf(suite);
    const named = before.match(/(\S+) :: $/)?.[1];
    if (named) return familyOf(named) === family ? 0 : -1;
    const [, project, below] = before.toLowerCase().match(/([^\s/\\]+)[/\\]test[/\\](\S*)$/) ?? [];
    if (project !== family) return suites.includes(project) ? -1 : 0;
    return searchWords.ofName(below).every((folder) => suite.toLowerCase().includes(folder)) ? 1 : -1;
  }

  // Says how well a name fits the query's parts that end with the one at last, or gives nothing.
  function fitAt(query, parts, last, name, own, suites) {
    // Zephyr reports test_sqrt as sqrt.
    const same = (part, ownPart) => part && ownPart && [ownPart.text, `test_${ownPart.text}`].includes(part.text);
    let shared = 0;
    while (same(parts[last - shared], own.at(-1 - shared))) shared++;
    if (shared === 0 || !parts[last].closes) return;
    if (own.at(-1).after.startsWith("]") !== parts[last].after.startsWith("]")) return;

    const [, suite, path] = name.match(/^(.*) :: (.*)$/) ?? [];
    const inPath = suite && partsOf(path).length;
    const isPath = Boolean(suite) && shared >= inPath && !(shared === own.length && parts[last - shared + 1].opens);
    if (isPath) shared = inPath;
    const isWhole = isPath || shared === own.length;
    let first = last - shared + 1;
    const ofSuite = isPath ? suiteFit(suite, query.slice(0, parts[first].start), suites) : 0;
    if (ofSuite < 0 || !(isWhole || parts[first].opens)) return;

    while (!parts[first].opens) first--;
    const [before, after] = [query.slice(0, parts[first].start), query.slice(parts[last].end)];
    const spelling = query.slice(parts[first].start, parts[last].end);
    const leads = isRunners(before);
    // Plain words name a test only where nothing else could be meant.
    const standsAlone = leads && (isWhole ? isRunners(after) || /^(:| -) /.test(after) : before && isRunners(after));
    if (!standsAlone && !(looksLikeName(spelling) && (isWhole || !/\s/.test(spelling) || leads))) return;
    // An output may name other tests, after the one that printed it.
    const rank = (leads ? 2000 : 0) + (isWhole ? 1000 : 0) + 4 * shared + 2 * ofSuite + Number(query.includes(name));
    return { rank, isWhole, rest: `${before} 0 ${after}` };
  }

  // Ranks the entries by how much of their name the query has, and by how rare those words are.
  async function rank(index, query) {
    // The upper folders of a path, and the numbers in a long log, would only load more of the index.
    let texts = [...new Set(searchWords.ofName(query.replace(/(?<!\S)\S+?(?=([/\\][^\s/\\]+){6}(?!\S))/g, "")))];
    texts = texts.filter((text, i) => i < LEADING_WORDS || /^\p{L}{3,}$/u.test(text));
    const weights = new Float64Array(index.count);
    const counts = new Uint16Array(index.count);
    for (const { named } of await Promise.all(texts.map(index.word))) {
      for (const id of named) {
        weights[id] += Math.log(1 + index.count / named.size);
        counts[id]++;
      }
    }
    const shareOf = (id) => Math.min(1, counts[id] / index.sizeOf(id));
    const scores = weights.map((weight, id) => weight * (0.25 + shareOf(id)));
    const ids = [...scores.keys()].filter((id) => scores[id] > 0).sort((a, b) => scores[b] - scores[a]);
    return { shareOf, tests: ids.filter((id) => index.groupOf(id).kind === "tests") };
  }

  // The spelling of a test in a result line, or a query that is nothing but a spelling.
  function spellingIn(query) {
    const fields = query.matchAll(/(?:\S+ :: )*\S+/g);
    const { 0: spelling, index } = [...fields].find(([field]) => !isRunners(field)) ?? [];
    if (!spelling || !looksLikeName(spelling)) return;
    const [before, after] = [query.slice(0, index), query.slice(index + spelling.length)];
    if (isRunners(after) || /FAIL|not ok/.test(before) || / :: |\.py::/.test(spelling)) {
      return { spelling, rest: `${before} 0 ${after}` };
    }
  }

  // Gives the tests that fit best, and the rest of the query. Without any, it gives those that end in the same part.
  async function find(index, text, ranked) {
    const query = respell(text);
    const parts = partsOf(query);
    const spelt = spellingIn(query);
    // The words of a long error must not crowd out the name before it.
    const first = spelt ? (await rank(index, spelt.spelling)).tests.slice(0, 3) : [];
    const ids = [...new Set([...first, ...ranked.tests.slice(0, CANDIDATES)])];
    const candidates = await index.entries(ids, CANDIDATE_BYTES);
    const fits = candidates.flatMap((test) => {
      const name = respell(test.name);
      const own = partsOf(name);
      if (test.name === text) return [{ test, rank: Infinity, isWhole: true, rest: "" }];
      const all = parts.flatMap((_, last) => fitAt(query, parts, last, name, own, index.suites) ?? []);
      return all.sort((a, b) => b.rank - a.rank).slice(0, 1).map((fit) => ({ ...fit, test }));
    });
    const best = fits.filter((fit) => fits.every((other) => other.rank <= fit.rank));
    if (best.length > 0) return { tests: best.map(({ test }) => test), isWhole: best[0].isWhole, rest: best[0].rest };

    const telling = partsOf(spelt?.spelling ?? "").slice(-2).filter((part) => part.text.length > 4);
    const similar = candidates.filter(({ name }) => telling.some((part) => name.toLowerCase().includes(part.text)));
    return { tests: [], similar, rest: spelt?.rest, isSpelt: Boolean(spelt) };
  }

  return { rank, find };
})();
