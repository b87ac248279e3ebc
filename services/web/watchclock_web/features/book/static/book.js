// The dialog in which an entry is written. What is typed is kept in the tab until the book has it, so that it
// outlasts a refusal, a reload and having to sign in again.
{
  const template = document.getElementById("write-entry");
  const MOST_PHOTOS = Number(template.dataset.mostPhotos);
  const LARGEST_PHOTO = Number(template.dataset.largestPhoto);
  const FIELDS = ["text", "category", "own_category", "checkpoint", "happened_at"];
  const PUT_AWAY_AFTER = 5 * 60000;
  // Each writer has drafts of his own, so whoever signs in next on this tab is not shown them.
  const PREFIX = `entry/${template.dataset.writer}/`;
  const WAS_OPEN = `${PREFIX}open`;
  const JUST_WRITTEN = `${PREFIX}written`;

  const recall = (key) => JSON.parse(sessionStorage.getItem(key));
  const remember = (key, value) => sessionStorage.setItem(key, JSON.stringify(value));
  const newId = () => crypto.getRandomValues(new Uint32Array(3)).join("-");

  // `opener` is the data of the button: what the entry is about, and the words for that.
  function openDialog(opener) {
    const subject = Object.entries(JSON.parse(opener.write)).filter(([, value]) => value);
    const isCorrection = subject.some(([name]) => name === "corrects");
    const draftKey = PREFIX + opener.write;
    const draft = recall(draftKey) ?? { fields: { category: opener.category ?? "note" } };
    const dialog = template.content.firstElementChild.cloneNode(true);
    const form = dialog.querySelector("form");
    const field = form.elements;
    const part = (selector) => dialog.querySelector(selector);
    const photos = [];
    let idle;

    const complain = (text) => Object.assign(part(".problem"), { textContent: text, hidden: !text });

    function keep() {
      draft.fields = Object.fromEntries(FIELDS.map((name) => [name, field[name].value]));
      draft.hadPhotos = photos.length > 0;
      remember(draftKey, draft);
      part("[data-own-category]").hidden = field.category.value !== "";
      // Left open by someone who walked off, it would cover the wall all night.
      clearTimeout(idle);
      if (document.body.classList.contains("wall")) idle = setTimeout(() => dialog.close(), PUT_AWAY_AFTER);
    }

    function listPhotos() {
      part(".chosen").replaceChildren(...photos.map((photo, index) => photoRow(photo, () => {
        photos.splice(index, 1);
        complain("");
        listPhotos();
      })));
      keep();
    }

    // A phone's camera gives one at a time, so each choice is added to those before.
    function addPhotos({ target: chooser }) {
      complain("");
      for (const photo of chooser.files) {
        if (photo.size > LARGEST_PHOTO) complain(say("{file} is too large; the limit is {megabytes} MB.", { file: photo.name, megabytes: LARGEST_PHOTO >> 20 }));
        else if (photos.length === MOST_PHOTOS) complain(say("An entry holds up to {most} photographs.", { most: MOST_PHOTOS }));
        else photos.push(photo);
      }
      chooser.value = "";
      listPhotos();
    }

    // Sent again unchanged, it keeps its id, in case only the answer was lost. Once changed it is a new entry.
    function body() {
      const content = JSON.stringify([draft.fields, photos.map((photo) => [photo.name, photo.size])]);
      if (draft.sent?.content !== content) draft.sent = { content, id: newId() };
      keep();
      const data = new FormData();
      data.set("id", draft.sent.id);
      data.set("category", field.category.value || field.own_category.value);
      for (const name of ["text", "checkpoint", "happened_at"]) data.set(name, field[name].value);
      for (const [name, value] of subject) data.set(name, value);
      for (const photo of photos) data.append("photo", photo);
      return data;
    }

    function finish() {
      sessionStorage.removeItem(draftKey);
      sessionStorage.removeItem(WAS_OPEN);
      dialog.close();
    }

    async function submit(event) {
      event.preventDefault();
      if (part("[aria-busy]")) return;
      if (!field.text.value.trim()) return complain(say("Write what happened first."));
      keep();
      const { answer, failure } = await actions.request(part(".primary"), "POST", "/entries", body());
      if (failure) {
        complain(`${failure} ${say("What you typed is kept.")}`);
        if (!dialog.open) actions.tell(failure, true);
        return;
      }
      finish();
      showWritten(answer.number, isCorrection);
    }

    part("[data-about]").textContent = opener.about ?? "";
    if (isCorrection) {
      part("h2").textContent = say("Write a correction");
      part("[data-when]").textContent = say("When, if that was wrong too");
      field.checkpoint.options[0].text = say("As it was");
    }
    for (const name of ["category", "checkpoint"]) offer(field[name], draft.fields[name]);
    for (const [name, value] of Object.entries(draft.fields)) field[name].value = value;
    if (subject.length && !isCorrection) part("[data-place]").hidden = true;
    else offerCheckpoints(field.checkpoint);
    complain(draft.hadPhotos ? say("Your words were kept. Choose the photographs again.") : "");
    keep();

    form.addEventListener("input", keep);
    form.addEventListener("submit", submit);
    part("[type=file]").addEventListener("change", addPhotos);
    part("[data-discard]").addEventListener("click", () => {
      if (!field.text.value.trim() || confirm(say("Throw away what you have typed?"))) finish();
    });
    dialog.addEventListener("close", () => {
      sessionStorage.removeItem(WAS_OPEN);
      dialog.remove();
    });
    remember(WAS_OPEN, opener);
    document.body.append(dialog);
    dialog.showModal();
  }

  function photoRow(photo, remove) {
    const row = document.createElement("li");
    const button = Object.assign(document.createElement("button"), { type: "button", className: "bare", textContent: say("Remove") });
    button.addEventListener("click", remove);
    row.append(photo.name, button);
    return row;
  }

  function offer(select, value) {
    if (value && ![...select.options].some((option) => option.value === value)) select.add(new Option(value, value));
  }

  // They are fetched only now, since a large site has too many to put in every page.
  async function offerCheckpoints(select) {
    const points = [];
    try {
      for (let cursor = ""; cursor !== null; ) {
        const page = await (await fetch(`/api/v1/checkpoints?limit=1000&cursor=${encodeURIComponent(cursor)}`)).json();
        points.push(...page.items);
        cursor = page.next;
      }
    } catch {
      return; // an entry needs no checkpoint, and sending it will say what is wrong
    }
    const chosen = select.value;
    points.sort((a, b) => a.name.localeCompare(b.name, undefined, { numeric: true }));
    select.replaceChildren(select.options[0], ...points.map((point) => new Option(point.name, point.id)));
    select.value = chosen;
  }

  function showWritten(number, isCorrection) {
    const done = say("Entry {number} is in the book.", { number: String(number) });
    if (document.body.classList.contains("wall")) return actions.tell(done);
    remember(JUST_WRITTEN, done);
    if (isCorrection) location.assign(`/entries/${number}`);
    else location.reload();
  }

  addEventListener("click", ({ target }) => {
    const button = target.closest("[data-write]");
    if (button) openDialog({ ...button.dataset });
  });

  if (recall(JUST_WRITTEN)) actions.tell(recall(JUST_WRITTEN));
  sessionStorage.removeItem(JUST_WRITTEN);
  const interrupted = recall(WAS_OPEN);
  if (interrupted && recall(PREFIX + interrupted.write)?.fields.text) openDialog(interrupted);
}
