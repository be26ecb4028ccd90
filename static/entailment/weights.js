// The model's files: from the hub or from the user, checked against their hashes, and kept in Cache Storage.
import * as store from "../model-store.js";

export class Fault extends Error {}

// Files that storage had no room for, until the model is loaded from them.
const held = new Map();
const namesOf = (model) => model.files.map((file) => file.name).join(" and ");

function requireHashing() {
  if (!crypto.subtle) throw new Fault("The local model needs a secure page. Open this one over https, or on localhost.");
}

async function isIntact(file, bytes) {
  const digest = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(digest, (byte) => byte.toString(16).padStart(2, "0")).join("") === file.sha256;
}

async function keep(file, bytes, { hashes }) {
  await store.removeWhere((url) => !hashes.some((sha256) => url.includes(sha256)));
  if (!(await store.write(file, bytes))) held.set(file.sha256, bytes);
}

async function stored(file, { model }) {
  if (!(await store.has(file))) return null;
  const bytes = await store.read(file);
  if (await isIntact(file, bytes)) return bytes;
  await store.removeWhere((url) => url.includes(file.sha256));
  throw new Fault(`The stored copy of the ${model.label}'s ${file.name} was damaged. Try again, to download it afresh.`);
}

// `stagecheck serve` hands over the command's copy, or an empty file if it has none.
async function fromThisMachine(file, options) {
  const response = file.served && (await fetch(new URL(`../../${file.served}`, import.meta.url), options).catch(() => null));
  return response?.ok && Number(response.headers.get("Content-Length")) === file.size ? response : null;
}

async function download(file, { model, which }, signal, report) {
  const bytes = new Uint8Array(file.size);
  const byHand = which === "model" ? `, or get ${namesOf(model)} from ${model.page} and choose them here` : "";
  const cure = `Check the connection and try again${byHand}.`;
  const failure = (reason) => new Fault(`The ${model.label}'s ${file.name} could not be downloaded (${reason}). ${cure}`);
  const options = { signal, cache: "no-store", credentials: "omit", referrerPolicy: "no-referrer" };
  try {
    const response = (await fromThisMachine(file, options)) ?? (await fetch(file.url, options));
    if (!response.ok) throw failure(`HTTP ${response.status}`);
    const reader = response.body.getReader();
    for (let size = 0, piece; !(piece = await reader.read()).done; ) {
      if (size + piece.value.length > file.size) {
        await reader.cancel();
        throw failure("what arrived is another file");
      }
      bytes.set(piece.value, size);
      report(size += piece.value.length);
    }
  } catch (error) {
    signal.throwIfAborted();
    throw error instanceof Fault ? error : failure("the hub cannot be reached, or the connection broke");
  }
  if (!(await isIntact(file, bytes))) throw failure("what arrived is incomplete, or is another file");
  return bytes;
}

// The bytes of each file, by its name.
export async function obtain(request, signal) {
  requireHashing();
  const found = {};
  let before = 0;
  try {
    for (const file of request.model.files) {
      found[file.name] = held.get(file.sha256) ?? (await stored(file, request));
      if (!found[file.name]) {
        found[file.name] = await download(file, request, signal, (size) => postMessage({ received: before + size }));
        await keep(file, found[file.name], request);
      }
      before += file.size;
    }
  } finally {
    postMessage({ received: 0 });
  }
  for (const { sha256 } of request.model.files) held.delete(sha256);
  return found;
}

// Files are known by size and hash, since a browser may have renamed one that it downloaded.
async function chosenAs(file, { model, files }) {
  for (const chosen of files.filter(({ size }) => size === file.size)) {
    const bytes = new Uint8Array(await chosen.arrayBuffer().catch(() => 0));
    if (await isIntact(file, bytes)) return bytes;
  }
  const fault = files.some(({ name }) => name === file.name) ? "is damaged, or belongs to another model" : "is missing";
  throw new Fault(`${file.name} ${fault}. Get ${namesOf(model)} from ${model.page}, and choose both.`);
}

export async function take(request) {
  requireHashing();
  for (const file of request.model.files) await keep(file, await chosenAs(file, request), request);
}
