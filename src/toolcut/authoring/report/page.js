"use strict";
const [search, level, order, count] = ["search", "level", "order", "count"].map((id) => document.getElementById(id));
const bar = document.querySelector(".controls");
const ruleButtons = [...document.querySelectorAll("button[data-rule]")];
const lists = [...document.querySelectorAll(".rows")].map((element) => ({ element, tools: [...element.children] }));
const findingLists = [...document.querySelectorAll(".tool .findings")].map((element) => ({
  element,
  findings: [...element.children],
}));
const texts = new Map();
const NO_FILTERS = { search: "", level: "", rule: "" };
let view = { ...NO_FILTERS, order: "" };
let followed = "";

// The labels that every row shares would match every search, so only a tool's own text counts.
function textOf(tool) {
  if (!texts.has(tool)) {
    const parts = tool.querySelectorAll(".name, .description, .rise code, td, .findings p:first-child");
    texts.set(tool, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
  }
  return texts.get(tool);
}

function filter() {
  const words = view.search.toLowerCase().split(/\s+/).filter(Boolean);
  for (const { element, tools } of lists) {
    for (const tool of tools) {
      tool.hidden = !(
        (!view.level || tool.dataset.levels.split(" ").includes(view.level)) &&
        (!view.rule || tool.dataset.rules.split(" ").includes(view.rule)) &&
        words.every((word) => textOf(tool).includes(word))
      );
    }
    const shown = tools.filter((tool) => !tool.hidden).length;
    element.parentElement.querySelector(".no-match").hidden = shown > 0 || tools.length === 0;
    if (element.id === "tools") count.textContent = `${shown} of ${tools.length}${view.rule && ` with ${view.rule}`}`;
  }
}

function sort() {
  const key = view.order;
  const sign = key === "score" || key === "tasks" ? 1 : -1;
  for (const { element, tools } of lists) {
    const sorted = key ? [...tools].sort((a, b) => sign * (a.dataset[key] - b.dataset[key])) : tools;
    for (const tool of sorted) element.append(tool);
  }
}

function putRuleFirst() {
  for (const button of ruleButtons) button.setAttribute("aria-pressed", button.dataset.rule === view.rule);
  for (const { element, findings } of findingLists) {
    const chosen = findings.filter((finding) => finding.dataset.rule === view.rule);
    element.append(...chosen, ...findings.filter((finding) => finding.dataset.rule !== view.rule));
    element.classList.toggle("chosen", chosen.length > 0);
  }
}

// The view is kept in the history entry, so Back and a reload restore the controls and the rows together.
function show(changes) {
  const before = view;
  view = { ...view, ...changes };
  for (const control of [search, level, order]) {
    if (control.value !== view[control.id]) control.value = view[control.id];
  }
  if (view.order !== before.order) sort();
  if (view.rule !== before.rule) putRuleFirst();
  filter();
  history.replaceState(view, "");
}

function showFromFirstRow(changes) {
  show(changes);
  const card = bar.parentElement;
  if (card.getBoundingClientRect().top < 0) card.scrollIntoView();
}

function chooseRule(rule) {
  showFromFirstRow({ rule });
  if (rule) bar.parentElement.scrollIntoView();
}

function followAddress() {
  // An entry that was visited before has its own view, and the browser restores its scroll position.
  const visited = location.href === followed ? null : history.state;
  followed = location.href;
  show(visited);
  const tool = document.getElementById(location.hash.slice(1));
  if (!tool?.matches(".tool")) return;
  tool.open = true;
  // Rows off the screen have guessed heights, and would push the tool away as they are drawn.
  document.body.classList.add("linked");
  if (visited) return;
  if (tool.hidden) show(NO_FILTERS);
  tool.scrollIntoView();
}

// The address bar has the link too, for a browser that keeps the page from the clipboard.
async function copyLink(link) {
  const note = link.nextElementSibling;
  followed = link.href;
  history.replaceState(view, "", link.href);
  try {
    await navigator.clipboard.writeText(link.href);
    note.textContent = "Copied.";
  } catch {
    note.textContent = "Copy it from the address bar.";
  }
}

// The bar's height depends on how its controls wrap.
function measureBar() {
  document.documentElement.style.setProperty("--bar-height", `${bar.offsetHeight}px`);
}

for (const control of [search, level, order]) {
  control.addEventListener("input", () => showFromFirstRow({ [control.id]: control.value }));
}
for (const button of ruleButtons) {
  const rule = button.dataset.rule;
  button.addEventListener("click", () => chooseRule(rule === view.rule ? "" : rule));
}
for (const button of document.querySelectorAll(".no-match button")) {
  button.addEventListener("click", () => {
    showFromFirstRow(NO_FILTERS);
    search.focus();
  });
}
document.addEventListener("click", (event) => {
  if (!event.target.matches(".link") || event.ctrlKey || event.metaKey || event.shiftKey) return;
  event.preventDefault();
  copyLink(event.target);
});
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
// A browser takes a row behind the bar to be on screen, and does not scroll to it.
lists[0].element.addEventListener("focusin", ({ target }) => {
  const isCovered = target.getBoundingClientRect().top < bar.getBoundingClientRect().bottom;
  if (isCovered && target.matches(":focus-visible")) target.scrollIntoView();
});
// Unlike `hashchange`, this also comes when the same link is followed again.
window.addEventListener("popstate", followAddress);
new ResizeObserver(measureBar).observe(bar);
measureBar();
followAddress();
