// The service worker. With a network the page gets the newest export, and without one, the copy
// that was stored whole at the last visit.

const { version, files } = {{export}};
const PATIENCE = 3000; // ms to wait for the page on a poor connection
const PREFIX = `app ${registration.scope} `; // several apps can share one github.io site
const CACHE = PREFIX + version;
const OURS = new Set(["./", ...files].map((name) => new URL(name, location).href));
let reachable = true;

async function store() {
  const cache = await caches.open(CACHE);
  const wanted = [...OURS].filter((url) => !url.endsWith("/index.html"));
  await cache.addAll(wanted.map((url) => new Request(url, { cache: "no-cache" })));
  await skipWaiting();
}

async function dropOlder() {
  for (const name of await caches.keys()) {
    if (name.startsWith(PREFIX) && name !== CACHE) await caches.delete(name);
  }
  await clients.claim();
}

async function respond(url, isPage) {
  const stored = await caches.match(url.replace(/\/index\.html$/, "/"), { cacheName: CACHE });
  // The page decides for its files too, so that a model never meets another export's labels.
  if (stored && !isPage && !reachable) return stored;
  const fresh = fetch(url, { cache: "no-cache", redirect: isPage ? "manual" : "follow" });
  if (!stored) return fresh;
  const late = new Promise((resolve) => isPage && setTimeout(resolve, PATIENCE));
  const response = await Promise.race([fresh.catch(() => null), late]);
  const arrived = Boolean(response) && response.status < 500;
  if (isPage) reachable = arrived;
  return arrived ? response : stored;
}

oninstall = (event) => event.waitUntil(store());
onactivate = (event) => event.waitUntil(dropOlder());
onfetch = (event) => {
  const [url] = event.request.url.split(/[?#]/);
  if (OURS.has(url)) event.respondWith(respond(url, event.request.mode === "navigate"));
};
