// Countdowns and staleness, by the server's clock. The browser's own is used only to measure intervals.
const clock = (() => {
  const { body } = document;
  const face = new Intl.DateTimeFormat("en-GB", { timeZone: body.dataset.zone, timeStyle: "medium" });
  let told;

  // The monotonic timer stops while a device sleeps, and the date does not.
  const elapsed = () => Math.max(performance.now() - told.monotonic, Date.now() - told.date);
  const pad = (number) => String(number).padStart(2, "0");

  function duration(milliseconds) {
    const seconds = Math.max(0, Math.floor(milliseconds / 1000));
    const minutes = Math.floor(seconds / 60);
    const hours = Math.floor(minutes / 60);
    if (seconds < 60) return words.length(seconds, "second");
    if (minutes < 120) return words.length(minutes, "minute");
    if (hours < 48) return `${words.length(hours, "hour")} ${words.length(minutes % 60, "minute")}`;
    return `${words.length(Math.floor(hours / 24), "day")} ${words.length(hours % 24, "hour")}`;
  }

  function countdown(milliseconds) {
    const seconds = Math.ceil(milliseconds / 1000);
    if (seconds <= 0) return say("Now");
    return seconds < 300 && seconds >= 60 ? `${Math.floor(seconds / 60)}:${pad(seconds % 60)}` : duration(seconds * 1000);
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
    write("[data-since]", (data) => duration(now - data.since));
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
