// On the wall, a new alert chimes once. On every page, a critical one chimes until it is acknowledged.
// A round that opens is no alert, so it has a softer, lower and slower sound of its own.
// So has a welfare check that is due soon.
{
  const NEW = [660, 880];
  const CRITICAL = [988, 740, 988, 740];
  const STALE = [440, 330];
  const ROUND = [392, 494, 587];
  const CHECK_DUE = [587, 587, 784];
  const URGENT = { type: "triangle", volume: 0.5, step: 0.22, ring: 0.5 };
  const SOFT = { type: "sine", volume: 0.16, step: 0.4, ring: 1.4 };
  const AFTER_AN_ALERT = 1500;
  const audio = new AudioContext();
  const notice = document.getElementById("sound");
  const onWall = document.body.classList.contains("wall");
  const waiting = () => [...document.querySelectorAll("[data-alert]")].map(({ dataset }) => dataset);
  const critical = () => waiting().some(({ severity }) => severity === "critical");
  // An alert that has become graver is new again.
  const news = () => waiting().map(({ alert, severity }) => `${alert} ${severity}`);
  const heard = new Set(news());

  const roundOpened = () => document.querySelector("[data-round-opened]")?.dataset.roundOpened;
  const roundsHeard = new Set([roundOpened()]);
  const checksDue = () => [...document.querySelectorAll("[data-check-due]")].map(({ dataset }) => dataset.checkDue);
  const checksHeard = new Set(checksDue());

  function chime(notes, { type, volume, step, ring } = URGENT) {
    if (audio.state !== "running") return;
    notes.forEach((frequency, index) => {
      const start = audio.currentTime + index * step;
      const tone = new OscillatorNode(audio, { frequency, type });
      const level = new GainNode(audio);
      level.gain.setValueAtTime(volume, start).exponentialRampToValueAtTime(0.001, start + ring);
      tone.connect(level).connect(audio.destination);
      tone.start(start);
      tone.stop(start + ring);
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
    const newlyDue = checksDue().filter((each) => !checksHeard.has(each));
    for (const each of newlyDue) checksHeard.add(each);
    if (newlyDue.length) setTimeout(() => chime(CHECK_DUE, SOFT), fresh.length ? AFTER_AN_ALERT : 0);
    if (roundOpened() && !roundsHeard.has(roundOpened())) {
      roundsHeard.add(roundOpened());
      // One round often falls due as the next opens. Played together, neither sound could be made out.
      setTimeout(() => chime(ROUND, SOFT), fresh.length ? AFTER_AN_ALERT : 0);
    }
  });
  setInterval(() => critical() && chime(CRITICAL), 5000);
}
