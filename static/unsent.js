// Typing that Python has not stored yet. It is written at once, so it outlasts a hang, a restart and a closed tab.
const PREFIX = "stagecheck-unsent/";
const ownKey = PREFIX + Math.random().toString(36).slice(2);
// By control: the latest event, with its number once it is sent.
const own = new Map();

// Held until the tab ends, which is how the next one learns that it may take over.
navigator.locks?.request(ownKey, () => new Promise(() => {}));

function store() {
  try {
    if (own.size) localStorage.setItem(ownKey, JSON.stringify([...own.values()]));
    else localStorage.removeItem(ownKey);
  } catch {
    // Python reports storage that is full or unavailable.
  }
}

export function keep(control, event) {
  own.delete(control);
  own.set(control, event);
  store();
}

export function settle(handled) {
  const done = [...own].filter(([, event]) => event.number <= handled);
  done.forEach(([control]) => own.delete(control));
  if (done.length) store();
}

// What closed tabs left behind, and what this tab sent to a worker that has stopped since.
export async function resend(send) {
  const alive = ((await navigator.locks?.query())?.held ?? []).map((lock) => lock.name);
  const events = [...own].filter(([, event]) => event.number);
  try {
    for (const key of Object.keys(localStorage)) {
      if (!key.startsWith(PREFIX) || key === ownKey || alive.includes(key)) continue;
      const text = localStorage.getItem(key);
      localStorage.removeItem(key);
      events.unshift(...JSON.parse(text).map((event, index) => [`${key}/${index}`, event]));
    }
  } catch {
    // There is no storage, and so nothing in it.
  }
  for (const [control, event] of events) {
    keep(control, event);
    send(event);
  }
}
