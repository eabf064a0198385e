// Starts the page, and keeps whichever view is open up to date.

import { $, toast } from "./dom.js";
import * as operate from "./operate.js";
import { get, paced, visitor } from "./server.js";
import * as tryIt from "./try.js";

const POLL_MS = 4000;

let bot = null;
let stream = null;

function watched(load) {
  return async () => {
    try {
      await load();
      showLink("good", "Live");
    } catch (error) {
      showLink("bad", "Reconnecting");
      $("link").title = error.message;
    }
  };
}

function showLink(tone, text) {
  if ($("link").textContent !== text) Object.assign($("link"), { className: `pill ${tone}`, textContent: text, title: "" });
}

async function loadChat() {
  if (!bot) {
    bot = await get("bot");
    document.title = `${bot.name} · bots`;
    $("bot-name").textContent = bot.name;
    tryIt.setUp(bot);
  }
  if (!$("try").hidden) await tryIt.refresh();
  else $("staff-cards").replaceChildren(); // a card's ids are in one view at a time
}

const loadRest = () => ($("operate").hidden ? operate.refreshRequests() : operate.refresh());
const refreshChat = paced(watched(loadChat), 30);
const refreshRest = paced(watched(loadRest), 250);
// On a busy server something changes all the time, and the lists need not follow every step.
const nudgeRest = paced(refreshRest, 750);

/** A hidden tab asks for nothing, and gives up its stream: browsers allow few to one server. */
function poll() {
  if (document.hidden) return stream?.close();
  if (!stream || stream.readyState === EventSource.CLOSED) {
    stream = new EventSource(`api/live?visitor=${visitor}`);
    stream.onopen = poll;
    stream.onmessage = ({ data }) => hear(JSON.parse(data));
  }
  refreshChat();
  refreshRest();
}

function hear(news) {
  if ("draft" in news) tryIt.showDraft(news.draft);
  if ("toast" in news) toast(news.toast);
  if ("chat" in news) refreshChat();
  if ("any" in news) nudgeRest();
}

function route() {
  const open = location.hash.startsWith("#/operate") ? "operate" : "try";
  if ($(open).hidden) scrollTo(0, 0);
  for (const view of ["try", "operate"]) {
    $(view).hidden = view !== open;
    $(`to-${view}`).ariaCurrent = view === open ? "page" : null;
  }
  poll();
}

history.replaceState(null, "", location.pathname + location.hash); // the token is a cookie by now
addEventListener("hashchange", route);
document.addEventListener("visibilitychange", poll);
setInterval(poll, POLL_MS);
route();
