"use strict";
document.documentElement.classList.add("has-script");
const all = (selector, within = document) => [...within.querySelectorAll(selector)];

// Copying and saving the text of a code block.
document.addEventListener("click", async ({ target: button }) => {
  if (!button.matches("[data-copy], [data-save]")) return;
  const block = button.closest(".code").querySelector("pre");
  if (button.dataset.save) {
    const href = URL.createObjectURL(new Blob([block.textContent]));
    Object.assign(document.createElement("a"), { href, download: button.dataset.save }).click();
    return;
  }
  try {
    await navigator.clipboard.writeText(block.textContent);
    button.textContent = "Copied";
  } catch {
    // A page served over plain HTTP has no clipboard.
    getSelection().selectAllChildren(block);
    button.textContent = "Selected";
  }
  setTimeout(() => (button.textContent = "Copy"), 1500);
});

// A link to a finding unfolds it.
function reveal(hash) {
  const finding = document.getElementById(hash.slice(1));
  if (!finding?.matches(".finding")) return;
  all(":popover-open").forEach((popover) => popover.hidePopover());
  finding.open = true;
  finding.querySelector("summary").focus();
}
document.addEventListener("click", ({ target }) => reveal(target.hash ?? ""));
addEventListener("hashchange", () => reveal(location.hash));
reveal(location.hash);

// The matrix is one stop for the tab key, and the arrow keys move within it.
const matrix = document.querySelector(".matrix");
const shownRows = () => all("tbody tr:not([hidden])", matrix);

function makeTabStop(cell) {
  all("button", matrix).forEach((button) => (button.tabIndex = button === cell ? 0 : -1));
}

function moveFocus(event) {
  const move = { ArrowUp: [-1, 0], ArrowDown: [1, 0], ArrowLeft: [0, -1], ArrowRight: [0, 1] }[event.key];
  if (!move || event.altKey || !event.target.matches("button")) return;
  event.preventDefault();
  const rows = shownRows();
  let row = rows.indexOf(event.target.closest("tr"));
  let column = event.target.closest("td").cellIndex;
  let place;
  do {
    place = rows[(row += move[0])]?.cells[(column += move[1])];
  } while (place && !place.querySelector("button"));
  place?.querySelector("button").focus();
}

function filter() {
  const text = document.getElementById("filter-text").value.trim().toLowerCase();
  const verdict = document.getElementById("filter-verdict").value;
  for (const table of all("table", matrix)) {
    const rows = all("tbody tr", table);
    for (const row of rows) {
      const named = `${table.dataset.family} ${row.dataset.op}`.includes(text);
      row.hidden = !named || (verdict !== "" && !row.querySelector(`.${verdict}`));
    }
    table.hidden = rows.every((row) => row.hidden);
  }
  const shown = shownRows();
  document.getElementById("filter-count").value = `${shown.length} of ${all("tbody tr", matrix).length} operators`;
  makeTabStop(shown[0]?.querySelector("button"));
}

if (matrix) {
  matrix.addEventListener("keydown", moveFocus);
  matrix.addEventListener("focusin", ({ target }) => target.matches("button") && makeTabStop(target));
  document.querySelector("search").addEventListener("input", filter);
  document.querySelector("search").addEventListener("change", filter);
  filter();
}
