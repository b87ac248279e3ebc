// Buttons and dialogs that call the API. Nothing is shown as done until the server says so.
{
  const toast = document.getElementById("toast");
  let toastTimer;

  function tell(text, failed) {
    Object.assign(toast, { textContent: text, className: failed ? "failed" : "", hidden: false });
    clearTimeout(toastTimer);
    toastTimer = setTimeout(() => (toast.hidden = true), failed ? 12000 : 4000);
  }

  // A double tap's second half lands on whatever the first put there: a dialog's button, or the next card's.
  const DOUBLE_TAP = 500;
  const FINGER = 30;
  let lastTap;

  function ignoreSecondTap(event) {
    if (event.detail === 0) return; // the keyboard
    const control = event.target.closest("button, a, summary");
    const soon = lastTap && event.timeStamp - lastTap.at < DOUBLE_TAP;
    const near = soon && Math.hypot(event.clientX - lastTap.x, event.clientY - lastTap.y) < FINGER;
    if (near && (event.detail > 1 || control !== lastTap.control)) {
      event.preventDefault();
      event.stopImmediatePropagation();
    } else {
      const acts = control?.matches("[data-post], [data-delete], [data-open], [data-write], dialog button");
      lastTap = acts && { control, at: event.timeStamp, x: event.clientX, y: event.clientY };
    }
  }
  addEventListener("click", ignoreSecondTap, { capture: true });
  addEventListener("input", () => (lastTap = null));

  const MUST_CHOOSE = 428;
  const CHOOSE_WITHIN = 60000;
  const UPLOAD_WITHIN = 180000;
  const SEND_WITHIN = 260000;
  const NOBODY_CHOSEN = say("Not done, since no name was chosen.");

  // On a shared login. Resolves to the id of the guard who was tapped, or to "" if none was.
  function askWhoIsActing(choices) {
    const dialog = document.getElementById("who-is-acting").content.firstElementChild.cloneNode(true);
    for (const { id, name } of choices) {
      const choice = Object.assign(document.createElement("button"), { value: id, textContent: name, dir: "auto" });
      dialog.querySelector(".names").append(choice);
    }
    document.body.append(dialog);
    dialog.showModal();
    // Left open by someone who walked off, it would cover the wall all night.
    setTimeout(() => dialog.close(), CHOOSE_WITHIN);
    return new Promise((resolve) => {
      dialog.addEventListener("close", () => {
        dialog.remove();
        resolve(dialog.returnValue);
      });
    });
  }

  function send(method, path, body, actor) {
    const headers = { "X-CSRFToken": document.body.dataset.csrf, ...words.header() };
    if (actor) headers["X-Acting-As"] = actor;
    if (body instanceof FormData) {
      return fetch(`/api/v1${path}`, { method, headers, body, signal: AbortSignal.timeout(UPLOAD_WITHIN) });
    }
    headers["Content-Type"] = "application/json";
    const signal = AbortSignal.timeout(path.endsWith("/send") ? SEND_WITHIN : path.endsWith("/test") ? 50000 : 10000);
    return fetch(`/api/v1${path}`, { method, headers, signal, body: JSON.stringify(body) });
  }

  // Resolves to the server's `answer`, or to the `failure` in words.
  async function request(button, method, path, body) {
    button.setAttribute("aria-busy", "true");
    try {
      let reply = await send(method, path, body);
      while (reply.status === MUST_CHOOSE) {
        const actor = await askWhoIsActing((await reply.json()).choices);
        if (!actor) return { failure: NOBODY_CHOSEN };
        reply = await send(method, path, body, actor);
      }
      const answer = await reply.json();
      return reply.ok ? { answer } : { failure: say("Failed. {cause}.", { cause: answer.error }) };
    } catch {
      return { failure: say("Failed. Watchclock could not be reached, so this was not confirmed.") };
    } finally {
      button.removeAttribute("aria-busy");
    }
  }

  // Resolves to why it failed, or to nothing.
  async function call(button, method, path, body) {
    const { failure } = await request(button, method, path, body);
    if (failure) return failure;
    if (button.dataset.go) location.assign(button.dataset.go);
    else if (button.dataset.done) tell(button.dataset.done);
    else if ("reload" in button.dataset || !("live" in document.body.dataset)) location.reload();
  }

  window.actions = { tell, request };

  function open(button) {
    const dialog = document.getElementById(button.dataset.open);
    const form = dialog.querySelector("form");
    form.reset();
    form.opener = { ...button.dataset };
    form.querySelector("[data-about]").textContent = button.dataset.about;
    form.querySelector(".problem").hidden = true;
    const other = form.querySelector("[data-other]");
    if (other) other.hidden = !button.dataset.otherPath;
    dialog.showModal();
  }

  function copy(button) {
    // The clipboard API is missing on plain HTTP, which is how most sites are reached.
    getSelection().selectAllChildren(button.previousElementSibling);
    tell(document.execCommand("copy") ? say("Copied.") : say("Selected. Press Ctrl+C to copy it."));
  }

  addEventListener("click", async ({ target }) => {
    const button = target.closest("button");
    if (!button || button.hasAttribute("aria-busy")) return;
    const data = button.dataset;
    if (data.open) open(button);
    if ("close" in data) button.closest("dialog").close();
    if ("copy" in data) copy(button);
    if (data.post || data.delete) {
      const body = JSON.parse(data.body ?? "{}");
      const failure = await call(button, data.post ? "POST" : "DELETE", data.post ?? data.delete, body);
      if (failure) tell(failure, true);
    }
  });

  addEventListener("submit", async (event) => {
    const form = event.target;
    if (form.dataset.confirm && !confirm(form.dataset.confirm)) event.preventDefault();
    if (!("api" in form.dataset)) return;
    event.preventDefault();
    if (form.querySelector("[aria-busy]")) return;
    const button = event.submitter ?? form.querySelector(".primary");
    const path = "other" in button.dataset ? form.opener.otherPath : form.opener.path;
    const body = { ...JSON.parse(form.opener.body ?? "{}"), ...Object.fromEntries(new FormData(form)) };
    const failure = await call(button, "POST", path, body);
    Object.assign(form.querySelector(".problem"), { textContent: failure, hidden: !failure });
    if (!failure) form.closest("dialog").close();
  });
}
