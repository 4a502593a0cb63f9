// Reads the index that internal/site/search wrote, a few shards at a time.
"use strict";
const openSearchIndex = (() => {
  // A word that is being typed may start others in the next shards too.
  const PREFIX_SHARDS = 3;

  // The shards are scripts, since a page at file:// can fetch nothing.
  const loading = new Map();
  function load(path, prepare = (value) => value) {
    if (!loading.has(path)) {
      loading.set(path, new Promise((resolve, reject) => {
        const script = Object.assign(document.createElement("script"), { src: path });
        script.onload = () => resolve(prepare(window.flakeboardIndex));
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
    const ids = new Set();
    let id = 0;
    for (const step of steps) {
      if (step >= 0) ids.add((id += step));
      for (let i = step; i < 0; i++) ids.add(++id);
    }
    return ids;
  }

  // Each of these is a set of the ids of entries.
  class Word {
    #known = new Map();
    constructor([text, named, loose, before = {}]) {
      this.text = text;
      this.steps = { named, loose, before: new Map(Object.entries(before)) };
    }
    #once(key, make) {
      if (!this.#known.has(key)) this.#known.set(key, make());
      return this.#known.get(key);
    }
    get named() { return this.#once("named", () => idsOf(this.steps.named)); }
    get loose() { return this.#once("loose", () => idsOf(this.steps.loose)); }
    get printed() {
      const lists = () => [this.steps.loose, ...this.steps.before.values()];
      return this.#once("printed", () => new Set(lists().flatMap((steps) => [...idsOf(steps)])));
    }
    before(next) { return this.#once(` ${next}`, () => idsOf(this.steps.before.get(next))); }
  }

  return async () => {
    const root = await load("data/search/index.js");
    const wordShard = ({ path }) => load(path, (records) => new Map(records.map((each) => [each[0], new Word(each)])));

    async function word(text) {
      const shard = root.words[rangeOf(root.words, text)];
      return (shard && (await wordShard(shard)).get(text)) ?? new Word([text]);
    }

    async function startingWith(prefix) {
      const from = rangeOf(root.words, prefix);
      const shards = root.words.slice(from, from + PREFIX_SHARDS)
        .filter(({ first }, i) => i === 0 || first.startsWith(prefix));
      const words = (await Promise.all(shards.map(wordShard))).flatMap((shard) => [...shard.values()]);
      return words.filter(({ text }) => text.startsWith(prefix));
    }

    const groupOf = (id) => root.groups[rangeOf(root.groups, id)];

    // Gives the first of these entries, as far as they lie within so many bytes of shards.
    function entries(ids, bytes) {
      const shards = new Set();
      const found = [];
      for (const id of ids) {
        const shard = root.entries[rangeOf(root.entries, id)];
        if (!shards.has(shard) && shards.size > 0 && (bytes -= shard.bytes) < 0) break;
        shards.add(shard);
        found.push(load(shard.path).then((records) => {
          const [name, note, page, related] = records[id - shard.first];
          return { id, name, note, page, related, group: groupOf(id) };
        }));
      }
      return Promise.all(found);
    }

    const sizeOf = (id) => Math.max(1, root.sizes.charCodeAt(id) - "A".charCodeAt(0));
    return { ...root, count: root.sizes.length, word, startingWith, entries, groupOf, sizeOf };
  };
})();
