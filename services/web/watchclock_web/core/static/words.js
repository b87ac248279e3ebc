// Puts the English that is written in our scripts into the page's language, as text/language.py does on the server.
const words = (() => {
  const ENGLISH_UNITS = { second: "s", minute: "min", hour: "h", day: "days" };
  const RIGHT_TO_LEFT = /[\u0590-\u08ff]/;
  const root = document.documentElement;
  const all = typeof TRANSLATIONS === "undefined" ? {} : TRANSLATIONS; // from languages.js, unless that did not load
  const formats = new Map(); // making one is slow, and a wall says hundreds of durations each second

  const code = () => root.lang;
  const locale = () => (code() in all ? `${code().replace("_", "-")}-u-nu-latn` : "en-GB");
  const formsOf = (key) => all[code()]?.forms[key];

  function number(value, unit) {
    const key = `${code()} ${unit}`;
    if (!formats.has(key)) formats.set(key, new Intl.NumberFormat(locale(), unit && { style: "unit", unit }));
    return formats.get(key).format(value);
  }

  // In a sentence that runs from right to left, a Latin name would pull the words beside it out of order.
  function inGap(value) {
    if (typeof value === "number") return number(value);
    const isFenced = typeof value === "string" && root.dir === "rtl" && !RIGHT_TO_LEFT.test(value);
    return isFenced ? value.replace(/\S(.*\S)?/s, "\u2068$&\u2069") : value;
  }

  // Text, or a list of text and elements if any value is an element.
  function filled(pattern, values = {}) {
    const parts = pattern.split(/\{(\w+)\}/).map((part, index) => (index % 2 ? inGap(values[part]) : part));
    return parts.some((part) => part instanceof Node) ? parts : parts.join("");
  }

  function plural(one, several, count) {
    const form = all[code()]?.formFor[count < 200 ? count : 100 + (count % 100)];
    return formsOf(one)?.[form] ?? (count === 1 ? one : several);
  }

  // For a page that browsers keep, which is sent in English.
  function speak(wanted) {
    if (wanted === code()) return;
    root.lang = wanted;
    root.dir = all[wanted]?.rtl ? "rtl" : "ltr";
    for (const each of document.querySelectorAll("[data-say]")) each.textContent = say(each.dataset.say);
    for (const each of document.querySelectorAll("[data-say-label]")) each.ariaLabel = say(each.dataset.sayLabel);
  }

  // The code of the first of those that we speak. `es-MX` is `es`.
  function firstKnown(tags) {
    const known = (tag) => ["en", ...Object.keys(all)].find((each) => each.toLowerCase().replace("_", "-") === tag);
    const wanted = tags.filter(Boolean).map((tag) => tag.toLowerCase().replace("_", "-"));
    return wanted.flatMap((tag) => [known(tag), known(tag.split("-")[0])]).find(Boolean) ?? "en";
  }

  return {
    code,
    locale,
    speak,
    firstKnown,
    say: (english, values) => filled(formsOf(english)?.[0] ?? english, values),
    sayAs: (context, english, values) => filled(formsOf(`${context}\x04${english}`)?.[0] ?? english, values),
    sayCounted: (one, several, count, values) => filled(plural(one, several, count), { count, ...values }),
    length: (count, unit) => (code() in all ? number(count, unit) : `${count} ${ENGLISH_UNITS[unit]}`),
    header: () => ({ "X-Page-Language": code() }),
  };
})();
const { say, sayAs, sayCounted } = words;
