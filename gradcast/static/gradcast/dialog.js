// Opens the forms of gradcast/dialogs.py over the page, and shows the page anew once one is saved.
const dialog = document.getElementById("dialog");
let opener = null;

function openDialog(address, control) {
  const row = control.closest("tr");
  const menu = control.closest("details.menu");
  opener = { id: (menu?.firstElementChild ?? control).id, rowIndex: row?.sectionRowIndex };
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

dialog.addEventListener("close", () => dialog.replaceChildren());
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
    sessionStorage.setItem("focus", opener.id);
    location.reload();
    return;
  }
  await htmx.ajax("GET", location.href, { target: "#main", select: "#main", selectOOB: "#sections", swap: "outerHTML" });
  // The student has moved down the list or left it, so the work goes on in the same row.
  const [kind] = opener.id.match(/^\D+-(?=\d)/) ?? [];
  const inSameRow = kind && document.querySelectorAll(`main [id^="${kind}"]`)[opener.rowIndex];
  (inSameRow || document.getElementById(opener.id) || document.getElementById("main")).focus({ preventScroll: true });
});

document.getElementById(sessionStorage.getItem("focus"))?.focus({ preventScroll: true });
sessionStorage.removeItem("focus");
