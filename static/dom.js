// Sends back the action that an element holds in data-click, data-input or data-submit, and patches regions.
import { Idiomorph } from "./runtime/idiomorph.js";
import { keep, settle } from "./unsent.js";

const TYPING_PAUSE_MS = 200;
// Choices that mean nothing once the page has started again.
const PASSING = /^(navigation|intake)\./;
const CANCEL_MS = 2500;
let lastSent = 0;
let lastHandled = 0;
let pending = null;
// The control being typed in, and those whose text Python never paints: a patch leaves their values alone.
let typingIn = null;
const secret = new WeakSet();
// Regions that were patched while Python was behind, and so may still show old values.
const behind = new Map();

export function sent() {
  document.body.dataset.busy = "true";
  if (document.body.dataset.early) document.body.dataset.early = "changed";
  return ++lastSent;
}

const valueOf = (control) => (control.type === "checkbox" ? String(control.checked) : control.value ?? "");

function eventFor(owner, action, target) {
  const controls = [...(owner.closest("form")?.elements ?? [])].filter((control) => control.name);
  const chosen = controls.filter((control) => control.type !== "radio" || control.checked);
  const fields = Object.fromEntries(chosen.map((control) => [control.name, valueOf(control)]));
  return { ...JSON.parse(action), name: target.name ?? "", value: valueOf(target), fields };
}

// Where the browser allows no copying, the text is shown and selected for the person to copy.
async function copy(source) {
  try {
    await navigator.clipboard.writeText(source.textContent);
    return true;
  } catch {
    source.closest("details").open = true;
    getSelection().selectAllChildren(source);
    return document.execCommand("copy");
  }
}

function reveal(target) {
  for (let folded = target.closest("details"); folded; folded = folded.parentElement.closest("details")) folded.open = true;
  target.focus();
}

export function listen(sendNow, stopPython) {
  function flush() {
    if (!pending) return;
    clearTimeout(pending.timer);
    const { event } = pending;
    pending = null;
    sendNow(event);
  }
  // Typing that is still waiting goes first, so that Python sees events in the order they happened.
  function send(event) {
    flush();
    sendNow(event);
  }
  function forward(domEvent, kind) {
    const owner = domEvent.target.closest?.(`[data-${kind}]`);
    if (!owner) return;
    domEvent.preventDefault();
    // The second half of a double click would land on whatever took the place of the first target.
    if (domEvent.detail > 1 && !("repeats" in owner.dataset)) return;
    typingIn = null;
    send(eventFor(owner, owner.dataset[kind], kind === "click" ? owner : domEvent.target));
    // Code that never yields cannot see Cancel, so the worker is replaced.
    const number = lastSent;
    if ("stops" in owner.dataset) setTimeout(() => lastHandled < number && stopPython(), CANCEL_MS);
  }

  document.addEventListener("click", (event) => {
    const focus = event.target.closest("[data-focus]");
    const copies = event.target.closest("[data-copy]");
    // A patch never writes to a box that holds a secret, so it is emptied here.
    const clears = event.target.closest("[data-clears]");
    if (clears) document.getElementById(clears.dataset.clears).value = "";
    if (focus) reveal(document.getElementById(focus.dataset.focus));
    else if (copies) copy(document.getElementById(copies.dataset.copy)).then((done) => done && forward(event, "click"));
    else if (!(event.target.closest("a") && (event.ctrlKey || event.metaKey || event.shiftKey))) forward(event, "click");
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    forward(event, "submit");
  });
  document.addEventListener("input", ({ target }) => {
    const owner = target.closest("[data-input]");
    const isSecret = target.type === "password" || "secret" in target.dataset;
    if (isSecret && target.dataset.secret !== "painted") secret.add(target);
    if (!owner || target.type === "file") return;
    const event = eventFor(owner, owner.dataset.input, target);
    if (pending?.target !== target) flush();
    if (!isSecret && !PASSING.test(event.type)) keep(`${owner.dataset.input} ${target.name}`, event);
    typingIn = target.matches("select, [type=checkbox], [type=radio]") ? null : target;
    clearTimeout(pending?.timer);
    pending = { event, target, timer: setTimeout(flush, TYPING_PAUSE_MS) };
    document.body.dataset.busy = "true";
    if (!typingIn || target.type === "number") flush();
  });
  document.addEventListener("keydown", (event) => {
    const isText = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
    if (isText && event.key === "Escape") event.target.closest("[tabindex='-1']")?.focus();
    // A held Enter would press a button again and again.
    const isHeld = event.repeat && event.key === "Enter";
    if (isHeld && event.target.matches("button:not([data-repeats])")) event.preventDefault();
    if (isText || event.altKey || event.repeat) return;
    const control = event.ctrlKey || event.metaKey ? `Control+${event.shiftKey ? "Shift+" : ""}` : "";
    const shortcut = document.querySelector(`[aria-keyshortcuts="${CSS.escape(control + event.key)}" i]`);
    if (shortcut) event.preventDefault(), shortcut.click();
  });
  addEventListener("popstate", () => {
    typingIn = null;
    send({ type: "navigation.restore", url: location.hash.slice(1) });
  });
  // The practice stays at the top of the screen, and whatever else does so stays under it.
  const practice = document.getElementById("practice");
  new ResizeObserver(() => {
    const isPinned = getComputedStyle(practice).position === "sticky";
    document.documentElement.style.setProperty("--pinned", `${isPinned ? practice.offsetHeight : 0}px`);
  }).observe(practice);
  return send;
}

export function patch({ regions, url, replace, focus, view, handled, working }) {
  const isBehind = pending !== null || handled < lastSent;
  function mayUpdate(name, element) {
    if (name === "open" && element.matches("details")) return false;
    if (!["value", "checked", "selected"].includes(name) || !element.matches("input, textarea, option")) return true;
    if (name === "value" && element.matches("option, [type=radio]")) return true;
    return !(isBehind || element === typingIn || secret.has(element));
  }
  // A restarted worker starts from the number of the last event, which it never handled.
  if (document.body.dataset.ready) settle(handled);
  lastHandled = handled;
  if (!isBehind) delete document.body.dataset.early;
  const hadFocus = document.activeElement !== document.body;
  const due = isBehind ? regions : { ...Object.fromEntries(behind), ...regions };
  if (!isBehind) behind.clear();
  for (const [id, html] of Object.entries(due)) {
    if (isBehind) behind.set(id, html);
    Idiomorph.morph(document.getElementById(id), html, {
      morphStyle: "innerHTML",
      callbacks: { beforeAttributeUpdated: mayUpdate },
    });
  }
  if (url !== null) history[replace ? "replaceState" : "pushState"](null, "", url ? `#${url}` : location.pathname + location.search);
  document.body.dataset.view = view;
  document.body.dataset.busy = String(isBehind || working);
  const isLost = hadFocus && document.activeElement === document.body;
  moveFocus(document.getElementById(focus), isLost);
}

function moveFocus(target, isLost) {
  if (!target) return isLost && document.getElementById("content").focus({ preventScroll: true });
  target.focus({ preventScroll: true });
  if (["content", "practice-step"].includes(target.id)) return scrollTo(0, 0);
  if (target.closest("header")) return;
  const pane = target.closest(".pane");
  if (!pane) return target.scrollIntoView({ block: "nearest" });
  // A case is shown with its row: beside it where there is room, and else right under it.
  const row = pane.previousElementSibling;
  if (getComputedStyle(pane).position !== "sticky") return row.scrollIntoView({ block: "start" });
  pane.scrollTop = 0;
  pane.scrollIntoView({ block: "nearest" });
  row.scrollIntoView({ block: "nearest" });
}
