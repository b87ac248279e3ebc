// The page's link with the server: who is signed in, and the latest news. Both are remembered for when there is no signal.
const link = (() => {
  const KEY = "patrol-state";
  const PATIENCE = 10000;
  const known = JSON.parse(localStorage.getItem(KEY)) ?? {};
  let asking = null;

  const link = {
    status: "starting", // then "connected", "no-signal" or "signed-out"
    whyNot: null, // why whoever is signed in cannot scan
    isLive: false, // the news is of the present
    edition: null,
    csrf: known.csrf ?? null, // so that a panic need not wait for the news
    guard: known.guard ?? null,
    site: known.site ?? null,
    news: known.news ?? null,
    places: known.places ?? null, // the checkpoints that an entry can be about
    question: () => ({}),
    refresh: () => (asking ??= ask().finally(() => (asking = null))),
    fetchJson,
    remember,
  };

  // The body is null unless it is JSON: a Wi-Fi's own sign-in page answers 200 to anything.
  async function fetchJson(url, options, patience = PATIENCE) {
    const stop = new AbortController();
    const timeout = setTimeout(() => stop.abort(), patience);
    try {
      const response = await fetch(url, { ...options, signal: stop.signal, redirect: "error" });
      return { status: response.status, body: await response.json().catch(() => null) };
    } catch {
      return { status: 0, body: null };
    } finally {
      clearTimeout(timeout);
    }
  }

  function remember(changes) {
    Object.assign(link, changes);
    try {
      localStorage.setItem(KEY, JSON.stringify({ csrf: link.csrf, guard: link.guard, site: link.site, news: link.news, places: link.places }));
    } catch {
      // The phone is full. This page still knows it all.
    }
  }

  async function ask() {
    const question = link.question();
    const asked = phoneClock.read();
    const { status, body } = await fetchJson(`/patrol/state?${new URLSearchParams({ ...question, places: link.places?.digest ?? "" })}`);
    link.isLive = false;
    if (status !== 200 || !body?.edition) {
      link.status = "no-signal";
    } else {
      // An answer that was on its way while the phone slept tells an old time.
      if (phoneClock.read().filled - asked.filled < 1000) phoneClock.setByServer(body.now);
      link.edition = body.edition;
      link.whyNot = body.why_not ?? null;
      link.status = body.guard ? "connected" : "signed-out";
      if (body.guard) {
        link.csrf = body.csrf;
        link.isLive = Boolean(body.news?.is_fresh);
        link.places = body.places ?? link.places;
        remember({ guard: body.guard, site: body.site, news: body.news ? { ...body.news, question } : link.news });
      }
    }
    dispatchEvent(new Event("link-changed"));
  }

  // Someone may have signed in or out on another page, and then lost the signal.
  function noticeNewGuard() {
    const name = document.body.dataset.cookie;
    const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
    if (!cookie) return;
    document.cookie = `${name}=; path=/patrol; max-age=0`;
    remember({ guard: JSON.parse(decodeURIComponent(cookie.slice(name.length + 1))) });
  }

  noticeNewGuard();
  setInterval(noticeNewGuard, 1000);
  document.addEventListener("visibilitychange", noticeNewGuard);
  addEventListener("storage", ({ key, newValue }) => {
    if (key === KEY && newValue) link.guard = JSON.parse(newValue).guard; // another tab has noticed first
  });
  return link;
})();
