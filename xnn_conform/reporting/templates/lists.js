// Filtering and sorting: the findings, the matrix and the speed tables.

const findings = all(".finding");
const facetsOf = new Map(findings.map((finding) => [finding, JSON.parse(finding.dataset.facets)]));
const facetMenus = all("select[data-facet]");

// Whether a finding passes the search and every menu but `except`.
function isWanted(finding, except) {
  const words = byId("finding-search").value.toLowerCase().split(/\s+/);
  const allows = (menu) => menu === except || !menu.value || facetsOf.get(finding)[menu.name].includes(menu.value);
  return words.every((word) => finding.dataset.search.includes(word)) && facetMenus.every(allows);
}

function filterFindings() {
  if (!findings.length) return;
  findings.forEach((finding) => (finding.hidden = !isWanted(finding)));
  // Each choice says how many findings it would leave.
  for (const menu of facetMenus) {
    const values = findings.filter((one) => isWanted(one, menu)).flatMap((one) => facetsOf.get(one)[menu.name]);
    for (const option of [...menu.options].slice(1)) {
      option.text = `${option.value} (${values.filter((value) => value === option.value).length})`;
    }
  }
  const shown = findings.filter((finding) => !finding.hidden).length;
  byId("finding-count").value = `${shown} of ${findings.length} shown`;
  sortFindings(byId("finding-sort").value);
}

function sortFindings(order) {
  const byNumber = { cases: ({ dataset }) => -dataset.hits, gravity: ({ dataset }) => +dataset.gravity };
  const key = byNumber[order] ?? ((finding) => String(facetsOf.get(finding)[order] ?? ""));
  arrange(byId("finding-list"), findings.toSorted((a, b) => compare(key(a), key(b))));
}

function clearFindingFilters() {
  [byId("finding-search"), ...facetMenus].forEach((control) => (control.value = ""));
}

const compare = (a, b) => (a > b) - (a < b);

// Moving an element loses its focus, so this moves none that are in order.
function arrange(parent, children) {
  if (children.some((child, place) => parent.children[place] !== child)) parent.append(...children);
}

const matrix = document.querySelector("#operators .matrix");
const shownRows = () => all("tbody tr:not([hidden])", matrix);

function filterMatrix() {
  if (!matrix) return;
  const text = byId("filter-text").value.trim().toLowerCase();
  const verdict = byId("filter-verdict").value;
  for (const table of all("table", matrix)) {
    const rows = all("tbody tr", table);
    for (const row of rows) {
      const named = `${table.dataset.family} ${row.dataset.op}`.includes(text);
      row.hidden = !named || (verdict !== "" && !row.querySelector(`.${verdict}`));
    }
    table.hidden = rows.every((row) => row.hidden);
  }
  const shown = shownRows();
  byId("filter-count").value = `${shown.length} of ${all("tbody tr", matrix).length} operators`;
  if (!matrix.contains(document.activeElement)) makeTabStop(shown[0]?.querySelector("button"));
}

// The matrix is one stop for the tab key, and the arrow keys move within it.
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

matrix?.addEventListener("keydown", moveFocus);
matrix?.addEventListener("focusin", ({ target }) => target.matches("button") && makeTabStop(target));

// A heading of a speed table sorts by its column, and then in reverse. Rows without that figure come last.
function sortByColumn(heading) {
  const body = heading.closest("table").tBodies[0];
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  all("th", heading.parentElement).forEach((other) => other.removeAttribute("aria-sort"));
  heading.ariaSort = direction === 1 ? "ascending" : "descending";
  const key = ({ cells }) => (heading.cellIndex ? parseFloat(cells[heading.cellIndex].dataset.value) : cells[0].textContent);
  const lacks = (row) => Number.isNaN(key(row));
  arrange(body, [...body.rows].sort((a, b) => lacks(a) - lacks(b) || direction * compare(key(a), key(b))));
}

all(".speed thead button").forEach((button) => button.addEventListener("click", () => sortByColumn(button.parentElement)));
