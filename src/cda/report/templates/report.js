"use strict";
// Without this script, as in a mail preview, every candidate is simply shown open.
const table = document.getElementById("candidates");
const filter = document.getElementById("filter");
const supported = document.getElementById("supported");
const candidates = [...table.tBodies];
const headings = [...table.tHead.rows[0].cells];
const texts = new Map(candidates.map((each) => [each, each.textContent.toLowerCase()]));

function setOpen(candidate, open) {
  candidate.rows[1].hidden = !open;
  candidate.querySelector("button").setAttribute("aria-expanded", open);
}

function applyFilter() {
  const words = filter.value.toLowerCase().split(/\s+/);
  for (const each of candidates) {
    const matches = words.every((word) => texts.get(each).includes(word));
    each.hidden = !matches || (supported.checked && each.dataset.support !== "some");
  }
  const shown = candidates.filter((each) => !each.hidden).length;
  document.getElementById("count").textContent = `${shown} of ${candidates.length}`;
  document.getElementById("nothing").hidden = shown > 0;
}

function sortBy(column) {
  const heading = headings[column];
  const numeric = heading.matches(".number, .support");
  const before = heading.getAttribute("aria-sort");
  const descending = before ? before === "ascending" : heading.matches(".support");
  const key = (candidate) => candidate.rows[0].cells[column].dataset.sort;
  const compare = (a, b) => (numeric ? a - b : a.localeCompare(b, "en", { numeric: true }));
  const filled = candidates.filter((each) => key(each) !== "");
  filled.sort((a, b) => compare(key(a), key(b)) * (descending ? -1 : 1));
  table.append(...filled, ...candidates.filter((each) => key(each) === ""));
  headings.forEach((each) => each.removeAttribute("aria-sort"));
  heading.setAttribute("aria-sort", descending ? "descending" : "ascending");
}

// A cell that spans hidden columns would bring them back, as empty space.
function fitDetails() {
  const visible = headings.filter((each) => each.offsetParent).length;
  table.querySelectorAll(".details > td").forEach((cell) => (cell.colSpan = visible));
}

for (const each of candidates.filter((candidate) => candidate.rows[1])) {
  setOpen(each, false);
  each.rows[0].addEventListener("click", () => setOpen(each, each.rows[1].hidden));
}
headings.forEach((each, column) => each.addEventListener("click", () => sortBy(column)));
headings[0].setAttribute("aria-sort", "ascending");
filter.hidden = supported.parentElement.hidden = false;
filter.addEventListener("input", applyFilter);
supported.addEventListener("change", applyFilter);
addEventListener("resize", fitDetails);
fitDetails();
applyFilter();
