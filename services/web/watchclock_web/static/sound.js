// On the wall, a new alert chimes once. On every page, a critical one chimes until it is acknowledged.
{
  const NEW = [660, 880];
  const CRITICAL = [988, 740, 988, 740];
  const STALE = [440, 330];
  const audio = new AudioContext();
  const notice = document.getElementById("sound");
  const onWall = document.body.classList.contains("wall");
  const waiting = () => [...document.querySelectorAll("[data-alert]")].map(({ dataset }) => dataset);
  const critical = () => waiting().some(({ severity }) => severity === "critical");
  // An alert that has become graver is new again.
  const news = () => waiting().map(({ alert, severity }) => `${alert} ${severity}`);
  const heard = new Set(news());

  function chime(notes) {
    if (audio.state !== "running") return;
    notes.forEach((frequency, index) => {
      const start = audio.currentTime + index * 0.22;
      const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
      const level = new GainNode(audio);
      level.gain.setValueAtTime(0.5, start).exponentialRampToValueAtTime(0.001, start + 0.5);
      tone.connect(level).connect(audio.destination);
      tone.start(start);
      tone.stop(start + 0.5);
    });
  }

  // Other pages are opened all the time, so they ask for a tap only when there is something to hear.
  const showIfBlocked = () => (notice.hidden = audio.state === "running" || !(onWall || critical()));
  audio.onstatechange = showIfBlocked;
  setTimeout(showIfBlocked, 500);
  addEventListener("click", () => audio.resume());
  addEventListener("keydown", () => audio.resume());
  addEventListener("went-stale", () => onWall && chime(STALE));
  addEventListener("redrawn", () => {
    const fresh = news().filter((each) => !heard.has(each));
    for (const each of fresh) heard.add(each);
    if (!onWall) showIfBlocked();
    if (fresh.length) chime(critical() ? CRITICAL : NEW);
  });
  setInterval(() => critical() && chime(CRITICAL), 5000);
}
