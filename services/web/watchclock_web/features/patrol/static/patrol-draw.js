// What every part of the patrol page draws with. Names only ever go in as text.
const draw = {
  // "p.note.bad" is a paragraph with two classes. Children that are false or null are left out.
  element(name, ...children) {
    const [tag, ...classes] = name.split(".");
    const element = document.createElement(tag);
    element.classList.add(...classes);
    element.append(...children.flat().filter(Boolean));
    return element;
  },

  icon(name) {
    const icon = document.querySelector("#elsewhere .icon").cloneNode(true);
    icon.firstElementChild.setAttribute("href", `#i-${name}`);
    return icon;
  },

  button(label, key, onClick) {
    const button = draw.element("button", label);
    button.type = "button";
    button.dataset.key = key; // so that `show` never keeps a button that looks the same but acts on something else
    button.addEventListener("click", onClick);
    return button;
  },

  link: (name, href, ...children) => Object.assign(draw.element(name, ...children), { href }),

  note: (tone, icon, title, detail, button) =>
    draw.element(`div.note.${tone}`, draw.icon(icon), draw.element("p", draw.element("strong", title), detail), button),

  // What has not changed is left alone, so that it keeps the focus and a screen reader does not repeat it.
  show(id, ...children) {
    const region = document.getElementById(id);
    const wanted = draw.element("div", ...children);
    if (wanted.innerHTML !== region.innerHTML) region.replaceChildren(...wanted.childNodes);
  },

  text(element, wanted) {
    if (element.textContent !== wanted) element.textContent = wanted;
  },

  // In the site's zone, with the day if it is not near.
  time(at) {
    const weekday = Math.abs(at - phoneClock.now()) > 12 * 3600000 ? "short" : undefined;
    return new Date(at).toLocaleString(words.locale(), { timeZone: link.site?.zone, weekday, hour: "2-digit", minute: "2-digit", hourCycle: "h23" });
  },

  duration(milliseconds) {
    const minutes = Math.floor(milliseconds / 60000);
    if (minutes < 1) return say("under {duration}", { duration: words.length(1, "minute") });
    if (minutes < 120) return words.length(minutes, "minute");
    return `${words.length(Math.floor(minutes / 60), "hour")} ${words.length(minutes % 60, "minute")}`;
  },

  due(at) {
    const left = at - phoneClock.now();
    const time = draw.time(at);
    return left < 0 ? say("Was due at {time}", { time }) : say("Due by {time}, in {duration}", { time, duration: draw.duration(left) });
  },

  // What a deed in the queue is called.
  labelOf: ({ kind }) => ({ scan: sayAs("noun", "Scan"), ok: say("I'm OK"), entry: say("Entry"), panic: say("Panic"), stay: say("Staying on") })[kind],

  // Nothing, if it is of the guard who has the phone now.
  whose: ({ guard }) => (guard.id === holder.guard()?.id ? "" : ` (${guard.name})`),
};
