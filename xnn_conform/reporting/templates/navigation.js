// The address names what is shown: its query holds the filters, and its fragment the open finding or dialog.
// A history entry also keeps the focus, the scroll position and what was unfolded, for Back to restore.

const controls = all("search [name]");
const focusables = all("a, button, summary, input, select");
const foldables = all("details");
const trouble = byId("link-trouble");
const openDialog = () => document.querySelector("dialog[open]");

// Unlike decodeURIComponent, this takes a stray % as it is.
const nameIn = (hash) => new URLSearchParams(`name=${hash.slice(1).replace(/[+&]/g, encodeURIComponent)}`).get("name");

// A finding answers to the id of each of its forms, since another report may show it by any of them.
function targetOf(hash) {
  const hasName = ({ dataset }) => dataset.ids.split(" ").some((id) => `finding-${id}` === nameIn(hash));
  return byId(nameIn(hash)) ?? findings.find(hasName) ?? null;
}

// Says which parts of the address mean nothing here, as when a link was made for another report.
function tellOfUnknown(query) {
  const unknown = [...query].flatMap(([name, value]) => {
    const control = controls.find((one) => one.name === name);
    if (!control) return [`the filter “${name}”`];
    return control.value === value ? [] : [`the choice “${value}” for “${name}”`];
  });
  const name = nameIn(location.hash);
  if (name && !targetOf(location.hash)) unknown.push(`“${name}”`);
  trouble.hidden = !unknown.length;
  trouble.firstChild.textContent = `This report lacks ${unknown.join(" and ")}, so that part of the link is ignored.`;
}

function address(hash) {
  const query = new URLSearchParams(controls.filter((one) => one.value).map((one) => [one.name, one.value]));
  return `${location.pathname}${query.size ? "?" : ""}${query}${hash}`;
}

function remember(hash, focused = document.activeElement) {
  const unfolded = foldables.map((one) => one.open);
  history.replaceState({ focus: focusables.indexOf(focused), scroll: scrollY, unfolded }, "", address(hash));
}

function follow(link, hash) {
  remember(location.hash, link);
  history.pushState(null, "", address(hash));
  showAddress();
}

function showAddress() {
  const query = new URLSearchParams(location.search);
  for (const control of controls) {
    control.value = query.get(control.name) ?? "";
    if (control.selectedIndex < 0) control.value = "";
  }
  tellOfUnknown(query);
  const target = targetOf(location.hash);
  const visit = history.state;
  if (target?.matches(".finding") && !isWanted(target)) clearFindingFilters();
  filterFindings();
  filterMatrix();
  if (openDialog() !== target) openDialog()?.close();
  if (visit) foldables.forEach((one, index) => (one.open = visit.unfolded[index]));

  if (target?.matches("dialog")) {
    // The dialog gives the focus back to what had it, which must be its cell if it was not a link.
    if (!document.activeElement.matches("a[href]") || visit) cellOf(target).focus({ preventScroll: Boolean(visit) });
    if (!target.open) target.showModal();
  } else if (target?.matches(".finding") && !visit) {
    target.open = true;
    target.querySelector("summary").focus({ preventScroll: true });
    target.scrollIntoView();
  } else if (!visit) {
    target?.scrollIntoView();
  }
  if (visit) {
    scrollTo(0, visit.scroll);
    focusables[visit.focus]?.focus({ preventScroll: true });
  }
  remember(location.hash);
}

const cellOf = (dialog) => all("button", matrix).find((button) => button.popoverTargetElement === dialog);

function closeDialog() {
  openDialog().close();
  remember("");
}

function isOutside({ clientX: x, clientY: y }, element) {
  const box = element.getBoundingClientRect();
  return x < box.left || x > box.right || y < box.top || y > box.bottom;
}

// Without the script, a dialog is a popover and a link is a link. With it, both go through the history.
document.addEventListener("click", (event) => {
  if (event.ctrlKey || event.metaKey || event.shiftKey) return;
  const clicked = event.target.closest("main a[href^='#'], [popovertarget], .finding > summary, dialog");
  if (!clicked || (clicked.matches("dialog") && (event.target !== clicked || !isOutside(event, clicked)))) return;
  event.preventDefault();
  if (clicked.matches("a")) {
    follow(clicked, clicked.hash);
  } else if (clicked.matches("summary")) {
    const finding = clicked.parentElement;
    finding.open = !finding.open;
    remember(finding.open ? `#${finding.id}` : targetOf(location.hash) === finding ? "" : location.hash, clicked);
  } else if (openDialog()) {
    closeDialog();
  } else {
    follow(clicked, `#${clicked.popoverTargetElement.id}`);
  }
});
all("nav a").forEach((link) => link.addEventListener("click", () => remember(location.hash, link)));

// Tab goes round within an open dialog, and not on to the browser's own controls.
document.addEventListener("keydown", (event) => {
  if (event.key !== "Tab" || !openDialog()) return;
  const stops = all("a, button", openDialog());
  event.preventDefault();
  const place = stops.indexOf(document.activeElement);
  stops.at(event.shiftKey ? Math.max(place, 0) - 1 : (place + 1) % stops.length).focus();
});
all("dialog").forEach((dialog) => dialog.addEventListener("cancel", closeDialog));

trouble.querySelector("button").addEventListener("click", () => (trouble.hidden = true));

function filterChanged() {
  trouble.hidden = true;
  filterFindings();
  filterMatrix();
  remember(targetOf(location.hash)?.hidden ? "" : location.hash);
}
for (const type of ["input", "change"]) controls.forEach((control) => control.addEventListener(type, filterChanged));
byId("finding-clear")?.addEventListener("click", () => {
  clearFindingFilters();
  filterChanged();
});

addEventListener("popstate", showAddress);
addEventListener("scrollend", () => remember(location.hash));
history.scrollRestoration = "manual";
showAddress();
