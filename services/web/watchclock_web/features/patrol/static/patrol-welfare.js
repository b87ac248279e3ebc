// "I'm OK", and the reminder to tap it. The reminder goes by the last deadline heard, so it needs no signal.
// A guard is reminded only of his own check, or of those that are free while he has none.
const welfare = (() => {
  const REMIND_EVERY = 30000;
  const DOUBLE_TAP = 2000;
  const JUDGING_TAKES = 2000;
  const region = document.getElementById("welfare");
  const soundNotice = document.getElementById("sound");
  const dialog = document.getElementById("confirm-take-over");
  const buttons = new Map(); // by checkpoint. They are kept, so that none is replaced under a finger.
  let audio = null;
  let remindedAt = -Infinity;
  let takingOver = null;

  const newsOf = (id) => link.news?.welfare.find((each) => each.id === id);
  const isUnjudged = (item) => item.status === "sent" && item.sentAt + JUDGING_TAKES > link.news?.judged_at;

  // Whose a check is. A tap that the news does not have yet has made it that guard's.
  function holderOf(id) {
    const tap = queue.all().findLast((item) => item.checkpoint === id && (item.status === "waiting" || isUnjudged(item)));
    const point = newsOf(id);
    return tap?.guard ?? (point?.held_by_id ? { id: point.held_by_id, name: point.held_by } : null);
  }

  const isHis = (id) => holderOf(id)?.id === holder.guard()?.id;
  const isForHim = (id) => isHis(id) || (!holderOf(id) && !link.site.welfare.some((each) => isHis(each.id)));

  function sayOk(id) {
    queue.add({ kind: "ok", checkpoint: id, url: `/api/v1/checkpoints/${id}/ok`, rank: queue.SOON, guard: holder.guard() });
  }

  function askToTakeOver(id) {
    const other = holderOf(id);
    takingOver = id;
    draw.text(dialog.querySelector("h2"), say("Take over {check}?", { check: link.site.welfare.find((each) => each.id === id).name }));
    draw.text(dialog.querySelector("p"), other ? say("Do this only if {name} is safe, and has left it to you.", { name: other.name }) : say("You will then have two checks."));
    dialog.showModal();
  }

  function buttonFor(id) {
    if (buttons.has(id)) return buttons.get(id);
    let tappedAt = -Infinity;
    const button = draw.button([draw.element("strong"), " ", draw.element("small")], id, () => {
      if (performance.now() - tappedAt < DOUBLE_TAP) return;
      tappedAt = performance.now();
      sayOk(id);
    });
    buttons.set(id, button);
    return button;
  }

  // A check-in that is stored, but too new to be in the news, has put the deadline back.
  function dueAt(point) {
    const latest = queue.all().findLast((item) => item.checkpoint === point.id && isUnjudged(item));
    return Math.max(point.due_at ?? 0, latest ? Date.parse(latest.reply.at) + point.threshold_seconds * 1000 : 0);
  }

  function standing(id) {
    const point = newsOf(id);
    if (point?.state === "muted") return { remark: say("Muted") };
    if (!point?.due_at) return point?.alert ? { look: "late", remark: say("Tap now"), needsTap: true } : { remark: point?.state === "off_duty" ? say("Off duty") : "" };
    const due = dueAt(point);
    const left = due - phoneClock.now();
    const look = left < 0 ? "late" : left <= (point.threshold_seconds * 1000) / 5 ? "soon" : "";
    // The guard room knows nothing of a tap that is still on the phone, and will send someone to look.
    if (queue.waiting().some(({ checkpoint }) => checkpoint === id)) return { look, remark: say("Not sent yet. {due}", { due: draw.due(due) }) };
    return { look, remark: look ? say("Tap now. {due}", { due: draw.due(due) }) : draw.due(due), needsTap: Boolean(look) };
  }

  function alertNote({ id, name }) {
    const point = newsOf(id);
    const isOverdue = point?.due_at && point.state !== "muted" && dueAt(point) < phoneClock.now();
    if (!point?.alert && !(isOverdue && !link.isLive && isForHim(id))) return null;
    if (!isForHim(id)) return draw.note("bad", "critical", say("No word from {name}", { name: draw.element("bdi", holderOf(id)?.name ?? name) }), say("An alert has gone out."));
    if (point.due_at && !isOverdue) return null; // he has just answered
    const title = point.alert ? say("An alert has gone out") : say("An alert may have gone out");
    return draw.note("bad", "critical", title, link.status === "connected" ? say("Tap I'm OK.") : say("Find a signal, or use your radio."));
  }

  function otherCheck({ id, name }) {
    const remark = draw.element("bdi", holderOf(id) ? say("{check}: with {name}", { check: name, name: holderOf(id).name }) : say("{check}: nobody has it", { check: name }));
    return draw.element("li", remark, draw.button(say("Take over"), id, () => askToTakeOver(id)));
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

  function startAudio() {
    if (navigator.audioSession) navigator.audioSession.type = "playback"; // or an iPhone's mute switch silences it
    return new AudioContext();
  }

  function show() {
    const points = (holder.guard() && link.site?.welfare) || [];
    const [his, others] = [true, false].map((is) => points.filter(({ id }) => isForHim(id) === is));
    const wanted = his.map(({ id }) => buttonFor(id));
    const isSame = wanted.length === region.children.length && wanted.every((each, index) => each === region.children[index]);
    if (!isSame) region.replaceChildren(...wanted);
    if (points.length) audio ??= startAudio();
    let isPrompting = false;
    for (const { id, name } of his) {
      const { look = "", remark, needsTap } = standing(id);
      buttonFor(id).className = look;
      draw.text(buttonFor(id).firstElementChild, say("I'm OK"));
      draw.text(buttonFor(id).lastElementChild, [points.length > 1 && name, remark].filter(Boolean).join(": "));
      isPrompting ||= needsTap;
    }
    draw.show("welfare-status", points.map(alertNote));
    draw.show("other-checks", others.length > 0 && draw.element("div.list", draw.element("h2", say("Welfare checks")), draw.element("ol", others.map(otherCheck))));
    // A browser allows neither sound nor vibration until the page has been touched.
    soundNotice.hidden = !his.length || audio.state === "running";
    if (isPrompting && link.status !== "starting") remind();
  }

  dialog.addEventListener("submit", ({ submitter }) => submitter.value === "take" && sayOk(takingOver));
  for (const gesture of ["click", "keyup"]) addEventListener(gesture, () => audio?.resume());
  return { show };
})();
