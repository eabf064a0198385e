// Operate: open requests, sessions and one timeline. What is shown is all in the address.

import { showStaffCards } from "./cards.js";
import { $, capital, h, sync, time } from "./dom.js";
import { get } from "./server.js";
import { eventRow, statusPill, summary } from "./timeline.js";

const FILTERS = {
  "": "Conversations from every channel will be listed here.",
  waiting: "No session is waiting for anyone.",
  failed: "No session has failed.",
  stuck: "No session has work or a message that is five minutes overdue.",
};

const query = () => Object.fromEntries(new URLSearchParams(location.hash.split("?")[1]));

function link(changes) {
  const kept = Object.entries({ ...query(), ...changes }).filter(([, value]) => value);
  return `#/operate?${new URLSearchParams(kept)}`;
}

/** Also keeps the count in the navigation right, so it runs whichever view is open. */
export async function refreshRequests() {
  const page = Number(query().requests) || 0;
  const { cards, more } = await get("requests", { page });
  $("open-count").hidden = !cards.length;
  $("open-count").textContent = `${cards.length}${more || page ? "+" : ""}`;
  showStaffCards($("request-cards"), $("operate").hidden ? [] : cards);
  pager($("request-pages"), "requests", page, more);
}

export async function refresh() {
  await Promise.all([refreshRequests(), refreshSessions(), refreshTimeline()]);
}

async function refreshSessions() {
  const { status: asked, session: open, page: number } = query();
  const [status, page] = [Object.hasOwn(FILTERS, asked) ? asked : "", Number(number) || 0];
  const { sessions, more } = await get("sessions", { status, page });
  const filters = Object.keys(FILTERS).map((name) => [name, link({ status: name, page: 0 }), name === status]);
  sync($("filters"), filters, ([name, href, current]) =>
    h("a", { id: `filter-${name}`, href, "aria-current": current }, capital(name || "all")),
  );
  const rows = sessions.map((row) => ({ ...row, href: link({ session: row.id }), current: row.id === open }));
  sync($("session-rows"), rows, sessionRow);
  $("no-sessions").textContent = FILTERS[status];
  pager($("session-pages"), "page", page, more);
}

function sessionRow({ id, href, current, status, channel, updated }) {
  return h(
    "a",
    { class: "session", id: `session-${id}`, href, "aria-current": current },
    h("b", {}, id),
    h("span", { class: "muted" }, `${capital(channel)} · `, time(updated)),
    statusPill(status),
  );
}

let shown;

async function refreshTimeline() {
  const id = query().session;
  let found = null;
  let absent = "Choose a session to see everything that happened in it.";
  try {
    if (id) found = await get(`sessions/${encodeURIComponent(id)}`);
  } catch (error) {
    if (error.status !== 404) throw error;
    absent = error.message;
  }
  const { events = [], updated, ...about } = found ?? {};
  const source = JSON.stringify(about);
  if ($("summary").source !== source) $("summary").replaceChildren(...(found ? summary(about) : []));
  $("summary").source = source;
  sync($("events"), events, eventRow);
  $("no-detail").textContent = absent;
  $("operate").classList.toggle("reading", Boolean(id));
  $("close-detail").hidden = !id;
  $("close-detail").href = link({ session: "" });
  if (id && id !== shown) $("detail-title").focus();
  shown = id;
}

function pager(parent, name, page, more) {
  const step = (label, to) => h("a", { class: "button quiet", id: `${name}-${label}`, href: to }, label);
  const parts = [
    ["Previous", page > 0 && link({ [name]: page - 1 })],
    [`Page ${page + 1}`],
    ["Next", more && link({ [name]: page + 1 })],
  ];
  sync(parent, page || more ? parts : [], (part) =>
    part.length > 1 ? step(...part) : h("span", { class: "muted" }, part[0]),
  );
}
