// The panic button, and the truth about how far its call has got.
// It takes a long press. Any other press, as from a keyboard or a screen reader, asks first.
const panic = (() => {
  const HOLD = 2000;
  const ASKS_FOR = 15000; // left open in a pocket, the question would be one touch from a false alarm
  const LOCATED_WITHIN = 60000;
  const button = document.getElementById("panic");
  const dialog = document.getElementById("confirm-panic");
  let holding = null;
  let wasHeld = false;
  let asking = null;
  let wakeLock = null;

  const presses = () => queue.all().filter(({ kind }) => kind === "panic");
  const ageOf = (press) => phoneClock.now() - phoneClock.timeOf(press);
  const latest = () => presses().findLast(({ status }) => status !== "refused");

  // It does not wait for its position, which follows it.
  async function raise() {
    navigator.vibrate?.(600);
    const [id, guard, url] = [kept.newId(), holder.guard(), "/api/v1/panic"];
    const maker = sender.makerOf(guard); // fixed now, or sent again once his PIN is checked it would be a second panic
    const adding = queue.add({ id, kind: "panic", url, fields: maker, rank: queue.URGENT, guard });
    document.querySelector("main").scrollTo(0, 0);
    const [position] = await Promise.all([locator.find(LOCATED_WITHIN), adding]);
    if (!position) return;
    await queue.amend(id, position);
    await queue.add({ kind: "position", url, fields: { ...maker, ...position, is_only_position: true }, after: id, rank: queue.URGENT, guard });
  }

  // A page that is out of sight sends nothing. The browser lets go of the lock then, so it is asked for again.
  async function keepAwake() {
    const isNeeded = latest()?.status === "waiting" && !document.hidden;
    if (isNeeded && !wakeLock) {
      wakeLock = navigator.wakeLock?.request("screen").catch(() => null);
      const lock = await wakeLock;
      if (lock) lock.onrelease = () => (wakeLock = null);
      else wakeLock = null;
    } else if (!isNeeded) {
      (await wakeLock)?.release();
    }
  }

  // In a tab of its own, so that this page keeps trying too.
  function byWifi(press) {
    const open = () => {
      const now = presses().find(({ id }) => id === press.id) ?? press;
      window.open(`${link.site.own_url}/panic?language=${words.code()}#${new URLSearchParams(sender.fieldsOfDeed(now))}`, "_blank", "noopener");
    };
    return link.site?.own_url && draw.button(say("Send it by the site's Wi-Fi"), press.id, open);
  }

  function letGo() {
    clearTimeout(holding);
    button.classList.remove("held");
  }

  button.addEventListener("pointerdown", (event) => {
    letGo();
    if (event.button !== 0) return;
    wasHeld = false;
    button.classList.add("held");
    holding = setTimeout(() => {
      wasHeld = true;
      letGo();
      raise();
    }, HOLD);
  });
  for (const end of ["pointerup", "pointercancel", "pointerleave"]) button.addEventListener(end, letGo);
  button.addEventListener("contextmenu", (event) => event.preventDefault());
  button.addEventListener("keydown", () => (wasHeld = false));
  button.addEventListener("click", () => {
    if (wasHeld) return void (wasHeld = false);
    dialog.showModal();
    clearTimeout(asking);
    asking = setTimeout(() => dialog.close(), ASKS_FOR);
  });
  dialog.addEventListener("submit", ({ submitter }) => submitter.value === "send" && raise());

  link.question = () => {
    const press = latest();
    if (press?.status !== "sent") return {};
    return { panic: press.id, panic_by: press.reply.by_id ?? press.guard.id, panic_age: Math.ceil(ageOf(press) / 1000) };
  };

  const alertFor = (press) => (link.news?.question.panic === press.id ? link.news.panic : null);
  const isAnswered = (press) => Boolean(alertFor(press)?.acked_by);

  async function clear() {
    for (const item of queue.all()) if (item.rank === queue.URGENT && item.status === "sent") await queue.dismiss(item);
  }

  function status(press) {
    const whose = draw.whose(press);
    const otherWay = say("Call for help another way if you can.");
    if (press.status === "waiting") {
      const why = link.status === "signed-out" ? say("Sign in, and it will go.") : say("This phone keeps trying, so keep this page open.");
      return draw.note("alarm", "critical", say("Panic{whose} NOT sent yet", { whose }), `${why} ${otherWay}`, byWifi(press));
    }
    const alert = alertFor(press);
    const dismiss = draw.button(say("Close"), press.id, clear);
    if (alert?.acked_by) {
      const title = say("Panic{whose} acknowledged by {name}", { whose, name: alert.acked_by });
      return draw.note("good", "ok", title, say("At {time}.", { time: draw.time(alert.acked_at) }), dismiss);
    }
    if (alert) {
      const answer = link.isLive ? say("Nobody has acknowledged it yet.") : say("This phone cannot tell if anyone has acknowledged it.");
      return draw.note("alarm", "critical", say("Panic{whose} alert raised", { whose }), answer);
    }
    const isOld = ageOf(press) > 3600000;
    return draw.note("alarm", "critical", say("Panic{whose} stored, but no alert yet", { whose }), otherWay, isOld && dismiss);
  }

  return {
    show() {
      draw.show("panic-status", latest() && status(latest()));
      keepAwake();
    },
    isUnanswered: () => Boolean(latest()) && !isAnswered(latest()),
  };
})();
