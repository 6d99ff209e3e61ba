// Keeps a run's view current without loading it anew. The server works out everything that it shows.
"use strict";

const TYPING_PAUSE = 150;
const REFRESH_PAUSE = 1000;

function showLocalTimes(root) {
  for (const time of root.querySelectorAll("time")) {
    time.textContent = new Date(time.dateTime).toLocaleString(undefined, {dateStyle: "medium", timeStyle: "short"});
  }
}

function parseView(html) {
  const view = new DOMParser().parseFromString(html, "text/html").getElementById("run");
  if (view) showLocalTimes(view);
  return view;
}

// Makes `node` like `fresh`. The elements that stay keep their focus, what was typed, and whether they are open.
function update(node, fresh) {
  if (node.isEqualNode(fresh)) return;
  if (node.nodeType !== Node.ELEMENT_NODE || node.nodeName !== fresh.nodeName || node.id !== fresh.id) {
    node.replaceWith(fresh);
    return;
  }
  for (const name of new Set([...node.getAttributeNames(), ...fresh.getAttributeNames()])) {
    if (name === "open") continue;
    if (fresh.hasAttribute(name)) node.setAttribute(name, fresh.getAttribute(name));
    else node.removeAttribute(name);
  }
  const children = [...node.childNodes], freshChildren = [...fresh.childNodes];
  if (children.length === freshChildren.length) children.forEach((child, at) => update(child, freshChildren[at]));
  else node.replaceChildren(...freshChildren);
}

// `send` takes the form's fields, and gives the HTML that holds the next view.
function runView(form, send) {
  // One request at a time, so that an approval carries every step that was left out before it.
  let queue = Promise.resolve();
  let failures = 0, typing, refreshing;

  function submit(action) {
    const failuresBefore = failures;
    // After a failure, what was pressed meanwhile rests on a change that did not happen.
    queue = queue.then(() => failures === failuresBefore && exchange(action));
  }

  async function exchange(action) {
    clearTimeout(refreshing);
    if (action !== "refresh") form.dataset.busy = action;
    try {
      const fresh = parseView(await send({...Object.fromEntries(new FormData(form)), do: action}));
      if (!fresh) throw new Error("the server refused it");
      show(fresh, action);
    } catch (error) {
      failures += 1;
      report(`That did not go through: ${error.message}. Try again, or open this run anew.`);
    }
    delete form.dataset.busy;
    refreshLater();
  }

  function show(fresh, action) {
    const focused = document.activeElement, refusal = form.querySelector("#refusal");
    // A refusal must stay long enough to be read.
    if (action === "refresh" && !refusal.querySelector(".unsent")) {
      fresh.querySelector("#refusal").replaceWith(refusal.cloneNode(true));
    }
    const section = form.contains(focused) && focused.closest("section[aria-labelledby]");
    update(form, fresh);
    if (action.startsWith("page:")) {
      form.querySelector("#steps-heading").focus();
    } else if (!focused.isConnected || focused.disabled) {
      const again = document.getElementById(focused.id);
      (again && !again.disabled ? again : section && section.querySelector("h2"))?.focus?.({preventScroll: true});
    }
  }

  function report(text) {
    const line = Object.assign(document.createElement("p"), {className: "callout danger unsent", textContent: text});
    form.querySelector("#refusal").replaceChildren(line);
    line.scrollIntoView({block: "nearest"});
  }

  function refreshLater() {
    if (!form.hasAttribute("data-refresh")) return;
    refreshing = setTimeout(() => (document.hidden ? refreshLater() : submit("refresh")), REFRESH_PAUSE);
  }

  function closeMenus(except = null) {
    for (const menu of form.querySelectorAll(".menu[open]")) {
      if (menu.contains(except)) continue;
      menu.open = false;
      if (menu.contains(document.activeElement)) menu.querySelector("summary").focus();
    }
  }

  document.addEventListener("click", (event) => closeMenus(event.target));
  form.addEventListener("focusin", (event) => closeMenus(event.target));
  form.addEventListener("keydown", (event) => event.key === "Escape" && closeMenus());
  // Clicks, because a sandboxed frame may not submit forms at all.
  form.addEventListener("click", (event) => {
    const button = event.target.closest("button[name=do]");
    if (!button) return;
    event.preventDefault();
    closeMenus();
    // The second click of a double click would land on whatever has taken the button's place.
    if (event.detail < 2 || button.value.startsWith("page:")) submit(button.value);
  });
  form.addEventListener("input", (event) => {
    if (event.target.name !== "query") return;
    clearTimeout(typing);
    typing = setTimeout(() => submit("search"), TYPING_PAUSE);
  });
  refreshLater();
}
