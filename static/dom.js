// Sends back the action that an element holds in data-click, data-input, data-change or data-submit, and patches regions.
import { Idiomorph } from "./runtime/idiomorph.js";

const TYPING_PAUSE_MS = 200;
let lastSent = 0;
let pending = null;
// The control being typed in, and controls whose text Python has not been told: a patch leaves their values alone.
let typingIn = null;
const unsent = new WeakSet();

export function sent() {
  document.body.dataset.busy = "true";
  return ++lastSent;
}

const valueOf = (control) => (control.type === "checkbox" ? String(control.checked) : control.value ?? "");

function eventFor(owner, action, target) {
  const controls = [...(owner.closest("form")?.elements ?? [])].filter((control) => control.name);
  const chosen = controls.filter((control) => control.type !== "radio" || control.checked);
  const fields = Object.fromEntries(chosen.map((control) => [control.name, valueOf(control)]));
  return { ...JSON.parse(action), name: target.name ?? "", value: valueOf(target), fields };
}

export function listen(sendNow) {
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
    typingIn = null;
    send(eventFor(owner, owner.dataset[kind], kind === "click" ? owner : domEvent.target));
  }

  document.addEventListener("click", (event) => {
    const focus = event.target.closest("[data-focus]");
    if (focus) document.getElementById(focus.dataset.focus).focus();
    else if (!(event.target.closest("a") && (event.ctrlKey || event.metaKey || event.shiftKey))) forward(event, "click");
  });
  document.addEventListener("submit", (event) => {
    event.preventDefault();
    forward(event, "submit");
  });
  document.addEventListener("change", (event) => {
    if (event.target.dataset.change) unsent.delete(event.target);
    forward(event, "change");
  });
  document.addEventListener("input", ({ target }) => {
    const owner = target.closest("[data-input]");
    if (!owner || target.type === "password") unsent.add(target);
    if (!owner || target.type === "file") return;
    const event = eventFor(owner, owner.dataset.input, target);
    if (pending?.target !== target) flush();
    typingIn = target.matches("select, [type=checkbox], [type=radio]") ? null : target;
    clearTimeout(pending?.timer);
    pending = { event, target, timer: setTimeout(flush, TYPING_PAUSE_MS) };
    document.body.dataset.busy = "true";
    if (!typingIn || target.type === "number") flush();
  });
  document.addEventListener("keydown", (event) => {
    const isText = event.target.matches("textarea, select, input:not([type=checkbox], [type=radio])");
    if (isText && event.key === "Escape") event.target.closest("[tabindex='-1']")?.focus();
    if (isText || event.ctrlKey || event.metaKey || event.altKey || event.repeat) return;
    const shortcut = document.querySelector(`[aria-keyshortcuts="${CSS.escape(event.key)}" i]`);
    if (shortcut) event.preventDefault(), shortcut.click();
  });
  addEventListener("popstate", () => {
    typingIn = null;
    send({ type: "navigation.restore", url: location.hash.slice(1) });
  });
  addEventListener("pagehide", flush);
  return send;
}

export function patch({ regions, url, replace, focus, view, handled, working }) {
  const isBehind = pending !== null || handled < lastSent;
  function mayUpdate(name, element) {
    if (name === "open" && element.matches("details")) return false;
    if (!["value", "checked", "selected"].includes(name) || !element.matches("input, textarea, option")) return true;
    if (name === "value" && element.matches("option, [type=radio]")) return true;
    return !(isBehind || element === typingIn || unsent.has(element));
  }
  for (const [id, html] of Object.entries(regions)) {
    Idiomorph.morph(document.getElementById(id), html, {
      morphStyle: "innerHTML",
      callbacks: { beforeAttributeUpdated: mayUpdate },
    });
  }
  if (url !== null) history[replace ? "replaceState" : "pushState"](null, "", url ? `#${url}` : location.pathname + location.search);
  document.body.dataset.view = view;
  document.body.dataset.busy = String(isBehind || working);
  const target = focus && document.getElementById(focus);
  if (target) {
    target.focus({ preventScroll: true });
    if (focus === "content") scrollTo(0, 0);
    else target.scrollIntoView({ block: focus === "trace" ? "start" : "nearest" });
  }
}
