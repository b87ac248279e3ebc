// Keeps the list of new sources live. A row that is on the page is kept, with whatever was typed in it.
{
  const EVERY = 1000;
  const PATIENCE = 8000;
  const STILL_FOR = 1000; // how long the page must be left alone before rows may move
  const TOO_SOON = 400; // a tap this soon after a move was aimed at what was there before
  const list = document.getElementById("new-sources");
  const rows = list.querySelector("ul");
  const status = list.querySelector("[role=status]");
  const showNews = list.querySelector("[data-show-news]");
  const waiting = list.querySelector("[data-waiting]");
  let latest;
  let isHeld = false;
  let touchedAt = -Infinity;
  let movedAt = -Infinity;

  const bySource = (within) => new Map([...within.querySelectorAll("li")].map((row) => [row.dataset.source, row]));
  const isStarted = (row) => "started" in row.dataset;

  // Saving one row loads the page anew, so what was typed in the others is kept for as long as the tab is open.
  const draftKey = (row) => `new source ${row.dataset.source}`;
  const draftOf = (row) => JSON.parse(sessionStorage.getItem(draftKey(row)) ?? "{}");

  function noteStarted(row) {
    row.dataset.started = "";
    // An existing checkpoint keeps its own name and how often it is visited.
    const fields = row.querySelector("form").elements;
    fields.name.disabled = fields.watch.disabled = Boolean(fields.existing?.value);
  }

  function restoreDrafts() {
    for (const row of rows.children) {
      if (isStarted(row)) continue;
      for (const [name, value] of Object.entries(draftOf(row))) {
        const field = row.querySelector(`[name=${name}]`);
        if (!field || (field.options && ![...field.options].some((option) => option.value === value))) continue;
        field.value = value;
        row.dataset.opened = "";
        noteStarted(row);
      }
    }
  }

  function isInUse() {
    const isTyping = document.activeElement.matches("input, select, textarea");
    return isTyping || isHeld || performance.now() - touchedAt < STILL_FOR;
  }

  function offerCheckpoints() {
    const options = waiting.querySelector("select").innerHTML;
    for (const select of rows.querySelectorAll("[name=existing]")) {
      if (select.offered === options || select.value || select === document.activeElement) continue;
      select.innerHTML = select.offered = options;
    }
  }

  // A row that someone has begun to fill in stays, even if newer ones have pushed it off the list.
  function wantedRows() {
    const shown = bySource(rows);
    const fresh = bySource(latest);
    const kept = [...shown].filter(([source, row]) => isStarted(row) && !fresh.has(source));
    return [...fresh, ...kept].map(([source, row]) => shown.get(source) ?? row.cloneNode(true));
  }

  function arrange(wanted) {
    if (wanted[0] !== rows.firstElementChild && !wanted[0]?.isConnected) wanted[0]?.classList.add("just-heard");
    rows.replaceChildren(...wanted);
    list.querySelector("[data-rest]").textContent = latest.querySelector("[data-rest]").textContent;
    movedAt = performance.now();
    showNews.hidden = true;
    offerCheckpoints();
    restoreDrafts();
  }

  function tell(text, className) {
    if (status.textContent !== text) Object.assign(status, { textContent: text, className });
  }

  function draw() {
    const fresh = bySource(latest);
    for (const [source, row] of bySource(rows)) {
      const heard = fresh.get(source)?.querySelector("[data-heard]");
      if (heard) row.querySelector("[data-heard]").textContent = heard.textContent;
    }
    const freshWaiting = latest.querySelector("[data-waiting]");
    if (freshWaiting && !isInUse()) {
      waiting.innerHTML = freshWaiting.innerHTML;
      waiting.dataset.waiting = freshWaiting.dataset.waiting;
      offerCheckpoints();
    }
    const wanted = wantedRows();
    const differs = wanted.length !== rows.children.length || wanted.some((row, at) => row !== rows.children[at]);
    if (differs && !isInUse()) arrange(wanted);
    else showNews.hidden = !differs;
    const { textContent, className } = latest.querySelector("[role=status]");
    tell(showNews.hidden ? textContent : "The list has changed.", className);
  }

  async function poll() {
    if (!document.hidden) {
      const fresh = document.createElement("template");
      try {
        const url = `${list.dataset.rows}&known=${waiting.dataset.waiting}`;
        const reply = await fetch(url, { redirect: "error", signal: AbortSignal.timeout(PATIENCE) });
        if (reply.ok) fresh.innerHTML = await reply.text();
      } catch {
        // It is said below, and tried again.
      }
      if (fresh.content.querySelector("ul")) {
        latest = fresh.content;
        draw();
      } else {
        tell("Not live: Watchclock cannot be reached, or you are signed out.", "caution");
      }
    }
    setTimeout(poll, EVERY);
  }

  function noteTouch({ type }) {
    touchedAt = performance.now();
    if (type === "pointerdown") isHeld = true;
    if (type === "pointerup" || type === "pointercancel") isHeld = false;
  }
  for (const type of ["pointerdown", "pointerup", "pointercancel", "touchmove", "wheel"]) {
    addEventListener(type, noteTouch, { capture: true, passive: true });
  }

  addEventListener("click", (event) => {
    const isBelowTheTop = status.compareDocumentPosition(event.target) & Node.DOCUMENT_POSITION_FOLLOWING;
    if (event.detail === 0 || !isBelowTheTop || performance.now() - movedAt > TOO_SOON) return;
    event.preventDefault();
    event.stopImmediatePropagation();
  }, { capture: true });

  showNews.addEventListener("click", () => arrange(wantedRows()));

  rows.addEventListener("focusin", ({ target }) => (target.closest("li").dataset.opened = ""));

  rows.addEventListener("input", ({ target }) => {
    const row = target.closest("li");
    noteStarted(row);
    sessionStorage.setItem(draftKey(row), JSON.stringify({ ...draftOf(row), [target.name]: target.value }));
  });

  rows.addEventListener("submit", ({ target }) => sessionStorage.removeItem(draftKey(target.closest("li"))));

  offerCheckpoints();
  restoreDrafts();
  setTimeout(poll, EVERY);
}
