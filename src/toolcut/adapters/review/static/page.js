// Connects the view to the page's own server.
"use strict";

showLocalTimes(document);

const form = document.getElementById("run");
if (form) {
  runView(form, async (fields) => {
    const reply = await fetch(location.pathname, {method: "POST", body: new URLSearchParams(fields)});
    if (!reply.redirected) return reply.text();
    location.assign(reply.url);
    return new Promise(() => {});
  });
}
