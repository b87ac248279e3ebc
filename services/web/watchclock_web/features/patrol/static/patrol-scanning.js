// Takes scans: a photograph from the camera, or a label's address that the phone has opened.
const scanning = (() => {
  const camera = document.querySelector("#scan input");
  const FRESH_FOR = 120000;
  // Until it is in the queue, or dropped.
  let opened = JSON.parse(document.body.dataset.opened ?? "null") ?? openedWithNoSignal();
  const loaded = { timer: performance.now(), date: Date.now() };
  let photographer = null; // who opened the camera, in case the phone is signed out before it closes

  // The service worker has answered a label's address with this page. Only the server knows which label it is.
  function openedWithNoSignal() {
    const tag = location.pathname.match(/^\/t\/([^/]+)$/)?.[1];
    return tag && { tag, needs_photo: link.site?.may_need_photo, fresh_for: FRESH_FOR };
  }

  function addScan({ id = kept.newId(), ...details }) {
    const isNew = !queue.all().some((item) => item.id === id); // or he may have opened it again elsewhere
    const added = keep({ id, ...details });
    if (isNew) locator.locateScan(id, added);
    return added;
  }

  async function keep(details) {
    try {
      await queue.add({ kind: "scan", url: "/api/v1/scans", ...details });
      return true;
    } catch (error) {
      const full = say("This phone already holds {count}, which are safe. Find a signal, then scan again.", { count: queue.MOST_WAITING });
      outbox.tell({ title: say("That scan was not kept"), detail: error instanceof queue.Full ? full : say("The photograph could not be opened. Take it again.") });
      return false;
    }
  }

  // A phone that is short of memory closes the page to run the camera. The page then loads with this still set.
  const cameraHasClosed = () => sessionStorage.removeItem("cameraIsOpen");
  camera.addEventListener("click", () => {
    photographer = holder.guard();
    sessionStorage.cameraIsOpen = true;
  });
  camera.addEventListener("cancel", cameraHasClosed);
  document.addEventListener("visibilitychange", () => document.hidden || cameraHasClosed());

  camera.addEventListener("change", async () => {
    cameraHasClosed();
    const [file] = camera.files;
    if (!file) return;
    const guard = photographer ?? holder.guard();
    const made = phoneClock.stamp();
    photographer = null;
    camera.value = ""; // some cameras give every photograph the same name, which would then be no change
    if (opened) dropLabel();
    const blob = await reducePhoto(file);
    if (blob.size > LARGEST_PHOTO) {
      outbox.tell({ title: say("That scan was not kept"), detail: say("That file is too large, and is not a photograph that this phone can reduce.") });
    } else if (await addScan({ files: [{ field: "photo", blob }], guard, made })) {
      navigator.vibrate?.(60);
    }
    document.querySelector("main").scrollTo(0, 0);
  });

  // Only the plain address opens with no signal.
  function dropLabel() {
    opened = null;
    history.replaceState(null, "", "/patrol");
  }

  // A ticket's is its signature, so that opening it again adds nothing.
  const idOf = ({ ticket }) => ticket?.slice(-40) ?? kept.newId();

  async function takeLabel(guard, confirmed = false) {
    const [id, { ticket, tag }] = [idOf(opened), opened];
    opened = null;
    const isTaken = await addScan({ id, fields: { ticket, tag, confirmed }, guard, rank: queue.SOON });
    if (isTaken && !queue.all().some((item) => item.id === id && item.isUnsaved)) dropLabel();
  }

  // A browser reloads its error page by itself when the signal returns, which may be hours later and far away.
  function needsTap() {
    const isFresh = Math.max(performance.now() - loaded.timer, Math.abs(Date.now() - loaded.date)) < opened.fresh_for;
    const isOwnDoing = isFresh && performance.getEntriesByType("navigation")[0].type === "navigate";
    return !isOwnDoing && !queue.all().some(({ id }) => id === idOf(opened));
  }

  async function start() {
    if (sessionStorage.cameraIsOpen) {
      outbox.tell({ title: say("That scan was lost"), detail: say("The phone closed this page while the camera was open. Close other apps, and scan again.") });
    }
    cameraHasClosed();
    if (!opened) return;
    entryForm.putAside(); // or it would hide what became of the scan
    if (opened.needs_photo || needsTap()) return;
    // The server said who had the phone as the label was opened, unless it has yet to hear of a change.
    const guard = opened.tag || holder.isUnchecked() ? holder.guard() : opened.guard;
    if (guard && !(opened.tag && holder.mustBeTaken())) await takeLabel(guard);
  }

  function show() {
    if (!opened) return draw.show("label");
    const name = draw.element("bdi", opened.name ?? say("this label"));
    if (opened.needs_photo) return draw.show("label", draw.note("warn", "warning", opened.tag ? say("That is not recorded yet") : say("{place} needs a photograph", { place: name }), say("Tap Scan, and photograph its label.")));
    const isKnown = link.status !== "starting" && holder.guard() && !taking.isOpen();
    if (!isKnown) return draw.show("label", draw.note("warn", "due_soon", opened.tag ? say("That is not recorded yet") : say("{place} is not recorded yet", { place: name })));
    if (!needsTap()) return void takeLabel(holder.guard());
    const answers = [draw.button(say("Yes"), "there", () => takeLabel(holder.guard(), true)), draw.button(say("No"), "not-there", dropLabel)];
    draw.show("label", draw.note("warn", "warning", say("Are you at {place} now?", { place: name }), say("It is not recorded yet."), answers));
  }

  return { start, show };
})();
