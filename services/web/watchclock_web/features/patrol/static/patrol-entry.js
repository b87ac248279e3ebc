// The form for an entry in the occurrence book. It takes the place of the round, and leaves Panic and I'm OK in reach.
const entryForm = (() => {
  const DOUBLE_TAP = 700;
  const STILL_THERE_FOR = 3600000; // after this, his last scan says little of where he is
  const AT_SCAN = "scan:"; // a place that is known only once the server has read that scan
  const THUMBNAIL = 160;
  const form = document.getElementById("entry");
  const { text, category, place } = form.elements;
  const choosers = document.getElementById("entry-choosers");
  const longestText = Number(form.dataset.longestText);
  const mostPhotos = Number(form.dataset.mostPhotos);
  const discardButton = document.getElementById("discard-entry");
  let shown = null; // the id of the draft that is in the form
  let photoWork = Promise.resolve(); // changes to the photographs take turns, and sending waits for them
  let isSending = false;
  let switchedAt = -Infinity;
  let askedToDiscardAt = -Infinity;

  const current = () => drafts.latestOf(holder.guard());
  const change = (changes) => current() && drafts.save({ ...current(), ...changes });
  const isEmpty = (draft) => !draft.text.trim() && !draft.photos;

  function complain(problem) {
    draw.show("entry-problem", problem && draw.note("bad", "warning", problem));
    if (problem) document.querySelector("main").scrollTo(0, 0);
  }

  function lastScanned() {
    const scan = queue.all().findLast(({ kind, guard }) => kind === "scan" && guard.id === holder.guard().id);
    if (!scan || scan.status === "refused" || phoneClock.now() - phoneClock.timeOf(scan) > STILL_THERE_FOR) return "";
    return scan.reply?.checkpoint ?? AT_SCAN + scan.id;
  }

  const blank = () => ({ id: kept.newId(), guard: holder.guard().id, text: "", category: "note", place: lastScanned(), photos: 0, isOpen: true });

  function fill(draft) {
    const options = [new Option(say("No checkpoint"), "")];
    if (draft.place.startsWith(AT_SCAN)) options.push(new Option(say("Where I last scanned"), draft.place));
    place.replaceChildren(...options, ...(link.places?.all ?? []).map(({ id, name }) => new Option(name, id)));
    place.value = draft.place;
    if (place.selectedIndex < 0) place.value = ""; // it has left the site file
    text.value = draft.text;
    category.value = draft.category;
    draw.text(document.getElementById("entry-corrects"), draft.corrects ? say("Correct entry {number}", { number: String(draft.corrects) }) : "");
    complain(draft.problem);
    withPhotos(draft);
  }

  // The page may not show a picture from memory as an image, so it is drawn.
  async function thumbnail({ blob }, index, draft) {
    const canvas = Object.assign(draw.element("canvas"), { width: THUMBNAIL, height: THUMBNAIL });
    const picture = await createImageBitmap(blob).catch(() => null);
    if (picture) {
      const side = Math.min(picture.width, picture.height);
      const [left, top] = [(picture.width - side) / 2, (picture.height - side) / 2];
      canvas.getContext("2d").drawImage(picture, left, top, side, side, 0, 0, THUMBNAIL, THUMBNAIL);
      picture.close();
    }
    const button = draw.element("button", picture ? canvas : draw.icon("warning"), draw.element("small", say("Remove")));
    button.type = "button";
    button.ariaLabel = say("Remove photograph {position}", { position: index + 1 });
    button.addEventListener("click", () => {
      switchedAt = performance.now(); // the next one slides under his finger
      withPhotos(draft, (photos) => photos.filter((_, each) => each !== index));
    });
    return button;
  }

  // `edit` is handed the draft's photographs, and gives those to keep.
  function withPhotos(draft, edit) {
    const work = async () => {
      let photos = await drafts.photosOf(draft);
      if (edit) await drafts.keepPhotos(draft, (photos = await edit(photos)));
      const buttons = await Promise.all(photos.map((each, index) => thumbnail(each, index, draft)));
      if (current()?.id !== draft.id) return;
      change({ photos: photos.length });
      document.getElementById("entry-photos").replaceChildren(...buttons);
      choosers.hidden = photos.length >= mostPhotos;
    };
    photoWork = photoWork.then(work).catch(() => complain(say("This phone could not keep that photograph. It may be full.")));
  }

  choosers.addEventListener("change", ({ target: chooser }) => {
    const files = [...chooser.files];
    chooser.value = "";
    complain(null);
    if (!current()) return;
    withPhotos(current(), async (photos) => {
      for (const file of files) {
        if (photos.length >= mostPhotos) {
          complain(say("An entry holds {most} photographs. Put the rest in another.", { most: mostPhotos }));
          break;
        }
        const blob = await reducePhoto(file);
        if (blob.size > LARGEST_PHOTO) complain(say("That file is too large, and is not a photograph that this phone can reduce."));
        else photos.push({ field: "photo", blob });
      }
      return photos;
    });
  });

  form.addEventListener("input", () => change({ text: text.value, category: category.value, place: place.value }));

  function problemWith(typed) {
    if (!typed) return say("Write what happened first.");
    const count = [...typed].length;
    return count > longestText ? say("That has {count} characters, and an entry holds {most}. Split it in two.", { count, most: longestText }) : null;
  }

  async function handIn(draft) {
    const guard = holder.guard();
    const made = phoneClock.stamp();
    const isAtScan = place.value.startsWith(AT_SCAN);
    const atScan = isAtScan ? place.value.slice(AT_SCAN.length) : null;
    const fields = { text: text.value.trim(), category: category.value, checkpoint: isAtScan ? "" : place.value, happened_at: draft.happenedAt ?? "", corrects: draft.corrects ?? "" };
    await photoWork;
    const files = await drafts.photosOf(draft);
    await queue.add({ id: draft.id, kind: "entry", url: "/api/v1/entries", rank: queue.WRITTEN, fields, files, atScan, guard, made });
  }

  form.addEventListener("submit", async (event) => {
    event.preventDefault();
    const draft = current();
    if (isSending || !draft) return;
    const problem = problemWith(text.value.trim());
    complain(problem);
    if (problem) return;
    isSending = true;
    try {
      await handIn(draft);
      navigator.vibrate?.(60);
    } catch {
      complain(say("This phone could not read the photographs back. Try again."));
    }
    isSending = false;
  });

  // What the server refused becomes a draft again. It keeps its time, unless that was what was wrong.
  async function mend(item) {
    const writtenAt = new Date(phoneClock.timeOf(item)).toISOString();
    const draft = {
      ...blank(),
      id: `${item.id}-m`, // so that a double tap makes one draft
      text: item.guard.id === holder.guard().id ? item.fields.text : `${say("Written by {name}", { name: item.guard.name })}: ${item.fields.text}`,
      category: item.fields.category,
      place: item.atScan ? AT_SCAN + item.atScan : item.fields.checkpoint,
      happenedAt: item.field === "happened_at" ? null : item.fields.happened_at || writtenAt,
      corrects: item.field === "corrects" ? null : item.fields.corrects,
      problem: item.message,
    };
    try {
      const photos = await queue.filesOf(item);
      if (photos) await drafts.keepPhotos(draft, photos);
    } catch {
      return outbox.tell({ title: say("That entry cannot be opened yet"), detail: say("This phone may be full. Make room, and try again.") });
    }
    change({ isOpen: false });
    drafts.save(draft);
    await drafts.remove(item);
    await queue.dismiss(item);
  }

  // A correction is a new entry, which starts from the old one's words. Any other draft waits behind it.
  function correct({ number, text, category, checkpoint }) {
    change({ isOpen: false });
    drafts.save({ ...blank(), text, category, place: checkpoint ?? "", corrects: number });
    show();
  }

  function onTap(id, action) {
    document.getElementById(id).addEventListener("click", () => {
      action();
      show();
    });
  }

  onTap("write", () => drafts.save({ ...(current() ?? blank()), isOpen: true }));
  onTap("leave-entry", async () => {
    const draft = current();
    change({ isOpen: false });
    await photoWork;
    if (draft && current()?.id === draft.id && isEmpty(current())) drafts.remove(draft);
  });
  onTap("discard-entry", () => {
    if (isAskingToDiscard()) drafts.remove(current());
    else askedToDiscardAt = switchedAt = performance.now();
  });
  const isAskingToDiscard = () => performance.now() - askedToDiscardAt < 5000;

  // The buttons change places as the form opens and closes, so a double tap's second half must press nothing.
  addEventListener("click", (event) => {
    const isTooSoon = performance.now() - switchedAt < DOUBLE_TAP;
    if (!isTooSoon || !event.target.closest("#actions, #entry-actions, #entry-photos, #discard-entry")) return;
    event.preventDefault();
    event.stopPropagation();
  }, { capture: true });

  // Another tab may be writing the same draft.
  addEventListener("storage", ({ key }) => {
    if (shown && key?.endsWith(shown) && current()?.id === shown) text.value = current().text;
  });

  function show() {
    const draft = current();
    const open = draft?.isOpen && !taking.isOpen() ? draft.id : null;
    const isUnfinished = Boolean(draft) && !isEmpty(draft);
    draw.text(document.querySelector("#write span"), isUnfinished ? say("Finish entry") : say("Write entry"));
    document.getElementById("write").classList.toggle("unfinished", isUnfinished);
    draw.text(discardButton, isAskingToDiscard() ? say("Tap again to discard it") : say("Discard"));
    if (open === shown) return;
    shown = open;
    switchedAt = performance.now();
    askedToDiscardAt = -Infinity;
    document.body.classList.toggle("writing", Boolean(open));
    document.querySelector("main").scrollTo(0, 0);
    document.getElementById("entry-photos").replaceChildren();
    if (open) fill(draft);
  }

  return { show, mend, correct, putAside: () => change({ isOpen: false }), isOpen: () => Boolean(shown) };
})();
