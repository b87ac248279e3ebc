// Brings the fields of form_fields.html to life: rows that come and go, and parts that depend on a choice.
{
  const DAY = 24 * 60;
  let rowsAdded = 0;

  // A part with data-when shows while the input of that name has one of the values in data-is, or any for "*".
  const showWhatSuits = () => {
    for (const part of document.querySelectorAll("[data-when]")) {
      const { value } = part.closest("form").elements[part.dataset.when];
      part.hidden = part.dataset.is === "*" ? !value : !part.dataset.is.split(" ").includes(value);
    }
  };

  // An end that is not after its start is on the next day, which two times alone do not make plain.
  const sayLengths = () => {
    for (const row of document.querySelectorAll(".window")) {
      const [start, end] = [...row.querySelectorAll("[type=time]")].map((input) => input.valueAsNumber / 60000);
      const minutes = (end - start + DAY) % DAY || DAY;
      const length = [[Math.floor(minutes / 60), "h"], [minutes % 60, "min"]].filter(([count]) => count).flat().join(" ");
      const words = start + minutes > DAY ? `${length}, ending the next day` : length;
      row.querySelector("[data-length]").textContent = Number.isNaN(end - start) ? "" : words;
    }
  };

  const addRow = (rows) => {
    const template = rows.querySelector("template");
    const row = template.content.firstElementChild.cloneNode(true);
    const key = `${Date.now().toString(36)}${rowsAdded++}`; // a refused form comes back with the rows added before
    for (const input of row.querySelectorAll("[name]")) {
      input.name = input.name.replace(".NEW.", `.${key}.`);
      if (input.value === "NEW") input.value = key;
    }
    template.before(row);
    row.querySelector("input:not([type=hidden])").focus();
  };

  addEventListener("click", ({ target, detail }) => {
    const button = target.closest("[data-add-row], [data-remove-row]");
    if (!button || detail > 1) return; // the second half of a double tap lands on whatever has moved there
    const rows = button.closest("[data-rows]");
    if ("addRow" in button.dataset) {
      addRow(rows);
    } else {
      button.closest("[data-row]").remove();
      rows.querySelector("[data-add-row]").focus();
    }
    rows.dispatchEvent(new Event("input", { bubbles: true }));
  });

  const update = () => {
    showWhatSuits();
    sayLengths();
  };
  addEventListener("input", update);
  addEventListener("pageshow", update); // the Back button restores choices after this script has run
  update();
}
