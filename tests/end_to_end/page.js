// Is added to a page, uses it as a reader would, and leaves a report of what it saw in place of it.
"use strict";

/** @type {(selector: string) => Element[]} */
const every = (selector) => Array.from(document.querySelectorAll(selector));

/**
 * The titles of the columns in which a click lights something.
 * @type {(target: Element | undefined) => string}
 */
function litBy(target) {
  target?.dispatchEvent(new MouseEvent("click", { bubbles: true }));
  const columns = every("details").filter((column) => target && column.querySelector(".lit"));
  return columns.map((column) => column.querySelector("summary")?.firstChild?.textContent?.trim()).join();
}

{
  const code = every("details:last-child p[data-at]");
  const names = code.map((row) => row.getAttribute("data-is"));
  const input = every("details:nth-child(2) p").map((row) => row.getAttribute("data-at"));
  const lines = code.map((row) => row.getAttribute("data-at")).filter((line) => input.includes(line));
  const value = every("details:nth-child(2) a").find((name) => names.includes(name.textContent));
  const report = {
    title: document.querySelector("h1")?.textContent,
    source: every("section p").map((line) => line.lastChild?.textContent).join("\n"),
    rules: every("i").map((rule) => rule.textContent).join(),
    remarks: every("aside").map((remark) => remark.textContent).join(),
    changes: ["added", "altered", "removed"].filter((change) => every(`p.${change}`).length).join(),
    scripts: `${every("script, img").length}`,
    ink: getComputedStyle(document.body).color,
    byValue: litBy(value),
    byLine: litBy(every("section p").find((line) => lines.includes(line.getAttribute("data-at")))),
    byBlock: litBy(every("svg g rect")[0]),
    byNothing: litBy(every("h1")[0]),
  };
  // The dump would turn these characters into entities.
  const spell = (/** @type {string} */ each) => `\\u00${each.charCodeAt(0).toString(16)}`;
  document.documentElement.textContent = JSON.stringify(report).replace(/[<>&]/g, spell);
}
