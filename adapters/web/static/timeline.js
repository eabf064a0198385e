// One session: its summary and its events.

import { capital, facts, h, prose, time, TONES } from "./dom.js";
import { post } from "./server.js";

const TITLES = {
  user: "User",
  aside: "User",
  input: "Input",
  node: "Step",
  model: "Model",
  tool: "Tool result",
  error: "Failed",
};

export const statusPill = (status) => h("span", { class: `pill ${TONES[status] ?? ""}` }, capital(status));

export function summary({ id, conversation, status, channel, address, started, state, unread }) {
  const cancel = () =>
    confirm("Cancel this run? The person will be told.") &&
    post("orders", { conversation, action: "cancel", target: id });
  return [
    facts([
      ["Session", h("code", {}, id)],
      ["Status", statusPill(status)],
      ["From", `${capital(channel)} user ${address?.user ?? ""}`],
      ["Started", time(started, true)],
      ...unread.map((text) => ["Not read yet", text]),
    ]),
    state && Object.keys(state).length > 0 && folded("State", state),
    ["running", "waiting"].includes(status) && h("button", { class: "danger", click: cancel }, "Cancel run"),
  ].filter(Boolean);
}

export function eventRow({ tree, ...event }) {
  const { kind, author, data = {} } = event;
  const words = data.text ?? data.title ?? (!tree && event.message);
  const notes = [
    author !== "user" && author,
    data.tool,
    data.calls?.length && `calls ${data.calls.map((call) => call.name).join(", ")}`,
    data.type,
    data.outcome && `${data.outcome}${data.by ? ` by ${data.by}` : ""}`,
    event.route !== undefined && `route ${String(event.route).replace("__DEFAULT__", "default")}`,
    data.seconds >= 0.05 && `${data.seconds.toFixed(1)} s`,
    data.tokens && `${data.tokens[0] + data.tokens[1]} tokens`,
  ];
  const title = h("b", {}, TITLES[kind] ?? capital(kind));
  const heading = [title, h("span", { class: "muted" }, notes.filter(Boolean).join(" · ")), time(event.time, true)];
  return h(
    "li",
    { class: kind },
    folded(heading, event),
    words && h("p", { class: "plain", dir: "auto" }, words),
    tree && h("div", { class: "prose", dir: "auto" }, prose(tree)),
  );
}

const folded = (label, value) =>
  h("details", {}, h("summary", {}, label), h("pre", {}, JSON.stringify(value, null, 2)));
