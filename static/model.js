// The page's side of the local model. Its worker, and all that the worker needs, are fetched on first use.
import * as store from "./model-store.js";

const NO_RUNTIME = "The local model's code could not be loaded from this site. Check the connection, and try again.";
const STOPPED = "The local model stopped, perhaps for lack of memory. Close other tabs, and try again.";

const waiting = new Map();
let site, started;
let lastId = 0;
let cancellations = 0;
let received = 0;
// With storage full or switched off, the worker has the only copy.
const inWorker = new Set();

async function readSite() {
  site ??= await (await fetch("stagecheck-site.json")).json();
  return site;
}

// Into the service worker's cache from here, since it may not control this page yet.
async function keepRuntime() {
  const cache = await caches.open(`stagecheck ${new URL("./", document.baseURI)} ${site.build}`);
  const kept = await Promise.all(site.on_demand.map((path) => cache.match(path, { ignoreVary: true })));
  if (!kept.every(Boolean)) await cache.addAll(site.on_demand.map((path) => new Request(path, { cache: "no-cache" })));
}

async function start() {
  await readSite().catch(() => { throw new Error(NO_RUNTIME); });
  navigator.storage?.persist?.().catch(() => {});
  await keepRuntime().catch(() => {});
  const worker = new Worker(new URL("entailment/worker.js", import.meta.url), { type: "module" });
  worker.onerror = (event) => stop(event.message ? STOPPED : NO_RUNTIME);
  worker.onmessage = ({ data }) => {
    if ("received" in data) received = data.received;
    else if (data.isFatal) stop(data.error);
    else if ("error" in data) waiting.get(data.id)?.reject(new Error(data.error));
    else waiting.get(data.id)?.resolve(data.value);
  };
  return worker;
}

function stop(reason) {
  started?.then((worker) => worker.terminate(), () => {});
  [started, received] = [undefined, 0];
  inWorker.clear();
  waiting.forEach(({ reject }) => reject(new Error(reason)));
}

// `which` is the model's key in the site's description.
async function askWorker({ which = "model", ...message }) {
  const [id, before] = [++lastId, cancellations];
  const answer = new Promise((resolve, reject) => waiting.set(id, { resolve, reject }));
  started ??= start();
  started.then((worker) => {
    const hashes = [...site.model.files, ...site.search_model.files].map(({ sha256 }) => sha256);
    if (cancellations !== before && message.ask !== "take") waiting.get(id)?.reject(new Error("Cancelled."));
    else worker.postMessage({ ...message, id, which, model: site[which], hashes });
  }).catch((error) => stop(error.message));
  try {
    const value = await answer;
    inWorker.add(which);
    return value;
  } finally {
    waiting.delete(id);
  }
}

async function isStored(which) {
  const { files } = (await readSite())[which];
  return (await Promise.all(files.map(store.has))).every(Boolean);
}

const asks = {
  load: askWorker,
  infer: askWorker,
  received: () => received,
  has: ({ which = "model" }) => inWorker.has(which) || isStored(which).catch(() => false),
  cancel() {
    cancellations += 1;
    started?.then((worker) => worker.postMessage({ ask: "cancel" }), () => {});
  },
  async forget() {
    stop("The local model was removed.");
    await store.clear();
  },
};

export const model = async (message) => (await asks[message.ask](message)) ?? true;

export function listenForModelFiles(send) {
  document.addEventListener("change", async ({ target }) => {
    if (!("modelFiles" in target.dataset) || !target.files.length) return;
    const files = [...target.files];
    target.value = "";
    document.body.dataset.busy = "true";
    const fault = await askWorker({ ask: "take", files }).then(() => "", (error) => error.message);
    send({ type: "local_model.files_chosen", fault });
  });
}
