// Sends what is waiting. An item leaves the queue only on Watchclock's own word that it is stored, or never can be.
const sender = (() => {
  const AT_ONCE = 2; // so that one stalled upload does not hold up the rest
  const PATIENCE = 10000;
  const PATIENCE_FOR_EACH_FILE = 60000;
  const FIRST_PAUSE = 2000;
  const LONGEST_PAUSE = 30000;
  const FINAL = [404, 409, 413, 422];
  const underWay = new Map(); // the rank of each, by id
  const failures = new Map(); // by id: how many in a row, when to try again, and the server's reason if it gave one

  function pump() {
    if (!link.csrf || link.status === "signed-out") return;
    for (const item of queue.waiting().sort((a, b) => a.rank - b.rank)) {
      if (underWay.has(item.id) || performance.now() < failures.get(item.id)?.retryAt) continue;
      if (mayGo(item)) send(item);
    }
  }

  const scanOf = (item) => queue.all().find(({ id }) => id === item.atScan);

  function mayGo(item) {
    if (locator.isAwaited(item) || (item.after && queue.waiting().some(({ id }) => id === item.after))) return false;
    if (item.rank === queue.URGENT || item.kind === "take") return true;
    if (!holder.passOf(item.guard)) return false;
    // What is small and pressing goes at once, even if the link seemed to be down a moment ago.
    if (item.rank < queue.ROUTINE) return true;
    if (link.status !== "connected") return false;
    const entries = [...underWay.values()].filter((rank) => rank === queue.WRITTEN).length;
    if (item.rank === queue.ROUTINE) return underWay.size - entries < AT_ONCE;
    // Entries need the timer and scans do not, so entries take turns in a lane of their own.
    const scan = scanOf(item);
    const awaitsScan = scan?.status === "waiting" && !failures.get(scan.id)?.reason;
    return entries === 0 && !awaitsScan;
  }

  async function send(item) {
    underWay.set(item.id, item.rank);
    const { status, body } = await post(item).catch(() => ({ status: 0, body: null }));
    const outcome = outcomeOf(status, body);
    if (outcome && item.kind === "take") outcome.fields = {}; // his PIN is kept no longer than it must be
    // If the outcome cannot be written down, the item is sent again, which its id makes harmless.
    const isSettled = outcome && (await queue.settle(item, outcome).then(() => true, () => false));
    if (isSettled) {
      failures.delete(item.id);
      dispatchEvent(new Event("item-answered"));
    } else {
      const count = (failures.get(item.id)?.count ?? 0) + 1;
      const pause = item.rank === queue.URGENT ? FIRST_PAUSE : Math.min(FIRST_PAUSE * count, LONGEST_PAUSE);
      failures.set(item.id, { count, retryAt: performance.now() + pause, reason: status >= 500 ? body?.error : null });
      if (status < 500) await link.refresh(); // the signal, the sign-in or the CSRF token may have gone
    }
    underWay.delete(item.id);
    pump();
  }

  async function post(item) {
    const files = item.hasFiles ? await queue.filesOf(item) : [];
    if (!files) {
      await queue.load();
      throw new Error("Another tab has sent it");
    }
    const fields = item.kind === "take" ? item.fields : fieldsOfDeed(item);
    const headers = { "X-CSRFToken": link.csrf };
    if (!files.length) {
      headers["Content-Type"] = "application/json";
      return link.fetchJson(item.url, { method: "POST", headers, body: JSON.stringify(fields), keepalive: true }, PATIENCE);
    }
    const form = new FormData();
    for (const [name, value] of Object.entries(fields)) form.append(name, value);
    for (const { field, blob } of files) form.append(field, blob, field);
    return link.fetchJson(item.url, { method: "POST", headers, body: form }, files.length * PATIENCE_FOR_EACH_FILE);
  }

  function makerOf(guard) {
    const pass = holder.passOf(guard);
    return pass ? { made_by: pass } : { made_by: guard.made_by, unchecked: guard.id }; // only a panic goes without one
  }

  function fieldsOfDeed(item) {
    const maker = item.fields.made_by ? {} : makerOf(item.guard);
    const fields = { ...item.fields, ...phoneClock.fieldsFor(item), id: item.id, ...maker };
    if (item.atScan) fields.checkpoint = scanOf(item)?.reply?.checkpoint ?? "";
    return fields;
  }

  // Null if it is worth trying again. A 400 that names no field is about the CSRF token, and not about the item.
  function outcomeOf(status, body) {
    const isStored = body?.ok === true || Number.isInteger(body?.number); // an entry is answered with itself
    if (status === 200 && isStored) return { status: "sent", reply: body, sentAt: phoneClock.now() };
    const isFinal = FINAL.includes(status) || ([400, 429].includes(status) && body?.field);
    return isFinal && typeof body?.error === "string" ? { status: "refused", message: body.error, field: body.field } : null;
  }

  let lastLink = null;
  addEventListener("link-changed", () => {
    // A new signal or a new sign-in is reason enough to try everything again.
    if (link.status === "connected" && lastLink !== "connected") {
      for (const failure of failures.values()) failure.retryAt = Math.min(failure.retryAt, performance.now() + 500);
    }
    lastLink = link.status;
    pump();
  });
  addEventListener("queue-changed", pump);
  setInterval(pump, 500);

  return {
    makerOf,
    fieldsOfDeed,
    isBusy: () => underWay.size > 0,
    hasFailed: ({ id }) => failures.has(id),
    reasonFor: ({ id }) => failures.get(id)?.reason,
  };
})();
