// Tells the guard what became of what he did: recorded, still waiting, or refused.
const outbox = (() => {
  const { element, note } = draw;
  const RECENT = 10 * 60000;
  const LISTED = 5;
  const ENTRIES_LISTED_FOR = 24 * 3600000;
  let problem = null; // why the last thing that he did is not even in the queue

  const doneAt = (item) => draw.time(phoneClock.timeOf(item));

  const deeds = () => queue.all().filter(({ kind }) => kind !== "take" && kind !== "position");

  // One note for each cause, which stays until he says that he has read it.
  function refusals(refused) {
    return [...new Set(refused.map(({ message }) => message))].map((message) => {
      const items = refused.filter((item) => item.message === message);
      const [first, last] = [items[0], items.at(-1)];
      const several = `${items.length} ${items.every(({ kind }) => kind === "scan") ? "scans" : "things"}, ${doneAt(first)} to ${doneAt(last)},`;
      const what = items.length > 1 ? several : `${first.label}${draw.whose(first)} at ${doneAt(first)}`;
      return note("bad", "warning", `${what} did not count`, message, draw.button("Got it", last.id, () => items.forEach(queue.dismiss)));
    });
  }

  // It stays until it is mended, since nowhere else are its words kept.
  function refusedEntry(item) {
    const title = `Entry${draw.whose(item)} at ${doneAt(item)} is not in the book`;
    const mend = holder.guard() && draw.button(draw.whose(item) ? "Take over" : "Mend", item.id, () => entryForm.mend(item));
    return note("bad", "warning", title, item.message, mend);
  }

  // Several may be stored at once when the signal returns, and he may need any of their numbers.
  function entryReceipts(items) {
    const stored = items.filter(({ kind, status, sentAt }) => kind === "entry" && status === "sent" && phoneClock.now() - sentAt < RECENT);
    const numbers = stored.map((item) => item.reply.number + draw.whose(item)).join(", ");
    return stored.length > 0 && note("good", "ok", stored.length > 1 ? `Entries ${numbers} are in the book` : `Entry ${numbers} is in the book`);
  }

  function receipt(item) {
    const { name, at, time_uncertain } = item.reply;
    const what = item.kind === "scan" ? name : item.label;
    return note("good", "ok", [draw.element("bdi", what), ` recorded${draw.whose(item)}`], at && (time_uncertain ? "Its time is uncertain. Check this phone's date." : `At ${draw.time(Date.parse(at))}.`));
  }

  function notYetSent(waiting) {
    const title = `${waiting.length} waiting to be sent`;
    if (waiting.some(({ isUnsaved }) => isUnsaved)) {
      return note("bad", "warning", title, "This phone has no room to save more. Keep this page open until all is sent.");
    }
    if (link.status === "connected" && !waiting.every(sender.hasFailed)) return note("plain", "due_soon", title, "Sending now.");
    // Android leaves a Wi-Fi that has no internet, and sends everything over mobile data instead.
    if (link.status === "no-signal" && navigator.connection?.type === "cellular") {
      return note("warn", "due_soon", title, "This phone is using mobile data. If the site's Wi-Fi is in range, turn mobile data off.");
    }
    const reason = link.status === "connected" && waiting.map(sender.reasonFor).find(Boolean);
    return note("warn", "due_soon", title, reason ? "Saved on this phone. Watchclock cannot store more just now, so this page keeps trying." : "Saved on this phone.");
  }

  function list(waiting) {
    const row = (item) => element("li", draw.icon("due_soon"), element("bdi", item.label + draw.whose(item)), element("span", doneAt(item)));
    return element(
      "div.list",
      element("h2", "On this phone"),
      element("ol", waiting.slice(-LISTED).reverse().map(row)),
      waiting.length > LISTED && element("small", `And ${waiting.length - LISTED} before those.`),
    );
  }

  function ownEntries(items) {
    const isOwn = ({ kind, status, reply }) => kind === "entry" && status === "sent" && reply.by_id === holder.guard()?.id;
    const own = items.filter((item) => isOwn(item) && phoneClock.now() - item.sentAt < ENTRIES_LISTED_FOR).map(({ reply }) => reply);
    const row = (entry) => {
      const words = element("bdi", `${entry.number}. ${entry.text}`);
      const correct = draw.button("Correct", entry.number, () => entryForm.correct(entry));
      return element("li", shift.mayLeave() ? draw.link("a", `/entries/${entry.number}`, words) : words, correct);
    };
    return own.length > 0 && element("div.list", element("h2", "Your entries"), element("ol", own.slice(-LISTED).reverse().map(row)));
  }

  function show() {
    const items = deeds();
    const waiting = items.filter(({ status }) => status === "waiting");
    const refused = items.filter(({ status }) => status === "refused");
    const last = items.findLast(({ kind }) => kind !== "panic" && kind !== "entry");
    const isRecent = last?.status === "sent" && phoneClock.now() - Math.max(last.sentAt, last.addedAt) < RECENT;
    const besidesPanic = waiting.filter(({ kind }) => kind !== "panic");
    const dismissProblem = draw.button("Got it", "problem", () => tell(null));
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
