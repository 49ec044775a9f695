// Serves generated sites, one on each of COUNT ports, and prints their addresses: node generated.js COUNT PAGES LATENCY WORDS
import { once } from "node:events";
import http from "node:http";
import { random, word } from "../support/text.js";

const [count, pages, latency, length] = process.argv.slice(2).map(Number);
/** Words follow Zipf's law over this many, which gives a vocabulary that keeps growing as real text's does. */
const VOCABULARY = 2_000_000;
const COMMON = Array.from({ length: 50_000 }, (_, rank) => word(rank));

function pageOf(site, n) {
  const next = random(site * pages + n + 1);
  const words = (size) =>
    Array.from({ length: size }, () => Math.floor(VOCABULARY ** (next() ** 1.6)))
      .map((rank) => COMMON[rank] ?? word(rank))
      .join(" ");
  const children = Array.from({ length: 20 }, (_, child) => n * 20 + child + 1).filter((child) => child < pages);
  const link = (target) => `<a href="/${target || ""}">${word(target % 5000)} ${word(target % 777)}</a>`;
  const sections = Array.from(
    { length: Math.ceil((length * 2 * next()) / 120) },
    (_, s) =>
      `<h2 id="s${s}">${words(3)}</h2><p>${words(15)}. ${words(25)}. ${words(20)}.</p><p>${words(30)} ${link(Math.floor(pages * next() ** 3))}. ${words(25)}.</p>`,
  );
  return `<html lang="en"><title>${words(4)}</title><nav>${link(0)}</nav><main><h1>${words(4)}</h1>${sections.join("")}<ul><li>${children.map(link).join("<li>")}</ul></main>`;
}

const urls = [];
for (let site = 0; site < count; site++) {
  const answer = ({ url }, response) => {
    if (/^\/\d*$/.test(url))
      response.writeHead(200, { "content-type": "text/html; charset=utf-8" }).end(pageOf(site, Number(url.slice(1))));
    else response.writeHead(404).end();
  };
  const server = http.createServer((request, response) =>
    latency > 0 ? setTimeout(answer, latency, request, response) : answer(request, response),
  );
  await once(server.listen(0, "127.0.0.1"), "listening");
  urls.push(`http://127.0.0.1:${server.address().port}/`);
}
console.log(JSON.stringify(urls));
