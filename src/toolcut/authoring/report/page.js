"use strict";
const list = document.getElementById("tools");
const tools = [...list.children];
const [search, level, order, count] = ["search", "level", "order", "count"].map((id) => document.getElementById(id));
const ruleButtons = [...document.querySelectorAll("button[data-rule]")];
const texts = new Map();
let rule = "";

// The labels that every row shares would match every search, so only a tool's own text counts.
function textOf(tool) {
  if (!texts.has(tool)) {
    const parts = tool.querySelectorAll(".name, .description, td, .findings p:first-child");
    texts.set(tool, [...parts].map((part) => part.textContent).join(" ").toLowerCase());
  }
  return texts.get(tool);
}

function filter() {
  const words = search.value.toLowerCase().split(/\s+/).filter(Boolean);
  for (const tool of tools) {
    tool.hidden = !(
      (!level.value || tool.dataset.level === level.value) &&
      (!rule || tool.dataset.rules.split(" ").includes(rule)) &&
      words.every((word) => textOf(tool).includes(word))
    );
  }
  const shown = tools.filter((tool) => !tool.hidden).length;
  count.textContent = `${shown} of ${tools.length}${rule && ` with ${rule}`}`;
}

function sort() {
  const key = order.value;
  const sign = key === "score" || key === "tasks" ? 1 : -1;
  const sorted = key ? [...tools].sort((a, b) => sign * (a.dataset[key] - b.dataset[key])) : tools;
  for (const tool of sorted) list.append(tool);
}

for (const button of ruleButtons) {
  button.addEventListener("click", () => {
    rule = rule === button.dataset.rule ? "" : button.dataset.rule;
    for (const each of ruleButtons) each.setAttribute("aria-pressed", each.dataset.rule === rule);
    filter();
  });
}
search.addEventListener("input", filter);
level.addEventListener("change", filter);
order.addEventListener("change", sort);
document.addEventListener("keydown", (event) => {
  if (event.key === "/" && event.target !== search) {
    event.preventDefault();
    search.focus();
  }
});
document.querySelector(".tool:target")?.setAttribute("open", "");
filter();
