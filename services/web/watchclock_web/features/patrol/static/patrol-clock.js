// How long ago the guard did something, on a phone that has no clock to be trusted.
//
// The browser's timer cannot be set, but it stops while the phone sleeps and starts again at each reload. The
// calendar runs through both, but anyone can set it. So the timer counts while the page is in view, and the
// calendar fills in the breaks. When the server next answers, its clock shows whether the calendar lied.
const phoneClock = (() => {
  const KEY = "patrol-clock";
  const SLACK = 5000; // the calendar and the server may differ by this much through a slow network alone
  const JITTER = 20; // between the timer and the calendar, when neither has stopped or been set
  const LONGEST_PAUSE = 5000; // between the ticks of a page that is in view

  // `total` is all the time that has been counted, and `filled` is the part that only the calendar vouches for.
  // `contact` is the same three counts when the server last answered, with the server's time then.
  const count = JSON.parse(localStorage.getItem(KEY)) ?? { total: 0, filled: 0, breaks: 0, contact: null, date: Date.now() };
  let timer = performance.now();
  let wasAway = true;

  function read() {
    const byTimer = performance.now() - timer;
    const byCalendar = Date.now() - count.date;
    timer += byTimer;
    count.date += byCalendar;
    count.total += byTimer;
    // A phone hides its page before it sleeps. So if the calendar jumps in plain view, it has been set.
    const mayHaveSlept = wasAway || byTimer > LONGEST_PAUSE;
    if (mayHaveSlept && Math.abs(byCalendar - byTimer) > JITTER) {
      count.total += byCalendar - byTimer;
      count.filled += byCalendar - byTimer;
      count.breaks += 1;
    }
    wasAway = document.hidden;
    return { total: count.total, filled: count.filled, breaks: count.breaks, contact: count.contact };
  }

  function save() {
    read();
    try {
      localStorage.setItem(KEY, JSON.stringify(count));
    } catch {
      // The phone is full. After a reload, the calendar fills in from the last time that this worked.
    }
  }

  function setByServer(server) {
    const { total, filled, breaks } = read();
    count.contact = { total, filled, breaks, server };
    save();
  }

  const serverTimeAt = ({ total, contact }) => contact.server + total - contact.total;

  // `then` is what `read` gave at the time.
  function age(then) {
    const now = read();
    const byPhone = now.total - then.total;
    const filledAfter = now.filled - then.filled;
    const atLeast = Math.max(byPhone - filledAfter, 0);
    if (now.breaks === then.breaks && Math.abs(filledAfter) < SLACK) return Math.max(byPhone, 0);
    if (!then.contact || !now.contact) return Math.max(byPhone, atLeast);

    // If the two differ, the calendar was set in a break: either since the deed, or between the server's last
    // answer and the deed. No break can truly be shorter than nothing, which often tells which it was.
    const byServer = serverTimeAt(now) - serverTimeAt(then);
    const error = byPhone - byServer;
    const filledBefore = then.filled - then.contact.filled;
    const couldBeAfter = filledAfter - error > -SLACK && filledBefore > -SLACK;
    const couldBeBefore = filledBefore - error > -SLACK && filledAfter > -SLACK;
    // If it could be either, the longer break is the likelier.
    const wasSetAfter = couldBeAfter && (!couldBeBefore || filledAfter + SLACK >= filledBefore);
    if (Math.abs(error) > SLACK && wasSetAfter) return Math.max(byServer, 0);
    const wasSetBack = filledAfter < -SLACK;
    const best = Math.max(wasSetBack ? atLeast : byPhone, 0);
    // Whatever the calendar did, a deed is no older than the server's answer that came before it.
    const isTooOld = filledAfter > SLACK && best > serverTimeAt(now) - then.contact.server + SLACK;
    return isTooOld ? Math.max(byServer, atLeast) : best;
  }

  // False while the server's next answer could still change its age.
  function isSettled(then) {
    const { breaks, contact } = read();
    return breaks === then.breaks || breaks === contact?.breaks;
  }

  const now = () => (count.contact ? serverTimeAt(read()) : Date.now());

  save();
  setInterval(save, 1000);
  document.addEventListener("visibilitychange", save);
  addEventListener("pagehide", save);
  return { read, age, isSettled, now, setByServer };
})();
