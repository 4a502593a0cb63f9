// Reads the index that internal/site/search wrote, a few shards at a time.
"use strict";
const openSearchIndex = (() => {
  // The words that start with a prefix may continue in the following shards, up to this many.
  const PREFIX_SHARDS = 3;

  // The shards are scripts, because a page at file:// cannot fetch a file.
  const loading = new Map();
  function load(path) {
    if (!loading.has(path)) {
      loading.set(path, new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src: path });
        script.onload = () => resolve(window.flakeboardIndex);
        script.onerror = () => {
          loading.delete(path);
          reject(new Error(`${path} did not load. Reload the page, since the site may have changed.`));
        };
        document.head.append(script);
      }));
    }
    return loading.get(path);
  }

  const rangeOf = (ranges, key) => Math.max(0, ranges.findLastIndex(({ first }) => first <= key));

  // Each step is the distance to the next id, and -n stands for n steps of one.
  function idsOf(steps = []) {
    const ids = [];
    let id = 0;
    for (const step of steps) {
      if (step >= 0) ids.push((id += step));
      for (let i = step; i < 0; i++) ids.push(++id);
    }
    return ids;
  }

  // The ids of the entries that have a word in their name, their error lines and their output.
  const placesOf = ([, inName, inError, inOutput] = []) =>
    ({ inName: new Set(idsOf(inName)), inError: new Set(idsOf(inError)), inOutput: new Set(idsOf(inOutput)) });

  return async () => {
    const root = await load("data/search/index.js");

    // Looks up words, as far as their shards fit in a number of bytes. A word that does not fit is left out.
    // If a word has asPrefix set, inNameAsPrefix holds the entries whose name has a word that starts with it.
    function words(wanted, bytes) {
      const counted = new Set();
      const fits = (shard) => {
        if (!counted.has(shard) && shard.bytes <= bytes) {
          bytes -= shard.bytes;
          counted.add(shard);
        }
        return counted.has(shard);
      };
      return Promise.all(wanted.flatMap((word) => {
        const from = rangeOf(root.words, word.text);
        const shards = root.words.slice(from, from + (word.asPrefix ? PREFIX_SHARDS : 1))
          .filter(({ first }, i) => i === 0 || first.startsWith(word.text));
        if (!shards.slice(0, 1).every(fits)) return [];
        return Promise.all(shards.filter(fits).map(({ path }) => load(path))).then((loaded) => {
          const records = loaded.flat().filter(([text]) => text.startsWith(word.text));
          const inNameAsPrefix = new Set(word.asPrefix ? records.flatMap(([, inName]) => idsOf(inName)) : []);
          return { ...word, ...placesOf(records.find(([text]) => text === word.text)), inNameAsPrefix };
        });
      }));
    }

    const kindOf = (id) => root.groups[rangeOf(root.groups, id)].kind;

    // Loads entries in the given order, and stops when their shards exceed a number of bytes.
    function entries(ids, bytes) {
      const shards = new Set();
      const found = [];
      for (const id of ids) {
        const shard = root.entries[rangeOf(root.entries, id)];
        if (!shards.has(shard) && shards.size > 0 && (bytes -= shard.bytes) < 0) break;
        shards.add(shard);
        found.push(load(shard.path).then((records) => {
          const [name, note, page, status, errors = [], formerNames = []] = records[id - shard.first];
          return { id, name, note, page, status, errors, formerNames, kind: kindOf(id) };
        }));
      }
      return Promise.all(found);
    }

    const builders = async () => (await Promise.all(root.builders.map(({ path }) => load(path)))).flat(2);

    // Loads the builds that are listed under a key. Many builders can share a number, so a key may span shards.
    async function builds(key) {
      const shards = root.builds.filter(({ first }, i) => first <= key && !(root.builds[i + 1]?.first < key));
      const [all, ...loaded] = await Promise.all([builders(), ...shards.map(({ path }) => load(path))]);
      return loaded.flat().filter((record) => record[0] === key).map(([, id, date, state, unusual = {}]) => {
        const builder = all[id];
        const { number = key, url = builder.url ? key : "", file = `${key}.html` } = unusual;
        return { builder, number, date, state, url: (builder.url ?? "") + url, page: state === 0 ? builder.folder + file : "" };
      });
    }

    // The number of different words in an entry's name.
    const sizeOf = (id) => Math.max(1, root.sizes.charCodeAt(id) - "A".charCodeAt(0));
    return { hasOutput: root.hasOutput, count: root.sizes.length, words, entries, builders, builds, kindOf, sizeOf };
  };
})();
