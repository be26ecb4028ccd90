// The service worker. `BUILD` is put before this line when the site is built. A build is cached whole or not at all.
const PREFIX = `stagecheck ${registration.scope} `;
const CACHE = PREFIX + BUILD;

addEventListener("install", (event) => event.waitUntil((async () => {
  const site = await (await fetch("stagecheck-site.json", { cache: "reload" })).json();
  if (site.build !== BUILD) throw new Error("The site is being replaced; the next visit will cache it.");
  const cache = await caches.open(CACHE);
  const paths = ["./", ...site.files.filter((path) => path !== "index.html" && !site.on_demand.includes(path))];
  const keep = (some) => cache.addAll(some.map((path) => new Request(path, { cache: "no-cache" })));
  await keep(paths);
  // `static/model.js` caches the local model's code on first use. Once the model is here, it stays usable offline.
  if (await caches.has("stagecheck-model")) await keep(site.on_demand).catch(() => {});
  await skipWaiting();
})()));

addEventListener("activate", (event) => event.waitUntil((async () => {
  const outdated = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(outdated.map((name) => caches.delete(name)));
  await clients.claim();
})()));

addEventListener("fetch", (event) => {
  const { request } = event;
  if (!["GET", "HEAD"].includes(request.method) || !request.url.startsWith(registration.scope)) return;
  const url = request.url.split(/[?#]/)[0].replace(/index\.html$/, "");
  event.respondWith(caches.match(url, { cacheName: CACHE, ignoreVary: true }).then((kept) => kept ?? fetch(request)));
});
