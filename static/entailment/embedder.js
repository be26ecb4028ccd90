// The search model in onnxruntime-web. `workflow/models/local/native_embedder.py` does the same on CPython.
import { InferenceSession, Tensor } from "../runtime/entailment/ort.wasm.bundle.min.mjs";
import { Tokenizer } from "../runtime/entailment/tokenizers.min.mjs";

const [START, SEPARATOR] = [101, 102];

// The mean of the tokens' vectors at unit length, as one byte for each dimension, in hexadecimal.
function pooled({ data, dims: [, , dimensions] }, { scale, zero }) {
  const sums = new Float64Array(dimensions);
  for (let position = 0; position < data.length; position++) sums[position % dimensions] += data[position];
  const length = Math.hypot(...sums);
  const bytes = Uint8ClampedArray.from(sums, (sum) => (sum / length) * scale + zero);
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
}

// Returns a function from a text to its vector.
export async function loadEmbedder(files, model) {
  const tokenizer = new Tokenizer(JSON.parse(new TextDecoder().decode(files["tokenizer.json"])), {});
  const session = await InferenceSession.create(files["model_quantized.onnx"], { logSeverityLevel: 3 });
  return async (text) => {
    const words = tokenizer.encode(text, { add_special_tokens: false }).ids;
    const ids = BigInt64Array.from([START, ...words.slice(0, model.most_tokens - 2), SEPARATOR], BigInt);
    const row = (values) => new Tensor("int64", values, [1, ids.length]);
    const inputs = { input_ids: row(ids), attention_mask: row(ids.map(() => 1n)), token_type_ids: row(ids.map(() => 0n)) };
    return pooled((await session.run(inputs)).last_hidden_state, model);
  };
}
