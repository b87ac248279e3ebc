// Shows the preview again as soon as a choice changes, so that the rows below always agree with it.
addEventListener("change", ({ target: { form } }) => {
  if (form?.id === "preview") form.requestSubmit(form.elements.again);
});
