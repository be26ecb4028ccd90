// The local models' own worker, so that neither the page nor Python waits while they compute.
import { Fault, obtain, take } from "./weights.js";
import { loadEmbedder } from "./embedder.js";
import { loadNetwork } from "./network.js";

let work = new AbortController();
let queue = Promise.resolve();

// Lets a cancellation in. A timer would be slowed down in a background tab.
const pause = () => new Promise((resume) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resume(port1.close());
  port2.postMessage(null);
});

// Each model's function, by its key in the site's description.
const loaded = {};
const loaders = { model: (files, model) => loadNetwork(files, model.most_tokens), search_model: loadEmbedder };

const asks = {
  take,
  async load(request, signal) {
    loaded[request.which] ??= await loaders[request.which](await obtain(request, signal), request.model);
  },
  async infer({ which, model, inputs }, signal) {
    if (!loaded[which]) throw new Fault(`The ${model.label} is no longer loaded. Try again.`);
    const results = [];
    for (const texts of inputs) {
      await pause();
      signal.throwIfAborted();
      results.push(await loaded[which](...texts));
    }
    return results;
  },
};

async function answer(request, signal) {
  const { id } = request;
  try {
    postMessage({ id, value: await asks[request.ask](request, signal) });
  } catch (error) {
    if (error instanceof Fault || error === signal.reason) return postMessage({ id, error: error.message });
    // onnxruntime does not recover, so the next attempt gets a new worker.
    const cure = "Check the connection, close other tabs to free memory, and try again.";
    postMessage({ id, isFatal: true, error: `The ${request.model.label} could not run (${error?.message || error}). ${cure}` });
  }
}

onmessage = ({ data: request }) => {
  const { signal } = work;
  if (request.ask === "cancel") {
    work.abort();
    work = new AbortController();
  } else if (request.ask === "take") {
    answer(request, signal); // Not behind a download that may have stalled.
  } else {
    queue = queue.then(() => answer(request, signal));
  }
};
