// Puts the peer that the query names on `window.peer`.
const name = location.search.slice(1);

function inWorker() {
  const worker = new Worker("worker.js", { type: "module", name });
  const call = (...message) =>
    new Promise((resolve) => {
      worker.onmessage = ({ data }) => resolve(data);
      worker.postMessage(message);
    });
  const opened = location.hash === "#build" ? undefined : call("open");
  return {
    build: () => call("build"),
    search: (query, snippets) => opened.then(() => call("search", query, snippets)),
  };
}

function pagefind() {
  const loading = import("/pagefind/pagefind.js");
  return {
    async search(query, snippets) {
      const top = (await (await loading).search(query)).results.slice(0, 10);
      return snippets ? Promise.all(top.map((result) => result.data())) : top;
    },
  };
}

window.peer = name === "pagefind" ? pagefind() : inWorker();
