// This guard's duty: whether he has signed on, whether he is staying, and notes that came after he read the handover.
const shift = (() => {
  const JUDGING_TAKES = 2000;
  // Another page needs a signal, and the server's word on who has the phone.
  const mayLeave = () => link.status === "connected" && !holder.isUnchecked() && !holder.isNobody();
  const toShift = (name, label) => mayLeave() && draw.link(name, "/shift", label);

  function lateNotes(staff, since) {
    const read = kept.get("notes-read") ?? [];
    return staff.notes.map((note) => {
      const key = `${holder.guard().id} ${note.at}`;
      if (note.at <= since || read.includes(key)) return null;
      const button = draw.button(say("Got it"), key, () => kept.set("notes-read", [...read.slice(-20), key]));
      return draw.note("warn", "write", say("Note from {name}", { name: draw.element("bdi", note.by) }), draw.element("bdi.written", note.text), button);
    });
  }

  function standing({ number, since, asked_from, until }) {
    // Anything that he does answers the question, though the news may not have it yet.
    const isUnjudged = ({ status, sentAt }) => status === "waiting" || sentAt + JUDGING_TAKES > link.news.judged_at;
    const isHisSince = (item) => item.guard.id === holder.guard().id && item.kind !== "take" && phoneClock.timeOf(item) >= asked_from;
    if (phoneClock.now() < asked_from || queue.all().some((item) => isHisSince(item) && isUnjudged(item))) {
      return draw.element("p.signed-on", say("Signed on since {time}", { time: draw.time(since) }), toShift("a", say("Sign off")));
    }
    if (phoneClock.now() >= until) return notSignedOn();
    const url = `/api/v1/shifts/${number}/stay`;
    const stay = draw.button(say("I'm staying"), url, () => queue.add({ kind: "stay", url, rank: queue.SOON, guard: holder.guard() }));
    return draw.note("warn", "due_soon", say("Are you staying?"), say("If not, you are signed off at {time}.", { time: draw.time(until) }), stay);
  }

  const notSignedOn = () => draw.note("warn", "off_duty", say("Not signed on"), null, toShift("a.button", say("Sign on")));

  function show() {
    const staff = link.news?.staff;
    if (holder.sitePhone() && holder.isNobody()) {
      return draw.show("shift", draw.note("warn", "warning", say("Scans have no name"), null, draw.button(say("Take the phone"), "take", taking.change)));
    }
    if (!staff?.in_use || !holder.guard()) return draw.show("shift");
    const mine = staff.on_duty[holder.guard().id];
    draw.show("shift", mine ? [...lateNotes(staff, mine.since), standing(mine)] : notSignedOn());
  }

  return { show, mayLeave };
})();
