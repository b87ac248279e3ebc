// Countdowns and staleness, by the server's clock. The browser's own is used only to measure intervals.
const clock = (() => {
  const { body } = document;
  const face = new Intl.DateTimeFormat("en-GB", { timeZone: body.dataset.zone, timeStyle: "medium" });
  let told;

  // The monotonic timer stops while a device sleeps, and the date does not.
  const elapsed = () => Math.max(performance.now() - told.monotonic, Date.now() - told.date);
  const pad = (number) => String(number).padStart(2, "0");

  function say(milliseconds) {
    const seconds = Math.max(0, Math.floor(milliseconds / 1000));
    const minutes = Math.floor(seconds / 60);
    const hours = Math.floor(minutes / 60);
    if (seconds < 60) return `${seconds} s`;
    if (minutes < 120) return `${minutes} min`;
    return hours < 48 ? `${hours} h ${minutes % 60} min` : `${Math.floor(hours / 24)} days ${hours % 24} h`;
  }

  function countdown(milliseconds) {
    const seconds = Math.ceil(milliseconds / 1000);
    if (seconds <= 0) return "Now";
    return seconds < 300 && seconds >= 60 ? `${Math.floor(seconds / 60)}:${pad(seconds % 60)}` : say(seconds * 1000);
  }

  function write(selector, text) {
    for (const element of document.querySelectorAll(selector)) {
      const wanted = text(element.dataset);
      if (element.textContent !== wanted) element.textContent = wanted;
    }
  }

  function draw() {
    const now = told.now + elapsed();
    write("[data-clock]", () => face.format(now));
    write("[data-since]", (data) => say(now - data.since));
    write("[data-until]", (data) => countdown(data.until - now));
    const stale = told.age + elapsed() >= Number(body.dataset.fresh);
    if (stale !== body.classList.contains("stale")) {
      body.classList.toggle("stale", stale);
      if (stale) dispatchEvent(new Event("went-stale"));
    }
  }

  function set(now, age) {
    told = { now, age, monotonic: performance.now(), date: Date.now() };
    draw();
  }

  set(Number(body.dataset.now), Number(body.dataset.age));
  setInterval(draw, 250);
  return { set, elapsed };
})();
