// The phone's two clocks. The server dates each deed from their readings, and trusts neither alone: see dating.py.
//
// The timer cannot be set, but it stops while the phone sleeps, and each page has its own. The calendar runs
// through both, but anyone can set it. Where it is seen to jump, that jump is left out of it.
const phoneClock = (() => {
  const JITTER = 1000;
  const LONGEST_PAUSE = 5000; // between the ticks of a page that is in view
  const LONGEST_ANSWER = 10000;
  const page = kept.newId();
  let last = null; // this page's latest reading, if it was in view then

  function read() {
    const calendar = kept.get("calendar") ?? { offset: 0, latest: 0, setBacks: 0 };
    const timer = Math.round(performance.now());
    let date = Date.now() + calendar.offset;
    // A phone hides its page before it sleeps. So if the calendar jumps in plain view, we know by how much.
    const expected = last && timer - last.timer < LONGEST_PAUSE ? Math.max(last.date + timer - last.timer, calendar.latest) : date;
    const wasSetBack = expected < calendar.latest - JITTER;
    const jump = date - (wasSetBack ? calendar.latest : expected);
    if (Math.abs(jump) > JITTER) {
      calendar.offset -= jump;
      date -= jump;
    }
    if (wasSetBack) calendar.setBacks += 1;
    if (Math.abs(jump) > JITTER || date > calendar.latest + JITTER) kept.set("calendar", { ...calendar, latest: date });
    const reading = { page, timer, date, setBacks: calendar.setBacks };
    last = document.hidden ? null : reading;
    return reading;
  }

  // As `Leg` in dating.py.
  const between = (from, to) => [from.page === to.page ? to.timer - from.timer : 0, to.date - from.date, from.setBacks !== to.setBacks];
  const lengthOf = ([timer, calendar]) => Math.max(timer, calendar);

  // `asked` is the reading when the question went. An answer that lay unread in a sleeping tab tells an old time.
  function setByServer({ now, contact }, asked) {
    const reading = read();
    if (contact && lengthOf(between(asked, reading)) <= LONGEST_ANSWER) kept.set("contact", { now, signed: contact, reading });
  }

  function now(reading = read()) {
    const contact = kept.get("contact");
    return contact ? contact.now + lengthOf(between(contact.reading, reading)) : Date.now();
  }

  // What is kept with a deed. `at` is only for showing on the phone.
  function stamp() {
    const reading = read();
    return { at: now(reading), reading, contact: kept.get("contact") };
  }

  // The fields that tell the server when it was done. What 0.2.0 left waiting has only the time that it was added.
  function fieldsFor({ made: { reading, contact }, addedAt }) {
    if (!reading) return { age_seconds: Math.max(now() - addedAt, 0) / 1000 };
    const before = between(contact?.reading ?? reading, reading);
    return { clocks: JSON.stringify([contact?.signed ?? "", before, between(reading, read())]) };
  }

  const timeOf = ({ made, addedAt }) => made.at ?? addedAt;

  setInterval(read, 1000);
  document.addEventListener("visibilitychange", read);
  return { read, stamp, fieldsFor, timeOf, now, setByServer };
})();
