// Follows the server's stream, and changes only the parts of the page that differ.
{
  const QUIET_LIMIT = 5000;
  const SETTLE = 700;
  const SETTLE_OPPOSITE = 2000;
  const BACKGROUND_PAUSE = 3000;
  const BUSY_PAUSE = 3000;
  const RENEW_EVERY = 60000;
  const MOST_STREAMS = 3;
  const onWall = document.body.classList.contains("wall");
  const tab = (onWall ? "wall" : "page") + Math.random();
  const isWall = (each) => each.startsWith("wall");
  const html = new Map();
  const waiting = new Map();
  const heldUntil = new Map();
  let stream;
  let opened = 0;
  let pausedUntil = 0;
  let renewed = Date.now();
  let pressed = false;

  const path = ({ dataset }) => dataset.post || dataset.delete || dataset.path;
  const identity = (button) => `${button.dataset.delete ? "DELETE" : "POST"} ${path(button)}`;
  const buttons = () => [...document.querySelectorAll("[data-region] button")];
  const overlap = (a, b) => a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const inView = ({ box }) => box.bottom > 0 && box.top < innerHeight;
  const places = () => buttons().map((button) => ({ button, box: button.getBoundingClientRect() })).filter(inView);

  function arrange(region, keys) {
    const present = new Map([...region.children].map((child) => [child.dataset.key, child]));
    const wanted = keys.map((key) => {
      const source = html.get(`${region.dataset.region}/${key}`);
      if (present.get(key)?.source === source) return present.get(key);
      const template = document.createElement("template");
      template.innerHTML = source;
      return Object.assign(template.content.firstElementChild, { source });
    });
    const kept = new Set(wanted);
    for (const child of present.values()) if (!kept.has(child)) child.remove();
    wanted.forEach((child, index) => {
      if (region.children[index] !== child) region.insertBefore(child, region.children[index] ?? null);
    });
  }

  // A button ignores taps for a moment if it has slid to where another one was, and for longer if it has
  // replaced its opposite, as End break replaces Break. The wait outlasts any further redraw.
  function holdMovedButtons(before) {
    const now = performance.now();
    for (const { button, box } of places()) {
      const others = before.filter((old) => identity(old.button) !== identity(button));
      const opposite = others.some((old) => path(old.button) === path(button));
      if (!opposite && !others.some((old) => overlap(old.box, box))) continue;
      const wait = opposite ? SETTLE_OPPOSITE : SETTLE;
      heldUntil.set(identity(button), Math.max(now + wait, heldUntil.get(identity(button)) ?? 0));
    }
    disableHeldButtons();
  }

  let nextRelease;
  function disableHeldButtons() {
    const now = performance.now();
    for (const [key, until] of heldUntil) if (until <= now) heldUntil.delete(key);
    for (const button of buttons()) button.disabled = heldUntil.has(identity(button));
    clearTimeout(nextRelease);
    if (heldUntil.size) nextRelease = setTimeout(disableHeldButtons, Math.min(...heldUntil.values()) - now);
  }

  function apply() {
    if (pressed || !waiting.size) return;
    const before = places();
    const focused = buttons().includes(document.activeElement) && identity(document.activeElement);
    for (const [name, keys] of waiting) arrange(document.querySelector(`[data-region="${name}"]`), keys);
    waiting.clear();
    if (focused) buttons().find((button) => identity(button) === focused)?.focus({ preventScroll: true });
    dispatchEvent(new Event("redrawn")); // first, since the wall may scroll, and that moves buttons too
    holdMovedButtons(before);
  }

  // Browsers allow six connections to a host, and buttons need some. So only the tabs that were last in use
  // hold a stream open, and of those in the background only a wall. The rest look in every few seconds.
  const holders = () => localStorage.streamHolders?.split(" ") ?? [];

  function hold(isWanted) {
    const others = holders().filter((each) => each !== tab);
    const wallsFirst = (isWanted ? [tab, ...others] : others).sort((a, b) => isWall(b) - isWall(a));
    localStorage.streamHolders = wallsFirst.slice(0, MOST_STREAMS).join(" ");
  }

  function receive({ data }) {
    const message = JSON.parse(data);
    if (message.reload || message.edition !== document.body.dataset.edition) return location.reload();
    for (const [name, parts] of Object.entries(message.regions)) {
      const known = new Map(parts.map(([key, part]) => [`${name}/${key}`, part ?? html.get(`${name}/${key}`)]));
      for (const key of html.keys()) if (key.startsWith(`${name}/`)) html.delete(key);
      for (const [key, part] of known) html.set(key, part);
      waiting.set(name, parts.map(([key]) => key));
    }
    apply();
    clock.set(message.now, message.age);
    if (!holders().includes(tab)) {
      stream.close();
      pausedUntil = performance.now() + BACKGROUND_PAUSE;
    }
  }

  async function connect() {
    stream?.close();
    opened = performance.now();
    stream = new EventSource(document.body.dataset.stream);
    stream.onmessage = receive;
    stream.onerror = async () => {
      stream.close();
      const reply = await ask();
      if (reply?.status === 401) location.reload();
      // Screens that were turned away come back at different moments. Meanwhile they go stale, and say so.
      if (reply?.status === 503) pausedUntil = performance.now() + BUSY_PAUSE * (1 + Math.random());
    };
  }

  const ask = () => fetch("/stream", { method: "HEAD" }).catch(() => null);

  // A wall screen may make no other request for months, and only a request renews its cookie. This goes
  // by the date, so that a cookie which a step of the clock has expired is put back at once.
  function renewCookie() {
    if (Math.abs(Date.now() - renewed) < RENEW_EVERY || clock.elapsed() > QUIET_LIMIT) return;
    renewed = Date.now();
    ask();
  }

  setInterval(() => {
    renewCookie();
    if (performance.now() < pausedUntil) return;
    const dead = stream?.readyState === EventSource.CLOSED;
    if (dead || (clock.elapsed() > QUIET_LIMIT && performance.now() - opened > QUIET_LIMIT)) connect();
    if ((onWall || !document.hidden) && holders().length < MOST_STREAMS && !holders().includes(tab)) hold(true);
  }, 1500);
  document.addEventListener("visibilitychange", () => {
    if (document.hidden && onWall) return;
    hold(!document.hidden);
    if (!onWall || stream.readyState === EventSource.CLOSED) connect();
  });
  addEventListener("focus", () => hold(true));
  addEventListener("pagehide", () => hold(false));
  addEventListener("pointerdown", () => {
    pressed = true;
    setTimeout(release, 1000);
  });
  addEventListener("click", () => setTimeout(release));
  function release() {
    pressed = false;
    apply();
  }
  connect();
  hold(onWall || !document.hidden);
}
