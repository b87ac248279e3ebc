// The panic button, and the truth about how far its call has got.
// It takes a long press. Any other press, as from a keyboard or a screen reader, asks first.
const panic = (() => {
  const HOLD = 2000;
  const ASKS_FOR = 15000; // left open in a pocket, the question would be one touch from a false alarm
  const button = document.getElementById("panic");
  const dialog = document.getElementById("confirm-panic");
  let holding = null;
  let wasHeld = false;
  let asking = null;

  const presses = () => queue.all().filter(({ kind }) => kind === "panic");
  const ageOf = (press) => phoneClock.now() - phoneClock.timeOf(press);
  const latest = () => presses().findLast(({ status }) => status !== "refused");

  function raise() {
    navigator.vibrate?.(600);
    queue.add({ kind: "panic", label: "Panic", url: "/api/v1/panic", rank: queue.URGENT, guard: holder.guard() });
    document.querySelector("main").scrollTo(0, 0);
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
    for (const press of presses()) if (press.status === "sent") await queue.dismiss(press);
  }

  function status(press) {
    const name = `Panic${draw.whose(press)}`;
    if (press.status === "waiting") {
      const why = link.status === "signed-out" ? "Sign in, and it will go." : "This phone keeps trying, so keep this page open.";
      return draw.note("alarm", "critical", `${name} NOT sent yet`, `${why} Call for help another way if you can.`);
    }
    const alert = alertFor(press);
    const dismiss = draw.button("Close", press.id, clear);
    if (alert?.acked_by) return draw.note("good", "ok", `${name} acknowledged by ${alert.acked_by}`, `At ${draw.time(alert.acked_at)}.`, dismiss);
    if (alert) {
      const answer = link.isLive ? "Nobody has acknowledged it yet." : "This phone cannot tell if anyone has acknowledged it.";
      return draw.note("alarm", "critical", `${name} alert raised`, answer);
    }
    const isOld = ageOf(press) > 3600000;
    return draw.note("alarm", "critical", `${name} stored, but no alert yet`, "Call for help another way if you can.", isOld && dismiss);
  }

  return {
    show: () => draw.show("panic-status", latest() && status(latest())),
    isUnanswered: () => Boolean(latest()) && !isAnswered(latest()),
  };
})();
