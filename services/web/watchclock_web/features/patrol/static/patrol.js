// Runs the patrol page: keeps in touch with the server, and draws it all.
{
  const ASK_EVERY = 5000;
  const ASK_EVERY_IN_A_PANIC = 2000;
  const JUDGING_TAKES = 400;
  const LEFT_ALONE = 60000;
  const signIn = document.getElementById("sign-in");
  let askedAt = 0;
  let touchedAt = -Infinity;
  let isLeaving = false;

  function signalWords() {
    if (link.status === "connected") return link.isLive ? say("Live") : say("Not live");
    return { starting: say("Connecting"), "no-signal": say("No signal"), "signed-out": link.whyNot ? "" : say("Signed out") }[link.status];
  }

  function whySignIn() {
    if (link.status === "signed-out") return link.whyNot ?? say("You are signed out. What is waiting goes once someone signs in. For help, use your radio.");
    return link.status === "no-signal" && !holder.guard() ? say("Find a signal and sign in. After that, this page works without one.") : null;
  }

  function show() {
    language.show();
    document.title = `${say("Patrol")} · Watchclock`;
    const signal = document.getElementById("signal");
    draw.text(signal, signalWords());
    signal.className = link.isLive || link.status === "starting" ? "" : "lost";
    signIn.hidden = !whySignIn();
    draw.text(signIn.firstElementChild, whySignIn() ?? "");
    document.getElementById("controls").hidden = !holder.guard();
    document.getElementById("scan").hidden = link.site?.has_tags === false;
    // With no signal a link would lead to the browser's error page, and away from the scanning.
    for (const each of document.querySelectorAll("#elsewhere a")) each.hidden = !shift.mayLeave();
    for (const part of [panic, taking, scanning, outbox, shift, walk, welfare, entryForm, locator]) part.show();
  }

  function ask() {
    askedAt = performance.now();
    return link.refresh();
  }

  function leave(go) {
    isLeaving = true;
    go();
  }

  // Reloads if this page, or the browser's copy of /patrol, is not of the server's edition. Nothing but a
  // navigation will do, since WebKit cannot open a copy that `fetch` has stored.
  // It is never done while the camera may be open, or while something exists only in this page's memory.
  function renewCopy() {
    const editions = [document.body.dataset.edition, kept.get("copy")];
    const isNew = link.status === "connected" && location.pathname === "/patrol" && editions.some((each) => each !== link.edition);
    const isIdle = !document.hidden && performance.now() - touchedAt > LEFT_ALONE && !queue.all().some(({ isUnsaved }) => isUnsaved);
    if (isNew && isIdle && !entryForm.isOpen() && !drafts.hasUnsaved() && !sender.isBusy() && sessionStorage.reloadedFor !== link.edition) {
      sessionStorage.reloadedFor = link.edition;
      leave(() => location.reload());
    }
  }

  addEventListener("link-changed", () => {
    show();
    renewCopy();
  });
  addEventListener("queue-changed", show);
  addEventListener("item-answered", () => (askedAt = Math.min(askedAt, performance.now() + JUDGING_TAKES - ASK_EVERY)));
  addEventListener("online", ask);
  addEventListener("offline", ask);
  for (const touch of ["click", "change"]) addEventListener(touch, () => (touchedAt = performance.now()));
  document.addEventListener("visibilitychange", () => {
    if (document.hidden) return;
    touchedAt = performance.now(); // he may be back from the camera
    link.isLive = false;
    queue.load();
    ask();
  });

  // With no service worker, a reload always asks the network, and with no signal it ends on the browser's error page.
  addEventListener("beforeunload", (event) => {
    const couldNotReturn = link.status === "no-signal" && !navigator.serviceWorker?.controller;
    const wouldLose = queue.waiting().some(({ isUnsaved }) => isUnsaved) || drafts.hasUnsaved();
    if (!isLeaving && (couldNotReturn || wouldLose)) event.preventDefault();
  });

  async function start() {
    if (location.pathname === "/patrol") kept.set("copy", document.body.dataset.edition);
    await queue.load();
    await scanning.start();
    setInterval(show, 1000);
    setInterval(() => {
      if (performance.now() - askedAt >= (panic.isUnanswered() ? ASK_EVERY_IN_A_PANIC : ASK_EVERY)) ask();
    }, 200);
    await ask();
    const hasNothingToShow = !queue.all().some(({ kind, status }) => status !== "sent" && kind !== "take");
    if (link.status === "signed-out" && !link.whyNot && hasNothingToShow) {
      link.remember({ site: null, news: null, places: null });
      leave(() => location.replace("/login?next=/patrol"));
    } else if (link.status === "connected") {
      navigator.serviceWorker?.register("/patrol-worker.js", { scope: "/" });
      navigator.storage?.persist?.();
    }
  }

  start();
}
