// Wires the page to Python. It forwards events and carries out requests; it decides nothing.
import { listen, patch, sent } from "./dom.js";
import { startEngine } from "./engine.js";
import { download, fetchOwn, listenForFiles, readFile } from "./files.js";
import { showFirstScreen } from "./first-screen.js";
import { listenForModelFiles, model } from "./model.js";
import * as storage from "./storage.js";
import { resend } from "./unsent.js";

const { read, keys, write } = storage;
const engine = startEngine({ patch, download, fetchOwn, readFile, model, read, keys, write }, () => resend(send));
// Laying it out takes this thread a while, in which the worker should be starting already.
engine.spawned.then(showFirstScreen);
const send = (event) => engine.send(Object.assign(event, { number: sent() }));

const sendInOrder = listen(send, engine.stop);
listenForFiles(sendInOrder);
listenForModelFiles(sendInOrder);
storage.onChangeElsewhere((kinds) => sendInOrder({ type: "shelf.changed_elsewhere", kinds: kinds.split(" ") }));

if ("serviceWorker" in navigator) {
  let wasCached = Boolean(navigator.serviceWorker.controller);
  navigator.serviceWorker.addEventListener("controllerchange", () => {
    // Half of one build and half of the next must never start together.
    if (wasCached && !document.body.dataset.ready) location.reload();
    else if (wasCached) document.getElementById("update").hidden = false;
    wasCached = true;
  });
  // After start-up, so that filling the cache does not compete with it. Without it the page only needs the network.
  engine.ready.then(() => navigator.serviceWorker.register("offline.js")).catch(() => {});
}
