// The model in onnxruntime-web. `workflow/models/local/native.py` does the same on CPython.
import { InferenceSession, Tensor, env } from "../runtime/entailment/ort.wasm.bundle.min.mjs";
import { Tokenizer } from "../runtime/entailment/tokenizers.min.mjs";

const [START, SEPARATOR] = [1, 2];
// More threads would need headers that a static host does not send.
env.wasm.numThreads = 1;
env.logLevel = "error";

// The longer text loses its end first.
function join(premise, wholeHypothesis, mostTokens) {
  const room = mostTokens - 3;
  const hypothesis = wholeHypothesis.slice(0, Math.max(Math.floor(room / 2), room - premise.length));
  return [START, ...premise.slice(0, room - hypothesis.length), SEPARATOR, ...hypothesis, SEPARATOR];
}

// Returns a function from a premise and a hypothesis to the probabilities of entailment and of contradiction.
export async function loadNetwork(files, mostTokens) {
  const tokenizer = new Tokenizer(JSON.parse(new TextDecoder().decode(files["tokenizer.json"])), {});
  const session = await InferenceSession.create(new URL("graph.onnx", import.meta.url).href, {
    externalData: [{ path: "model.safetensors", data: files["model.safetensors"] }],
    logSeverityLevel: 3,
  });
  return inferring(tokenizer, session, mostTokens);
}

// Apart from `loadNetwork`, so that the function does not keep the files' bytes alive.
function inferring(tokenizer, session, mostTokens) {
  const encode = (text) => tokenizer.encode(text, { add_special_tokens: false }).ids;
  return async (premise, hypothesis) => {
    const ids = BigInt64Array.from(join(encode(premise), encode(hypothesis), mostTokens), BigInt);
    const [contradicts, entails] = (await session.run({ ids: new Tensor("int64", ids) })).probabilities.data;
    return [entails, contradicts];
  };
}
