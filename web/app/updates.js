// The page's side of offline.js: it stores the app, and moves from one whole export to the next.

import { $, say, sleep } from "./page.js";

const PATIENCE = 3000; // ms to wait for a newer export on a poor connection
// Not inside a notebook, where each run has a new address and would leave a copy behind.
const workers = window === top ? navigator.serviceWorker : null;
// The worker of an app in a folder above this one controls this page too, until it has its own.
const installed = () => workers?.controller?.scriptURL === new URL("offline.js", location).href;
const never = new Promise(() => {});

// A reload must not take away what the visitor has drawn or chosen.
let touched = false;
for (const kind of ["pointerdown", "keydown", "change", "drop"]) {
  addEventListener(kind, () => (touched = true), true);
}

function switchOrOffer(reload) {
  $("update").onclick = reload;
  $("update").hidden = !touched;
  if (touched) return;
  reload();
  return never;
}

// On a laptop, the next thing to be served at 127.0.0.1:8000 may be no app at all.
async function replaced() {
  const page = await fetch("./", { cache: "no-store" });
  return page.ok && !(await page.text()).includes('content="image-course"');
}

async function lookForNewer() {
  const registration = await workers.getRegistration();
  try {
    if (!registration.waiting) await registration.update();
  } catch {
    if (await replaced()) await registration.unregister().then(() => location.reload());
    return;
  }
  const newer = registration.installing ?? registration.waiting;
  if (newer?.state === "installing") await new Promise((done) => (newer.onstatechange = done));
  if (newer?.state === "redundant") {
    say("A new version could not be downloaded. You are using the stored version.", "stored");
  } else if (newer) {
    await switchOrOffer(() => {
      touched = false;
      newer.postMessage("take over");
    });
  }
}

// Resolves when this export is the one to start.
export async function settleVersion() {
  if (!installed()) return;
  workers.oncontrollerchange = () => switchOrOffer(() => location.reload());
  await Promise.race([lookForNewer().catch(() => {}), sleep(PATIENCE)]); // no network is no fault
}

export async function store() {
  if (!workers) return;
  if (!installed()) await workers.register("offline.js");
  workers.onmessage = () => {
    $("stored").textContent ||= "Stored on this device, so it also starts with no network.";
  };
  (await workers.ready).active.postMessage("confirm");
}
