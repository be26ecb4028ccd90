// The local model's own worker, so that neither the page nor Python waits while it computes.
import { Fault, obtain, take } from "./weights.js";
import { loadNetwork } from "./network.js";

let infer;
let work = new AbortController();
let queue = Promise.resolve();

// Lets a cancellation in. A timer would be slowed down in a background tab.
const pause = () => new Promise((resume) => {
  const { port1, port2 } = new MessageChannel();
  port1.onmessage = () => resume(port1.close());
  port2.postMessage(null);
});

const asks = {
  take,
  async load(request, signal) {
    infer ??= await loadNetwork(await obtain(request, signal), request.model.most_tokens);
  },
  async infer({ pairs }, signal) {
    if (!infer) throw new Fault("The local model is no longer loaded. Try again.");
    const inferences = [];
    for (const [premise, hypothesis] of pairs) {
      await pause();
      signal.throwIfAborted();
      inferences.push(await infer(premise, hypothesis));
    }
    return inferences;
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
    postMessage({ id, isFatal: true, error: `The local model could not run (${error?.message || error}). ${cure}` });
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
