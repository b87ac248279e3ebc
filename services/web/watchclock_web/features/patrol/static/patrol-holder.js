// Who has this phone. All its tabs share one record of that, and each deed is kept with the guard of its moment.
//
// A guard is { id, name, made_by }, where `made_by` is his pass. Someone who has just taken the site's phone has
// only the phone's own pass, and a `hold`. His PIN waits in the queue, and the server's answer to it is his pass.
const holder = (() => {
  const record = () => kept.get("holder") ?? { guard: null, phone: null, turn: 0, version: "" };
  const change = (changes) => kept.set("holder", { ...record(), ...changes, version: kept.newId() });
  const takes = () => queue.all().filter(({ kind }) => kind === "take");

  // Someone may have signed in or out on another page, and then lost the signal.
  function noticeSignIn() {
    const name = document.body.dataset.cookie;
    const cookie = document.cookie.split("; ").find((each) => each.startsWith(`${name}=`));
    if (!cookie) return;
    document.cookie = `${name}=; max-age=0; ${name.startsWith("__Host-") ? "path=/; secure" : "path=/patrol"}`;
    change({ guard: JSON.parse(decodeURIComponent(cookie.slice(name.length + 1))) });
  }

  function version() {
    noticeSignIn();
    return record().version;
  }

  // Takes the server's word, unless the phone has changed hands since it was `asked`, or the server has yet to hear so.
  function hear({ guard, phone = null }, asked) {
    if (version() !== asked) return;
    const known = record();
    const isBehind = phone && phone.id === known.phone?.id && phone.turn < known.turn;
    const heard = isBehind ? { phone } : { guard, phone, turn: phone?.turn ?? 0 };
    if (!isBehind && guard?.id !== known.guard?.id) change(heard);
    else kept.set("holder", { ...known, ...heard });
    followQueue();
  }

  // With no `person`, the phone goes on under its own name.
  async function take(person, pin = "") {
    const { phone, turn } = record();
    const again = refusedTake()?.guard;
    const hold = again && again.id === person?.id ? again.hold : kept.newId();
    const guard = { ...phone.nobody, ...person, hold };
    const fields = { person: person?.id, pin, turn: turn + 1 };
    await queue.add({ kind: "take", url: "/api/v1/phone/take", rank: queue.SOON, fields, guard, phone: phone.id, turn: fields.turn });
  }

  // The record follows the queue, since only that is sure to outlast a browser that is killed a moment later.
  function followQueue() {
    const { phone, turn } = record();
    const last = takes().at(-1);
    if (!last || last.phone !== phone?.id || last.turn <= turn) return;
    const isNameless = last.guard.id === phone.nobody.id;
    change({ guard: isNameless ? null : last.guard, turn: last.turn, namelessTurn: isNameless ? last.turn : null });
  }

  // The last try at taking the phone, if it was refused and nobody has signed in by password since.
  function refusedTake() {
    const { guard } = record();
    const last = takes().at(-1);
    return last?.status === "refused" && (!guard || guard.hold === last.guard.hold) ? last : undefined;
  }

  // Null while it must wait: for the server to check his PIN, or for him to type it again.
  function passOf({ hold, made_by }) {
    const own = hold && takes().findLast(({ guard }) => guard.hold === hold);
    if (!own) return made_by;
    if (own.status === "sent") return own.reply.made_by;
    return own.status === "waiting" || own === refusedTake() ? null : made_by;
  }

  noticeSignIn();
  addEventListener("queue-changed", followQueue);
  setInterval(noticeSignIn, 1000);
  document.addEventListener("visibilitychange", noticeSignIn);
  return {
    guard: () => record().guard ?? record().phone?.nobody ?? null,
    sitePhone: () => record().phone,
    isNobody: () => !record().guard,
    mustBeTaken: () => Boolean(record().phone) && (Boolean(refusedTake()) || (!record().guard && record().namelessTurn !== record().turn)),
    isUnchecked: () => takes().some(({ status }) => status === "waiting"),
    refusedTake,
    passOf,
    version,
    hear,
    take,
  };
})();
