// What Python in the worker cannot do for itself.

// An alarm for Python code that never yields. Pyodide polls slot 0 of its interrupt buffer for a signal number;
// a getter answers from the clock, which needs no SharedArrayBuffer and so no special headers.
const SIGINT = 2;
const REPEAT_MS = 100;

export function ringAfter(milliseconds) {
  let due = performance.now() + milliseconds;
  return {
    get 0() {
      if (performance.now() < due) return 0;
      due = performance.now() + REPEAT_MS;
      return SIGINT;
    },
    set 0(_) {},
  };
}

// Held until the worker ends, which is how the page learns that it has.
export function holdLock(name) {
  return new Promise((held) => (navigator.locks ? navigator.locks.request(name, () => new Promise(() => held())) : held()));
}

// A response's text, or nothing once it passes the limit.
export async function textWithin(response, limit) {
  const [reader, pieces] = [response.body?.getReader(), []];
  for (let size = 0, piece; reader && !(piece = await reader.read()).done; ) {
    size += piece.value.length;
    if (size > limit) return undefined;
    pieces.push(piece.value);
  }
  return new Blob(pieces).text();
}
