// The page's link with the server, and the latest news, which is remembered for when there is no signal.
const link = (() => {
  const PATIENCE = 10000;
  const known = kept.get("state") ?? {};
  let asking = null;

  const link = {
    status: "starting", // then "connected", "no-signal" or "signed-out"
    whyNot: null, // why whoever is signed in cannot scan
    isLive: false, // the news is of the present
    edition: null,
    csrf: known.csrf ?? null, // so that a panic need not wait for the news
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
      const response = await fetch(url, { ...options, headers: { ...options?.headers, ...words.header() }, signal: stop.signal, redirect: "error" });
      return { status: response.status, body: await response.json().catch(() => null) };
    } catch {
      return { status: 0, body: null };
    } finally {
      clearTimeout(timeout);
    }
  }

  function remember(changes) {
    Object.assign(link, changes);
    kept.set("state", { csrf: link.csrf, site: link.site, news: link.news, places: link.places });
  }

  async function ask() {
    const question = link.question();
    const asked = phoneClock.read();
    const heldBy = holder.version();
    const { status, body } = await fetchJson(`/patrol/state?${new URLSearchParams({ ...question, places: link.places?.digest ?? "" })}`);
    link.isLive = false;
    if (status !== 200 || !body?.edition) {
      link.status = "no-signal";
    } else if (body.site || holder.version() === heldBy) { // or else it is about a sign-in that has since been replaced
      phoneClock.setByServer(body, asked);
      holder.hear(body, heldBy);
      link.edition = body.edition;
      link.whyNot = body.why_not ?? null;
      link.status = body.site ? "connected" : "signed-out";
      if (body.site) {
        link.isLive = Boolean(body.news?.is_fresh);
        const news = body.news ? { ...body.news, question } : link.news;
        remember({ csrf: body.csrf, site: body.site, news, places: body.places ?? link.places });
      }
    }
    dispatchEvent(new Event("link-changed"));
  }

  return link;
})();
