// Over HTTPS, keeps the patrol page and its files so that it, and a label's address, open with no signal. It keeps nothing personal.
const CACHE = "patrol-{{ edition }}";
const PAGE = "/patrol";
const FILES = {{ (sheets + scripts) | tojson }};
const PATIENCE = 3000;

addEventListener("install", (event) => {
  const fresh = [PAGE, ...FILES].map((path) => new Request(path, { cache: "reload" }));
  event.waitUntil(caches.open(CACHE).then((cache) => cache.addAll(fresh)).then(() => skipWaiting()));
});

addEventListener("activate", (event) => event.waitUntil(takeOver()));

addEventListener("fetch", (event) => {
  const { pathname, search } = new URL(event.request.url);
  if ((pathname === PAGE || pathname.startsWith("/t/")) && event.request.mode === "navigate") {
    event.respondWith(page(event.request));
  } else if (FILES.includes(pathname + search)) {
    event.respondWith(caches.match(event.request).then((kept) => kept ?? fetch(event.request)));
  }
});

async function takeOver() {
  const old = (await caches.keys()).filter((name) => name.startsWith("patrol-") && name !== CACHE);
  await Promise.all(old.map((name) => caches.delete(name)));
  await clients.claim();
}

// The network comes first, so that a reload brings a new release. A weak signal is not waited for, and nor is
// a proxy that has lost the site. A label that is refused says why.
async function page(request) {
  const asked = fetch(request);
  const late = new Promise((resolve) => setTimeout(resolve, PATIENCE));
  const answer = await Promise.race([asked.catch(() => null), late]);
  if (answer && answer.status < 500 && answer.status !== 429) return answer;
  return (await caches.match(PAGE)) ?? asked;
}
