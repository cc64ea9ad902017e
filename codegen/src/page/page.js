// Lights up, in every column, the value, block or source line that is clicked.
//
// A name is the text of an <a>. A row has the value or block that it stands for in `data-is`, and its
// source line in `data-at`.
"use strict";

/** @type {(selector: string) => Element[]} */
const all = (selector) => Array.from(document.querySelectorAll(selector));

/** @type {(name: string) => Element[]} */
function withName(name) {
  const rows = all(`[data-is="${name}"]`);
  const line = rows.map((row) => row.getAttribute("data-at")).find(Boolean);
  const uses = all("a").filter((use) => use.textContent === name);
  return [...rows, ...all(`section [data-at="${line}"]`), ...uses];
}

/** @type {(clicked: Element) => Element[]} */
function kinOf(clicked) {
  const row = clicked.closest("[data-at], [data-is]");
  if (clicked.matches("a")) {
    return withName(clicked.textContent || "");
  }
  if (row && row.hasAttribute("data-at")) {
    return all(`[data-at="${row.getAttribute("data-at")}"]`);
  }
  return row ? withName(row.getAttribute("data-is") || "") : [];
}

/**
 * Scrolls a column to its first lit row, unless that is in sight.
 * @type {(column: Element) => void}
 */
function reveal(column) {
  const row = column.querySelector("p.lit");
  const top = row instanceof HTMLElement ? row.offsetTop : column.scrollTop;
  if (top < column.scrollTop || top > column.scrollTop + column.clientHeight - 20) {
    column.scrollTop = top - column.clientHeight / 3;
  }
}

/**
 * The column that holds `origin` stays where it is.
 * @type {(elements: Element[], origin: Element | null) => void}
 */
function light(elements, origin) {
  all(".lit").forEach((element) => element.classList.remove("lit"));
  elements.forEach((element) => element.classList.add("lit"));
  all("details[open] > div").filter((column) => !column.contains(origin)).forEach(reveal);
}

document.addEventListener("click", ({ target }) => {
  if (target instanceof Element && !target.closest("summary")) {
    light(kinOf(target), target);
  }
});

document.addEventListener("keydown", ({ key }) => {
  if (key === "Escape") {
    light([], null);
  }
});

// A link can name what to light, as in `page.html#v12`.
if (/^#[vb]\d+$/.test(location.hash)) {
  light(withName(location.hash.slice(1)), null);
}
