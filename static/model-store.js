// The local model's files in Cache Storage, by hash. In pieces, since a private window refuses one large entry.
const CACHE = "stagecheck-model";
const PIECE_BYTES = 32_000_000;

function piecesOf({ size, sha256 }) {
  const starts = Array.from({ length: Math.ceil(size / PIECE_BYTES) }, (_, number) => number * PIECE_BYTES);
  return starts.map((start) => ({ start, key: `/${sha256}/${start}` }));
}

const find = (key) => globalThis.caches?.match(key, { cacheName: CACHE }).catch(() => null);

export async function has(file) {
  return (await Promise.all(piecesOf(file).map(({ key }) => find(key)))).every(Boolean);
}

// What cannot be read is left as zeros, for the hash to find.
export async function read(file) {
  const bytes = new Uint8Array(file.size);
  for (const { start, key } of piecesOf(file)) {
    const piece = await (await find(key))?.arrayBuffer().catch(() => null);
    if (piece?.byteLength <= file.size - start) bytes.set(new Uint8Array(piece), start);
  }
  return bytes;
}

// Whether there was room. If not, no piece is left to take room from the user's work.
export async function write(file, bytes) {
  try {
    const cache = await caches.open(CACHE);
    for (const { start, key } of piecesOf(file)) {
      await cache.put(key, new Response(bytes.subarray(start, start + PIECE_BYTES)));
    }
    return true;
  } catch {
    await removeWhere((url) => url.includes(file.sha256));
    return false;
  }
}

export async function removeWhere(isUnwanted) {
  const cache = await globalThis.caches?.open(CACHE).catch(() => null);
  for (const key of (await cache?.keys()) ?? []) {
    if (isUnwanted(key.url)) await cache.delete(key);
  }
}

export const clear = () => globalThis.caches?.delete(CACHE);
