// Bytes by key in IndexedDB. A write is one transaction: a tab that closes halfway leaves all of it or none.
const STORE = "records";
const channel = new BroadcastChannel("stagecheck");
const OF_THIS_TAB = ["reply", "view", "undo", "redo"];
const WORK = ["suite", "run", "decision", "notes", "kept"];
let opened, persisted;

function database() {
  opened ??= new Promise((resolve, reject) => {
    const request = indexedDB.open("stagecheck", 1);
    request.onupgradeneeded = () => request.result.createObjectStore(STORE);
    request.onerror = () => reject(request.error);
    request.onsuccess = () => {
      request.result.onclose = request.result.onversionchange = () => {
        request.result.close();
        opened = undefined;
      };
      resolve(request.result);
    };
  });
  return opened;
}

// Opened while Python loads. If that fails, the first use reports it.
database().catch(() => {});

async function transact(mode, work) {
  const transaction = (await database()).transaction(STORE, mode, { durability: "strict" });
  return new Promise((resolve, reject) => {
    let failure;
    const result = work(transaction.objectStore(STORE), (error) => {
      failure = error;
      transaction.abort();
    });
    transaction.oncomplete = () => resolve(result());
    transaction.onabort = () => reject(failure ?? transaction.error);
  });
}

const under = (prefix) => IDBKeyRange.bound(prefix, `${prefix}\u{10ffff}\uffff`);
// Whatever else ended up under a key is handed over as text, for Python to report as damaged.
const asBytes = (value) => (value instanceof Uint8Array ? value : new TextEncoder().encode(String(value)));

export function keys({ prefix }) {
  return transact("readonly", (store) => {
    const names = store.getAllKeys(under(prefix));
    return () => names.result;
  });
}

export function read({ prefix }) {
  return transact("readonly", (store) => {
    const [names, values] = [store.getAllKeys(under(prefix)), store.getAll(under(prefix))];
    return () => names.result.map((name, index) => [name, asBytes(values.result[index])]);
  });
}

// With a guard, it writes only if that key still holds the expected text, and says whether it did.
export async function write({ put, remove, guard }, values) {
  const written = await transact("readwrite", (store, abort) => {
    let holds = true;
    store.get(guard?.[0] ?? "").onsuccess = ({ target }) => {
      holds = !guard || new TextDecoder().decode(asBytes(target.result ?? "")) === guard[1];
      if (!holds) return;
      try {
        remove.forEach((name) => store.delete(name));
        put.forEach((name, index) => store.put(values[index], name));
      } catch (error) {
        abort(error);
      }
    };
    return () => holds;
  });
  const kinds = new Set([...put, ...remove].map((name) => name.split("/")[0]));
  if (written && [...kinds].some((kind) => !OF_THIS_TAB.includes(kind))) channel.postMessage([...kinds].join(" "));
  // Otherwise a browser that is short of room may evict it. Firefox asks the user, so this waits for real work.
  if (written && WORK.some((kind) => kinds.has(kind))) persisted ??= navigator.storage?.persist?.().catch(() => false);
  return written;
}

export function onChangeElsewhere(tell) {
  channel.onmessage = ({ data }) => tell(data);
}
