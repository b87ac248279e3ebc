// The sheet's Print button. It is absent while there is nothing to print.
document.getElementById("print")?.addEventListener("click", () => print());
