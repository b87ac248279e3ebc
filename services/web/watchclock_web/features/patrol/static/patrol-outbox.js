// Tells the guard what became of what he did: recorded, still waiting, or refused.
const outbox = (() => {
  const { element, note } = draw;
  const RECENT = 10 * 60000;
  const LISTED = 5;
  const ENTRIES_LISTED_FOR = 24 * 3600000;
  let problem = null; // why the last thing that he did is not even in the queue

  const doneAt = (item) => draw.time(phoneClock.timeOf(item));

  const named = (item) => draw.labelOf(item) + draw.whose(item);

  const deeds = () => queue.all().filter(({ kind }) => kind !== "take" && kind !== "position");

  // One note for each cause, which stays until he says that he has read it.
  function refusals(refused) {
    return [...new Set(refused.map(({ message }) => message))].map((message) => {
      const items = refused.filter((item) => item.message === message);
      const [first, last] = [items[0], items.at(-1)];
      const span = { start: doneAt(first), end: doneAt(last) };
      const several = items.every(({ kind }) => kind === "scan")
        ? sayCounted("{count} scan, {start} to {end}, did not count", "{count} scans, {start} to {end}, did not count", items.length, span)
        : sayCounted("{count} thing, {start} to {end}, did not count", "{count} things, {start} to {end}, did not count", items.length, span);
      const one = say("{deed} at {time} did not count", { deed: named(first), time: span.start });
      return note("bad", "warning", items.length > 1 ? several : one, message, draw.button(say("Got it"), last.id, () => items.forEach(queue.dismiss)));
    });
  }

  // It stays until it is mended, since nowhere else are its words kept.
  function refusedEntry(item) {
    const title = say("Entry{whose} at {time} is not in the book", { whose: draw.whose(item), time: doneAt(item) });
    const mend = holder.guard() && draw.button(draw.whose(item) ? say("Take over") : say("Mend"), item.id, () => entryForm.mend(item));
    return note("bad", "warning", title, item.message, mend);
  }

  // Several may be stored at once when the signal returns, and he may need any of their numbers.
  function entryReceipts(items) {
    const stored = items.filter(({ kind, status, sentAt }) => kind === "entry" && status === "sent" && phoneClock.now() - sentAt < RECENT);
    const numbers = stored.map((item) => item.reply.number + draw.whose(item)).join(", ");
    return stored.length > 0 && note("good", "ok", sayCounted("Entry {numbers} is in the book", "Entries {numbers} are in the book", stored.length, { numbers }));
  }

  function receipt(item) {
    const { name, at, time_uncertain } = item.reply;
    const what = item.kind === "scan" ? name : draw.labelOf(item);
    const title = say("{deed} recorded{whose}", { deed: draw.element("bdi", what), whose: draw.whose(item) });
    return note("good", "ok", title, at && (time_uncertain ? say("Its time is uncertain. Check this phone's date.") : say("At {time}.", { time: draw.time(Date.parse(at)) })));
  }

  function notYetSent(waiting) {
    const title = sayCounted("{count} waiting to be sent", "{count} waiting to be sent", waiting.length);
    if (waiting.some(({ isUnsaved }) => isUnsaved)) {
      return note("bad", "warning", title, say("This phone has no room to save more. Keep this page open until all is sent."));
    }
    if (link.status === "connected" && !waiting.every(sender.hasFailed)) return note("plain", "due_soon", title, say("Sending now."));
    // Android leaves a Wi-Fi that has no internet, and sends everything over mobile data instead.
    if (link.status === "no-signal" && navigator.connection?.type === "cellular") {
      return note("warn", "due_soon", title, say("This phone is using mobile data. If the site's Wi-Fi is in range, turn mobile data off."));
    }
    const reason = link.status === "connected" && waiting.map(sender.reasonFor).find(Boolean);
    return note("warn", "due_soon", title, reason ? say("Saved on this phone. Watchclock cannot store more just now, so this page keeps trying.") : say("Saved on this phone."));
  }

  function list(waiting) {
    const row = (item) => element("li", draw.icon("due_soon"), element("bdi", named(item)), element("span", doneAt(item)));
    return element(
      "div.list",
      element("h2", say("On this phone")),
      element("ol", waiting.slice(-LISTED).reverse().map(row)),
      waiting.length > LISTED && element("small", say("And {count} before those.", { count: waiting.length - LISTED })),
    );
  }

  function ownEntries(items) {
    const isOwn = ({ kind, status, reply }) => kind === "entry" && status === "sent" && reply.by_id === holder.guard()?.id;
    const own = items.filter((item) => isOwn(item) && phoneClock.now() - item.sentAt < ENTRIES_LISTED_FOR).map(({ reply }) => reply);
    const row = (entry) => {
      const text = element("bdi", `${entry.number}. ${entry.text}`);
      const correct = draw.button(sayAs("button", "Correct"), entry.number, () => entryForm.correct(entry));
      return element("li", shift.mayLeave() ? draw.link("a", `/entries/${entry.number}`, text) : text, correct);
    };
    return own.length > 0 && element("div.list", element("h2", say("Your entries")), element("ol", own.slice(-LISTED).reverse().map(row)));
  }

  function show() {
    const items = deeds();
    const waiting = items.filter(({ status }) => status === "waiting");
    const refused = items.filter(({ status }) => status === "refused");
    const last = items.findLast(({ kind }) => kind !== "panic" && kind !== "entry");
    const isRecent = last?.status === "sent" && phoneClock.now() - Math.max(last.sentAt, last.addedAt) < RECENT;
    const besidesPanic = waiting.filter(({ kind }) => kind !== "panic");
    const dismissProblem = draw.button(say("Got it"), "problem", () => tell(null));
    draw.show(
      "refused",
      problem && note("bad", "warning", problem.title, problem.detail, dismissProblem),
      refusals(refused.filter(({ kind }) => kind !== "entry")),
      refused.filter(({ kind }) => kind === "entry").map(refusedEntry),
    );
    draw.show("latest", isRecent && receipt(last), entryReceipts(items), besidesPanic.length > 0 && notYetSent(besidesPanic));
    draw.show("waiting", waiting.length > 0 && list(waiting));
    draw.show("written", ownEntries(items));
  }

  function tell(newProblem) {
    problem = newProblem;
    show();
  }

  return { show, tell };
})();
