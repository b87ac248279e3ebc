// "I'm OK", and the reminder to tap it. The reminder goes by the last deadline heard, so it needs no signal.
const welfare = (() => {
  const REMIND_EVERY = 30000;
  const DOUBLE_TAP = 2000;
  const JUDGING_TAKES = 2000;
  const region = document.getElementById("welfare");
  const soundNotice = document.getElementById("sound");
  const buttons = new Map(); // by checkpoint. They are kept, so that none is replaced under a finger.
  let audio = null;
  let remindedAt = -Infinity;

  function buttonFor(id) {
    if (buttons.has(id)) return buttons.get(id);
    let tappedAt = -Infinity;
    const button = draw.button([draw.element("strong", "I'm OK"), " ", draw.element("small")], id, () => {
      if (performance.now() - tappedAt < DOUBLE_TAP) return;
      tappedAt = performance.now();
      const url = `/api/v1/checkpoints/${id}/ok`;
      queue.add({ kind: "ok", label: "I'm OK", checkpoint: id, url, rank: queue.SOON, guard: link.guard });
    });
    buttons.set(id, button);
    return button;
  }

  // A check-in that is stored, but too new to be in the news, has put the deadline back.
  function dueAt(point) {
    const isUnjudged = (item) => item.status === "sent" && item.sentAt + JUDGING_TAKES > link.news.judged_at;
    const latest = queue.all().filter((item) => item.checkpoint === point.id && isUnjudged(item)).at(-1);
    return Math.max(point.due_at, latest ? Date.parse(latest.reply.at) + point.threshold_seconds * 1000 : 0);
  }

  function standing(id) {
    const point = link.news?.welfare.find((each) => each.id === id);
    if (point?.state === "muted") return { words: "Muted" };
    if (!point?.due_at) return { words: point?.state === "off_duty" ? "Off duty" : "" };
    const due = dueAt(point);
    const left = due - phoneClock.now();
    const look = left < 0 ? "late" : left <= (point.threshold_seconds * 1000) / 5 ? "soon" : "";
    // The guard room knows nothing of a tap that is still on the phone, and will send someone to look.
    if (queue.waiting().some(({ checkpoint }) => checkpoint === id)) return { look, words: `Not sent yet. ${draw.due(due)}` };
    return { look, words: look ? `Tap now. ${draw.due(due)}` : draw.due(due), needsTap: Boolean(look) };
  }

  function remind() {
    if (performance.now() - remindedAt < REMIND_EVERY) return;
    remindedAt = performance.now();
    navigator.vibrate?.([400, 150, 400, 150, 400]);
    if (audio.state !== "running") return;
    [880, 1175, 880, 1175].forEach((frequency, index) => {
      const tone = new OscillatorNode(audio, { frequency, type: "triangle" });
      tone.connect(audio.destination);
      tone.start(audio.currentTime + index * 0.25);
      tone.stop(audio.currentTime + index * 0.25 + 0.18);
    });
  }

  function show() {
    const points = link.site?.welfare ?? [];
    const wanted = points.map(({ id }) => buttonFor(id));
    const isSame = wanted.length === region.children.length && wanted.every((each, index) => each === region.children[index]);
    if (!isSame) region.replaceChildren(...wanted);
    if (points.length) audio ??= new AudioContext();
    let isPrompting = false;
    for (const { id, name } of points) {
      const { look = "", words, needsTap } = standing(id);
      buttonFor(id).className = look;
      draw.text(buttonFor(id).lastElementChild, [points.length > 1 && name, words].filter(Boolean).join(": "));
      isPrompting ||= needsTap;
    }
    // A browser allows neither sound nor vibration until the page has been touched.
    soundNotice.hidden = !points.length || audio.state === "running";
    if (isPrompting && link.status !== "starting" && !link.whyNot) remind();
  }

  for (const gesture of ["click", "keyup"]) addEventListener(gesture, () => audio?.resume());
  return { show };
})();
