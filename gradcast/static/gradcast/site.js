// Every handler is on the document, so that parts of a page can be replaced.
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  });

// A filter applies as soon as it is picked. With the arrow keys, every option on the way is
// picked, so there it waits for Enter.
let isStepping = false;
on("pointerdown", "form[data-filters] select", () => (isStepping = false));
on("keydown", "form[data-filters] select", (select, event) => {
  isStepping = true;
  if (event.key === "Enter" && select.dataset.stepped) {
    event.preventDefault();
    select.form.requestSubmit();
  }
});
on("change", "form[data-filters] select", (select) => {
  if (isStepping) select.dataset.stepped = "yes";
  else select.form.requestSubmit();
});

on("submit", "form", (form, event) => {
  const question = event.submitter?.dataset.confirm ?? form.dataset.confirm;
  if (question && !window.confirm(question)) event.preventDefault();
});
on("click", "[data-print]", () => window.print());

on("change", "form[data-selection] input[type=checkbox]", (box) => {
  const rows = [...box.form.querySelectorAll("[name=chosen]")];
  const wholes = [...box.form.querySelectorAll("[data-tick-all]")];
  if (wholes.includes(box)) for (const row of rows) row.checked = box.checked;
  for (const whole of wholes) whole.checked = whole === box && box.checked;
  showTickedCount();
});
// Unticking one of "All" leaves only this page's rows ticked, which must not go unseen.
function showTickedCount() {
  for (const count of document.querySelectorAll("[data-ticked-count]")) {
    const form = count.closest("form");
    const everyone = form.querySelector("[name=everyone]:checked");
    count.textContent = everyone?.dataset.count ?? form.querySelectorAll("[name=chosen]:checked").length;
  }
}
// Going back to a page restores its ticks.
window.addEventListener("pageshow", showTickedCount);

document.addEventListener("click", (event) => {
  for (const menu of document.querySelectorAll("details.menu[open]")) {
    if (!menu.firstElementChild.contains(event.target)) menu.open = false;
  }
});
on("keydown", "details.menu[open]", (menu, event) => {
  if (event.key === "Escape") {
    menu.open = false;
    menu.firstElementChild.focus();
  }
});
