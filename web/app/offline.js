// The service worker. It stores one whole export and serves nothing else, so that a model never
// meets another export's labels. updates.js asks for a newer one at each start.

// After editing a file by hand, export again. That renews `version` and `checksums`.
const { version, files, checksums } = {{export}};
const PREFIX = `app ${registration.scope} `; // several apps can share one github.io site
const CACHE = PREFIX + version;
const NAMES = files.map((name) => (name === "index.html" ? "./" : name));
const OURS = new Set(NAMES.map((name) => new URL(name, location).href));

// All of the files or none.
async function store() {
  const request = (name) => new Request(name, { cache: "no-cache", integrity: checksums[name] });
  await (await caches.open(CACHE)).addAll(NAMES.map(request));
}

// A browser may keep this worker but not its files, as an iPhone may for a Home Screen app.
async function confirmStored(page) {
  if (!(await caches.match("./", { cacheName: CACHE }))) await store();
  page.postMessage("stored");
}

async function dropOthers() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}

oninstall = (event) => event.waitUntil(store());
onmessage = (event) =>
  event.waitUntil(event.data === "take over" ? skipWaiting() : confirmStored(event.source));
onactivate = (event) => event.waitUntil(dropOthers());
onfetch = (event) => {
  const { request } = event;
  const url = request.url.split(/[?#]/)[0].replace(/\/index\.html$/, "/");
  if (!OURS.has(url) || request.cache === "no-store") return;
  event.respondWith(caches.match(url, { cacheName: CACHE }).then((kept) => kept ?? fetch(request)));
};
