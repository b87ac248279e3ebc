// Says who has the phone, and offers the change. On the site's phone that is a name and a PIN, even with no signal.
const taking = (() => {
  const form = document.getElementById("taking");
  const { pin } = form.elements;
  const changeButton = document.getElementById("change");
  let isChanging = location.hash === "#change";
  let person = null; // whose PIN is being asked for
  let typedFirst = null; // with no signal it is typed twice, since nothing else would catch a slip
  let problem = null;
  let refusalShown = null;

  const isOpen = () => Boolean(holder.sitePhone()) && (isChanging || holder.mustBeTaken());

  function choose(chosen, why = null) {
    [person, problem, typedFirst, pin.value] = [chosen, why, null, ""];
    show();
    if (chosen) pin.focus();
  }

  async function take(...details) {
    await holder.take(...details);
    isChanging = false;
    choose(null);
    document.querySelector("main").scrollTo(0, 0);
    dispatchEvent(new Event("queue-changed"));
  }

  function change() {
    if (holder.sitePhone()) {
      isChanging = true;
      choose(null);
      document.querySelector("main").scrollTo(0, 0);
    } else if (link.status === "no-signal") {
      outbox.tell({ title: say("This is the phone of {name}", { name: holder.guard().name }), detail: say("Someone else can sign in once there is a signal.") });
    } else {
      location.assign("/login?next=/patrol");
    }
  }

  form.addEventListener("submit", (event) => {
    event.preventDefault();
    if (!person) return;
    const typed = pin.value;
    pin.value = "";
    if (typedFirst !== null && typedFirst !== typed) return choose(person, say("Those two were not the same. Start again."));
    if (typedFirst !== null || link.status !== "no-signal") return take(person, typed);
    [typedFirst, problem] = [typed, null];
    show();
    pin.focus();
  });
  changeButton.addEventListener("click", change);
  document.getElementById("no-name").addEventListener("click", () => take(null));
  document.getElementById("leave-taking").addEventListener("click", () => {
    if (!person) isChanging = false;
    choose(null);
  });

  function show() {
    const refused = holder.refusedTake();
    if (refused && refused.id !== refusalShown) {
      refusalShown = refused.id;
      return choose({ id: refused.guard.id, name: refused.guard.name }, say("{sentence}.", { sentence: refused.message }));
    }
    const phone = holder.sitePhone();
    draw.text(document.getElementById("guard"), holder.guard()?.name ?? say("Patrol"));
    changeButton.hidden = !holder.guard() || isOpen();
    form.hidden = !isOpen();
    document.body.classList.toggle("taking", isOpen());
    if (!isOpen()) return;
    const noPins = !phone.people.length && say("Nobody has a PIN yet. An admin sets them on the People page.");
    form.classList.toggle("asking-pin", Boolean(person));
    draw.text(document.getElementById("taking-title"), person?.name ?? say("Who is taking this phone?"));
    draw.text(pin.previousElementSibling, typedFirst === null ? say("Your PIN") : say("Your PIN again"));
    pin.title = say("From 4 to 8 digits");
    draw.show("taking-problem", problem && draw.note("bad", "warning", problem));
    draw.show("names", noPins, phone.people.map((each) => draw.button(draw.element("bdi", each.name), each.id, () => choose(each))));
    document.getElementById("leave-taking").hidden = !person && holder.mustBeTaken();
  }

  if (isChanging) history.replaceState(null, "", "/patrol");
  return { show, isOpen, change, person: () => person };
})();
