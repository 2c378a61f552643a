// Opens the forms of gradcast/dialogs.py over the page, and shows the page anew once one is saved.
const dialog = document.getElementById("dialog");
let opener = null;

const placeOf = (control) => ({ id: control.id, rowIndex: control.closest("tr")?.sectionRowIndex });

// The student may have moved down the list or left it, so the work goes on in the same row.
function controlAt({ id, rowIndex }) {
  const [kind] = id.match(/^\D+-(?=\d)/) ?? [];
  const alike = kind ? [...document.querySelectorAll(`main tr [id^="${kind}"]`)] : [];
  return (
    alike.find((each) => placeOf(each).rowIndex >= rowIndex) ??
    alike.at(-1) ??
    document.getElementById(id) ??
    document.querySelector("main tbody [data-dialog]") ??
    document.getElementById("main")
  );
}

function openDialog(address, control) {
  const menu = control.closest("details.menu");
  opener = placeOf(menu?.firstElementChild ?? control);
  menu?.firstElementChild.focus();
  htmx.ajax("GET", address, dialog);
}

on("click", "a[data-dialog]", (link, event) => {
  if (event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  openDialog(link.href, link);
});
on("submit", "form[data-selection]", (form, event) => {
  if (!event.submitter?.matches("[data-dialog]")) return;
  event.preventDefault();
  // `form.action` would be the buttons of that name.
  const query = new URLSearchParams(new FormData(form, event.submitter));
  openDialog(`${form.getAttribute("action")}?${query}`, event.submitter);
});
on("click", "dialog [data-close]", (_, event) => {
  event.preventDefault();
  dialog.close();
});

// A step that is due comes ticked as done, but a student who did not answer still needs it.
on("change", ".dialog-form [name=done]", (box) => (box.dataset.chosen = "yes"));
on("change", ".dialog-form [name=channel]", (channel) => {
  const done = channel.form.elements.done;
  if (done && !done.dataset.chosen) done.checked = done.defaultChecked && channel.value !== "no_answer";
});

// Kept outside the form, which is replaced when it comes back with an error.
let isChanged = false;
function askBeforeDiscarding(event) {
  if (!isChanged || !event.cancelable) return;
  event.preventDefault();
  if (window.confirm(dialog.querySelector("form").dataset.discard)) dialog.close();
}
dialog.addEventListener("input", () => (isChanged = true));
dialog.addEventListener("cancel", askBeforeDiscarding);
// Browsers do not let `cancel` be refused twice running, so Escape is caught before it.
dialog.addEventListener("keydown", (event) => {
  if (event.key === "Escape" && !event.isComposing) askBeforeDiscarding(event);
});
dialog.addEventListener("close", () => {
  isChanged = false;
  dialog.replaceChildren();
});
dialog.addEventListener("htmx:afterSwap", () => {
  if (!dialog.open) dialog.showModal();
  dialog.querySelector(".is-invalid")?.focus();
  if (!dialog.contains(document.activeElement)) dialog.querySelector("input:not([type=hidden]), .btn").focus();
});

// An error, or the sign-in page, must not take the place of what someone has typed.
function showFailure() {
  const notice = Object.assign(document.createElement("div"), { className: "notice error mt-3 mb-0", role: "alert" });
  notice.textContent = dialog.dataset.failed;
  dialog.querySelector("form")?.append(notice);
}
dialog.addEventListener("htmx:sendError", showFailure);
dialog.addEventListener("htmx:beforeSwap", ({ detail }) => {
  if (detail.xhr.status === 204 || detail.serverResponse.includes('id="dialog-title"')) return;
  detail.shouldSwap = false;
  if (dialog.open) showFailure();
  else location.assign(detail.pathInfo.finalRequestPath);
});

document.addEventListener("saved", async () => {
  dialog.close();
  if (!document.querySelector("main[data-refreshes]")) {
    sessionStorage.setItem("place", JSON.stringify(opener));
    location.reload();
    return;
  }
  await htmx.ajax("GET", location.href, { target: "#main", select: "#main", selectOOB: "#sections", swap: "outerHTML" });
  controlAt(opener).focus({ preventScroll: true });
});

on("click", "button[data-keeps-focus]", (button) => sessionStorage.setItem("place", JSON.stringify(placeOf(button))));
const placeBeforeLoading = sessionStorage.getItem("place");
sessionStorage.removeItem("place");
if (placeBeforeLoading) controlAt(JSON.parse(placeBeforeLoading)).focus();
