// Connects the view to an MCP host, by the messages of MCP Apps (2026-01-26).
"use strict";

const main = document.querySelector("main");
const answers = new Map();
let lastId = 0;

function post(message) {
  parent.postMessage({jsonrpc: "2.0", ...message}, "*");
}

function ask(method, params) {
  return new Promise((resolve, reject) => {
    answers.set(++lastId, (message) => (message.error ? reject(new Error(message.error.message)) : resolve(message.result)));
    post({id: lastId, method, params});
  });
}

function followTheme(context) {
  if (context?.theme) document.documentElement.style.colorScheme = context.theme;
}

// A result that needs no person has no ticket, and the frame then stays empty.
async function showRun(ticket) {
  if (!ticket || main.firstChild) return;
  async function send(fields) {
    const result = await ask("tools/call", {name: main.dataset.tool, arguments: {...ticket, fields}});
    if (result.isError) throw new Error(result.content[0].text);
    return result._meta[main.dataset.metaKey].html;
  }
  try {
    main.replaceChildren(parseView(await send({})));
    runView(main.firstChild, send);
  } catch (error) {
    main.textContent = error.message;
  }
}

addEventListener("message", ({source, data: message}) => {
  if (source !== parent || message?.jsonrpc !== "2.0") return;
  if (!message.method) {
    answers.get(message.id)?.(message);
    answers.delete(message.id);
  } else if (message.method === "ui/notifications/tool-result") {
    showRun(message.params._meta?.[main.dataset.metaKey]);
  } else if (message.method === "ui/notifications/host-context-changed") {
    followTheme(message.params);
  } else if (message.method === "ping" || message.method === "ui/resource-teardown") {
    post({id: message.id, result: {}});
  } else if (message.id !== undefined) {
    post({id: message.id, error: {code: -32601, message: "Method not found"}});
  }
});

const appInfo = {name: "toolcut review", version: main.dataset.version};
ask("ui/initialize", {appInfo, appCapabilities: {}, protocolVersion: "2026-01-26"}).then((host) => {
  followTheme(host.hostContext);
  post({method: "ui/notifications/initialized"});
  new ResizeObserver(() => {
    post({method: "ui/notifications/size-changed", params: {height: Math.ceil(main.getBoundingClientRect().height)}});
  }).observe(main);
});
