// One peer in a worker. Each has `build(documents)`, which persists, `open()` and `search(query, snippets)`.
const words = (query) => query.match(/[\p{L}\p{N}_]+/gu) ?? [];

function settled(request, event = "onsuccess") {
  return new Promise((resolve, reject) =>
    Object.assign(request, { [event]: () => resolve(request.result), onerror: reject }),
  );
}

async function storeOf(mode) {
  const opening = indexedDB.open("peer");
  opening.onupgradeneeded = () => opening.result.createObjectStore("saved");
  return (await settled(opening)).transaction("saved", mode).objectStore("saved");
}

async function save(entries) {
  const store = await storeOf("readwrite");
  for (const [key, value] of entries) store.put([key, value], key);
  await settled(store.transaction, "oncomplete");
  return entries.reduce((sum, [, value]) => sum + value.length, 0);
}

const load = async () => settled((await storeOf("readonly")).getAll());

const PEERS = {
  async fts5() {
    const sqlite = await (await import("./node_modules/@sqlite.org/sqlite-wasm/dist/index.mjs")).default();
    const pool = await sqlite.installOpfsSAHPoolVfs({});
    const db = new pool.OpfsSAHPoolDb("/peer.db");
    db.exec("PRAGMA locking_mode=EXCLUSIVE; PRAGMA page_size=16384; PRAGMA cache_size=-32768");
    return {
      build(documents) {
        db.exec(
          "CREATE VIRTUAL TABLE pages USING fts5(title, headings, text, url UNINDEXED, tokenize='porter unicode61'); BEGIN",
        );
        const insert = db.prepare("INSERT INTO pages VALUES (?, ?, ?, ?)");
        for (const { title, headings, text, url } of documents) insert.bind([title, headings, text, url]).stepReset();
        insert.finalize();
        db.exec("COMMIT");
        return () => ({
          stored: db.selectValue("PRAGMA page_count") * 16384,
          index: db.selectValue("SELECT sum(length(block)) FROM pages_data"),
        });
      },
      open() {},
      search(query, snippets) {
        const columns = snippets ? "url, title, snippet(pages, 2, '[', ']', '…', 32)" : "url, title";
        const ask = (joint) =>
          db.selectArrays(
            `SELECT ${columns} FROM pages WHERE pages MATCH ? AND rank MATCH 'bm25(10, 3, 1)' ORDER BY rank LIMIT 10`,
            [
              words(query)
                .map((word) => `"${word}"`)
                .join(joint),
            ],
          );
        const all = words(query).length === 0 ? [] : ask(" ");
        return all.length < 10 && words(query).length > 1 ? ask(" OR ") : all;
      },
    };
  },

  async minisearch() {
    const [{ default: MiniSearch }, { stemmer }] = await Promise.all([
      import("./node_modules/minisearch/dist/es/index.js"),
      import("./node_modules/stemmer/index.js"),
    ]);
    const options = {
      fields: ["title", "headings", "text"],
      storeFields: ["url", "title"],
      processTerm: (term) => stemmer(term.toLowerCase()),
      searchOptions: { boost: { title: 2 } },
    };
    let index = new MiniSearch(options);
    return {
      async build(documents) {
        index.addAll(documents.map((document, id) => ({ ...document, id })));
        const stored = await save([["index", JSON.stringify(index)]]);
        return () => ({ stored });
      },
      async open() {
        index = MiniSearch.loadJSON((await load())[0][1], options);
      },
      search: (query) =>
        index
          .search(query)
          .slice(0, 10)
          .map(({ url, title }) => [url, title]),
    };
  },

  async flexsearch() {
    const { Document } = await import("./node_modules/flexsearch/dist/flexsearch.bundle.module.min.mjs");
    const index = new Document({ document: { id: "id", index: ["title", "headings", "text"] } });
    return {
      async build(documents) {
        for (const [id, document] of documents.entries()) index.add({ ...document, id });
        const entries = [];
        await index.export((key, value) => void entries.push([key, value]));
        const stored = await save(entries);
        return () => ({ stored });
      },
      async open() {
        for (const [key, value] of await load()) index.import(key, value);
      },
      search(query) {
        const all = index.search(query, { limit: 10, merge: true });
        return (all.length < 10 ? index.search(query, { limit: 10, merge: true, suggest: true }) : all).slice(0, 10);
      },
    };
  },
};

const ready = PEERS[self.name]();
self.onmessage = async ({ data: [method, ...args] }) => {
  const peer = await ready;
  if (method !== "build") return postMessage(await peer[method](...args));
  const documents = await (await fetch("/documents.json")).json();
  const start = performance.now();
  const sizes = await peer.build(documents);
  return postMessage({ ms: performance.now() - start, ...sizes() });
};
