// Runs the patrol page: takes scans, keeps in touch with the server, and draws it all.
{
  const ASK_EVERY = 5000;
  const ASK_EVERY_IN_A_PANIC = 2000;
  const JUDGING_TAKES = 400;
  const LEFT_ALONE = 60000;
  const camera = document.querySelector("#scan input");
  const signIn = document.getElementById("sign-in");
  const opened = JSON.parse(document.body.dataset.opened ?? "null");
  let askedAt = 0;
  let touchedAt = -Infinity;
  let isLeaving = false;
  let photographer = null; // who opened the camera, in case he is signed out before it closes

  function signalWords() {
    if (link.status === "connected") return link.isLive ? "Live" : "Not live";
    return { starting: "Connecting", "no-signal": "No signal", "signed-out": link.whyNot ? "" : "Signed out" }[link.status];
  }

  function whySignIn() {
    if (link.status === "signed-out") return link.whyNot ?? "You are signed out. Nothing is lost, but nothing can be sent until you sign in.";
    return link.status === "no-signal" && !link.guard ? "Find a signal and sign in. After that, this page works without one." : null;
  }

  function show() {
    const signal = document.getElementById("signal");
    draw.text(document.getElementById("guard"), link.guard?.name ?? "Patrol");
    draw.text(signal, signalWords());
    signal.className = link.isLive || link.status === "starting" ? "" : "lost";
    signIn.hidden = !whySignIn();
    draw.text(signIn.firstElementChild, whySignIn() ?? "");
    document.getElementById("controls").hidden = !link.guard;
    document.getElementById("scan").hidden = link.site?.has_tags === false;
    for (const part of [panic, outbox, shift, walk, welfare, entryForm]) part.show();
  }

  async function addScan(details) {
    try {
      await queue.add({ kind: "scan", label: "Scan", url: "/api/v1/scans", ...details });
      return true;
    } catch (error) {
      const full = `This phone already holds ${queue.MOST_WAITING}, which are safe. Find a signal, then scan again.`;
      outbox.tell({ title: "That scan was not kept", detail: error instanceof queue.Full ? full : "The photograph could not be opened. Take it again." });
      return false;
    }
  }

  camera.addEventListener("click", () => (photographer = link.guard));
  camera.addEventListener("change", async () => {
    const [file] = camera.files;
    if (!file) return;
    const guard = link.guard ?? photographer;
    touchedAt = performance.now();
    const made = phoneClock.read();
    camera.value = ""; // some cameras give every photograph the same name, which would then be no change
    const blob = await reducePhoto(file);
    if (blob.size > LARGEST_PHOTO) {
      outbox.tell({ title: "That scan was not kept", detail: "That file is too large, and is not a photograph that this phone can reduce." });
    } else if (await addScan({ files: [{ field: "photo", blob }], guard, made })) {
      navigator.vibrate?.(60);
    }
    document.querySelector("main").scrollTo(0, 0);
  });

  // The phone's own camera app, or an NFC sticker, has opened a label's address.
  async function takeTicket({ ticket, guard }) {
    link.remember({ guard });
    if (!ticket) return;
    entryForm.putAside(); // or it would hide what became of the scan
    const id = ticket.slice(-40); // its signature, so that opening it again adds nothing
    const isTaken = await addScan({ id, fields: { ticket }, guard, rank: queue.SOON });
    // Only the plain address opens with no signal.
    if (isTaken && !queue.all().some((item) => item.id === id && item.isUnsaved)) history.replaceState(null, "", "/patrol");
  }

  function ask() {
    askedAt = performance.now();
    return link.refresh();
  }

  function leave(go) {
    isLeaving = true;
    go();
  }

  // Never while the camera may be open, or while something exists only in this page's memory.
  function takeUpNewRelease() {
    const isNew = link.status === "connected" && link.edition !== document.body.dataset.edition;
    const isIdle = !document.hidden && performance.now() - touchedAt > LEFT_ALONE && !queue.all().some(({ isUnsaved }) => isUnsaved);
    if (isNew && isIdle && !entryForm.isOpen() && !drafts.hasUnsaved() && !sender.isBusy() && sessionStorage.reloadedFor !== link.edition) {
      sessionStorage.reloadedFor = link.edition;
      leave(() => location.reload());
    }
  }

  addEventListener("link-changed", () => {
    if (link.whyNot) link.remember({ guard: null }); // or what is done next would go under the last guard's name
    show();
    takeUpNewRelease();
  });
  addEventListener("queue-changed", show);
  addEventListener("item-answered", () => (askedAt = Math.min(askedAt, performance.now() + JUDGING_TAKES - ASK_EVERY)));
  addEventListener("online", ask);
  addEventListener("offline", ask);
  addEventListener("click", () => (touchedAt = performance.now()));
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
    await queue.load();
    if (opened) await takeTicket(opened);
    setInterval(show, 1000);
    setInterval(() => {
      if (performance.now() - askedAt >= (panic.isUnanswered() ? ASK_EVERY_IN_A_PANIC : ASK_EVERY)) ask();
    }, 200);
    await ask();
    const hasNothingToShow = !queue.all().some(({ status }) => status !== "sent");
    if (link.status === "signed-out" && !link.whyNot && hasNothingToShow) {
      link.remember({ guard: null, site: null, news: null, places: null });
      leave(() => location.replace("/login?next=/patrol"));
    } else if (link.status === "connected") {
      fetch("/patrol", { cache: "reload" }).then((page) => page.text()).catch(() => {}); // renews the browser's copy
      navigator.serviceWorker?.register("/patrol-worker.js", { scope: "/patrol" });
      navigator.storage?.persist?.();
    }
  }

  start();
}
