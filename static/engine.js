// Starts the PyScript worker, shows how far it is, and restarts it from stored state if it dies or hangs.
const PING_MS = 1000;
const PINGS_UNTIL_OFFER = 8;
const PINGS_UNTIL_RESTART = 60;
const MOST_RESTARTS = 3;
const SUSPICIOUS_START_MS = 5000;
// A new worker needs this thread for a moment. The first screen waits for that, but not on a slow network.
const SPAWNING_MS = 60;
const SPAWN_PATIENCE_MS = 600;
const SLOW_START_MS = 45000;
const FIRST_WHEELS = ["micropip", "msgspec", "stagecheck"];
const ESSENTIAL_FILE = /pyodide\/(pyodide|python_stdlib|micropip|msgspec|stagecheck)|^static\/(in-)?worker\./;

const element = (name) => document.getElementById(name ? `engine-${name}` : "engine");
const absolute = (path) => new URL(path, document.baseURI).href;

function show(message, step) {
  element().hidden = false;
  element("status").textContent = message;
  element("progress").hidden = !step;
  element("progress").value = step ?? 0;
  element("restart").hidden = Boolean(step);
}

async function fetched(path, options) {
  const response = await fetch(path, options).catch(() => null);
  if (!response?.ok) throw new Error(`${path} could not be loaded (${response ? `HTTP ${response.status}` : "no network"}).`);
  return response;
}

export function startEngine(requests, onStarted) {
  let markReady, markSpawned;
  const spawned = new Promise((resolve) => { markSpawned = resolve; setTimeout(resolve, SPAWN_PATIENCE_MS); });
  const ready = new Promise((resolve) => { markReady = resolve; });
  let worker, script, site, failStart;
  let isRunning = false;
  let restarts = 0;
  let unanswered = 0;
  // The time limit of the user's own function: Python interrupts it itself, so that long a silence is no hang.
  let allowedSilence = 0;
  requests.allowSilence = (seconds) => { allowedSilence = Math.ceil(seconds * 1000 / PING_MS); };
  let lastDispatched = 0;
  const waiting = [];

  async function launch() {
    if (typeof WebAssembly !== "object") throw new Error("This browser has WebAssembly switched off.");
    show("Loading Python (about 20 MB, once)…", 1);
    const pyscript = import("./runtime/pyscript/core.js");
    pyscript.catch(failStart);
    site = await (await fetched("stagecheck-site.json")).json();
    // These come while Python starts, so that it need not wait for them afterwards.
    const wheels = Object.fromEntries(FIRST_WHEELS.map((name) => [name, fetched(site.wheels[name]).then((own) => own.arrayBuffer())]));
    Promise.all(Object.values(wheels)).catch(failStart);
    requests.wheel = async (name) => new Uint8Array(await wheels[name]);
    const lock = `stagecheck-worker-${Math.random()}`;
    script = Object.assign(document.createElement("script"), { type: "py", src: absolute("static/worker.py") });
    script.setAttribute("worker", "");
    script.setAttribute("config", JSON.stringify({
      interpreter: absolute("static/runtime/pyodide/pyodide.mjs"),
      sync_main_only: true,
      js_modules: { worker: { [absolute("static/in-worker.js")]: "in_worker" } },
      wheels: Object.fromEntries(Object.entries(site.wheels).map(([name, path]) => [name, absolute(path)])),
      lock,
    }));
    document.head.append(script);
    await pyscript;
    while (!script.xworker) await new Promise((next) => setTimeout(next, 5));
    worker = script.xworker;
    setTimeout(markSpawned, SPAWNING_MS);
    worker.sync.host = (name, json, bytes) => (name === "starting" ? show(...JSON.parse(json)) : answer(name, json, bytes));
    worker.onerror = (error) => failStart(error);
    await worker.ready;
    const failure = await worker.sync.start(location.hash.slice(1), restarts, lastDispatched);
    if (failure) throw new Error(failure);
    // The worker holds this lock for as long as it lives.
    const own = worker;
    navigator.locks?.request(lock, () => own === worker && isRunning && restart());
  }

  async function answer(name, json, bytes) {
    try {
      return { value: await requests[name](JSON.parse(json), bytes) };
    } catch (error) {
      return { error: error?.name === "QuotaExceededError" ? "it is full" : String(error?.message || error) };
    }
  }

  // Pyodide hangs without a word, or fails obscurely, when one of its files is missing. This names the file.
  function findMissingFile() {
    const essential = site?.files.filter((path) => ESSENTIAL_FILE.test(path)) ?? [];
    return Promise.all(essential.map((path) => fetched(path, { method: "HEAD" }))).then(() => null, (error) => error);
  }

  async function start() {
    const failed = new Promise((_, reject) => { failStart = reject; });
    const slow = setTimeout(() => show("Python is slow to start. It may still get there; if not, restart it."), SLOW_START_MS);
    const suspicion = setTimeout(async () => (await findMissingFile()) && failStart(), SUSPICIOUS_START_MS);
    try {
      await Promise.race([launch(), failed]);
      [isRunning, unanswered] = [true, 0];
      element().hidden = true;
      // What was typed earlier goes first.
      const later = waiting.splice(0);
      await onStarted();
      later.forEach(send);
      document.body.dataset.ready = "true";
      markReady();
    } catch (error) {
      const cause = (await findMissingFile()) ?? error;
      const reason = String(cause?.message || cause).replace(/\.$/, "");
      show(`Stagecheck could not start: ${reason}. Check the connection and that the whole site was copied.`);
    } finally {
      [slow, suspicion].forEach(clearTimeout);
    }
  }

  function restart(byUser = false, count = restarts + 1) {
    if (!script) return location.reload();
    isRunning = false;
    delete document.body.dataset.ready;
    worker?.terminate();
    script.remove();
    restarts = count;
    if (byUser || restarts <= MOST_RESTARTS) return start();
    return show("Python has stopped several times, perhaps for lack of memory. Your stored work is safe.");
  }

  function send(event) {
    if (!isRunning) return waiting.push(event);
    lastDispatched = Math.max(lastDispatched, event.number);
    return worker.sync.dispatch(JSON.stringify(event)).catch(() => isRunning && restart());
  }

  // Counting pings, not seconds, keeps a sleeping laptop or a background tab from looking like a hang.
  setInterval(() => {
    if (!isRunning) return;
    unanswered += 1;
    if (unanswered === PINGS_UNTIL_OFFER) show("Python is busy and not responding. Wait, or restart it: stored work is kept.");
    if (unanswered >= PINGS_UNTIL_RESTART + allowedSilence) restart();
    if (unanswered > 1) return;
    worker.sync.ping().then(() => {
      unanswered = 0;
      // A view that Python has stayed alive in is not what stopped it.
      if (document.body.dataset.busy === "false") restarts = 0;
      element().hidden = isRunning;
    }, () => isRunning && restart());
  }, PING_MS);

  // What waits for Python is not stored yet, so leaving asks first.
  addEventListener("beforeunload", (event) => waiting.length && event.preventDefault());
  element("restart").addEventListener("click", () => restart(true));
  start();
  // Cancelling is no sign that the view itself stops the worker, so it does not count as a further restart.
  return { ready, spawned, send, stop: () => isRunning && restart(true, 1) };
}
