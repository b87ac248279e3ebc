// A new alert chimes once. A critical one chimes until it is acknowledged.
{
  const NEW = [660, 880];
  const CRITICAL = [988, 740, 988, 740];
  const STALE = [440, 330];
  const audio = new AudioContext();
  const notice = document.getElementById("sound");
  const cards = () => [...document.querySelectorAll(".cards .card")];
  const critical = () => cards().some((card) => card.dataset.severity === "critical");
  const heard = new Set(cards().map((card) => card.dataset.key));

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

  const showIfBlocked = () => (notice.hidden = audio.state === "running");
  audio.onstatechange = showIfBlocked;
  setTimeout(showIfBlocked, 500);
  addEventListener("click", () => audio.resume());
  addEventListener("keydown", () => audio.resume());
  addEventListener("went-stale", () => chime(STALE));
  addEventListener("redrawn", () => {
    const fresh = cards().filter((card) => !heard.has(card.dataset.key));
    for (const card of fresh) heard.add(card.dataset.key);
    if (fresh.length) chime(critical() ? CRITICAL : NEW);
  });
  setInterval(() => critical() && chime(CRITICAL), 5000);
}
