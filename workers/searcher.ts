import { Searcher } from "../src/engine/searcher.ts";
import { loadCore } from "../src/engine/setup.ts";
import { ownEndpoint } from "../src/platform/browser/endpoint.ts";
import { IdbStore } from "../src/platform/browser/idb-store.ts";
import { openPack, pause } from "../src/platform/browser/parts.ts";
import { serve } from "../src/platform/rpc.ts";

serve(ownEndpoint(), async (name: string) => {
  await loadCore();
  return new Searcher({ store: new IdbStore(name), openPack, pause });
});
