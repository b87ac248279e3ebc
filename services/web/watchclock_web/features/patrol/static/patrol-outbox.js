// Tells the guard what became of what he did: recorded, still waiting, or refused.
const outbox = (() => {
  const { element, note } = draw;
  const RECENT = 10 * 60000;
  const LISTED = 5;
  let problem = null; // why the last thing that he did is not even in the queue

  const doneAt = (item) => draw.time(phoneClock.now() - phoneClock.age(item.made));

  // It stays until he says that he has read it.
  function refusal(item) {
    const title = `${item.label}${draw.whose(item)} at ${doneAt(item)} did not count`;
    return note("bad", "warning", title, item.message, draw.button("Got it", item.id, () => queue.dismiss(item)));
  }

  // It stays until it is mended, since nowhere else are its words kept.
  function refusedEntry(item) {
    const title = `Entry${draw.whose(item)} at ${doneAt(item)} is not in the book`;
    const mend = link.guard && draw.button(draw.whose(item) ? "Take over" : "Mend", item.id, () => entryForm.mend(item));
    return note("bad", "warning", title, item.message, mend);
  }

  // Several may be stored at once when the signal returns, and he may need any of their numbers.
  function entryReceipts(items) {
    const stored = items.filter(({ kind, status, sentAt }) => kind === "entry" && status === "sent" && phoneClock.now() - sentAt < RECENT);
    const numbers = stored.map((item) => item.reply.number + draw.whose(item)).join(", ");
    return stored.length > 0 && note("good", "ok", stored.length > 1 ? `Entries ${numbers} are in the book` : `Entry ${numbers} is in the book`);
  }

  function receipt(item) {
    const { name, at } = item.reply;
    const what = item.kind === "scan" ? name : item.label;
    return note("good", "ok", `${what} recorded${draw.whose(item)}`, at && `At ${draw.time(Date.parse(at))}.`);
  }

  function notYetSent(waiting) {
    const title = `${waiting.length} waiting to be sent`;
    if (waiting.some(({ isUnsaved }) => isUnsaved)) {
      return note("bad", "warning", title, "This phone has no room to save more. Keep this page open until all is sent.");
    }
    if (link.status === "connected" && !waiting.every(sender.hasFailed)) return note("plain", "due_soon", title, "Sending now.");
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

  function show() {
    const items = queue.all();
    const waiting = queue.waiting();
    const last = items.findLast(({ kind }) => kind !== "panic" && kind !== "entry");
    const isRecent = last?.status === "sent" && phoneClock.now() - Math.max(last.sentAt, last.addedAt) < RECENT;
    const besidesPanic = waiting.filter(({ kind }) => kind !== "panic");
    const dismissProblem = draw.button("Got it", "problem", () => tell(null));
    draw.show(
      "refused",
      problem && note("bad", "warning", problem.title, problem.detail, dismissProblem),
      items.filter(({ status }) => status === "refused").map((item) => (item.kind === "entry" ? refusedEntry(item) : refusal(item))),
    );
    draw.show("latest", isRecent && receipt(last), entryReceipts(items), besidesPanic.length > 0 && notYetSent(besidesPanic));
    draw.show("waiting", waiting.length > 0 && list(waiting));
  }

  function tell(newProblem) {
    problem = newProblem;
    show();
  }

  return { show, tell };
})();
