// Shows the preview again as soon as a choice changes, so that the rows below always agree with it.
document.getElementById("preview")?.addEventListener("change", ({ currentTarget: form }) => {
  form.requestSubmit(form.elements.again);
});
