// The kiosk page. It shows the daemon's events, and states no fact of its own.

/** @import { Events } from "./client.js" */
/** @import { Chip } from "./types/daemon.js" */

import { drawCard, drawChip, drawOrder } from "./cards.js";
import { Client } from "./client.js";
import { find, make, onTyped, part, read, route } from "./page.js";
import { applyTheme } from "./theme.js";

/** @typedef {Events["response.done"]["outcome"]} Outcome */
/**
 * @typedef {object} Welcome What `/v1/kiosk` gives.
 * @property {{ name: string, accent: string, background: string }} look
 * @property {number} idle_s
 * @property {string} greeting
 * @property {Chip[]} chips
 */

const STATES = {
  connecting: "Connecting…",
  offline: "Reconnecting…",
  idle: "Tap to talk",
  muted: "Microphone off",
  listening: "I’m listening",
  thinking: "One moment…",
  speaking: "Speaking",
};
/** @type {Partial<Record<Outcome, string>>} What is written over the chips. */
const OFFERS = {
  clarify: "Choose one",
  guide: "Tap a question",
  fallback: "I can help with these",
};
/** The share of the idle time after which the page warns. By default, 20 s are then left. */
const WARNING = 1 / 3;

const client = new Client(route("v1/talk", { recap: "on" }));
const talk = find("talk", HTMLButtonElement);
const [stage, headline, cards, chips] = [
  part("stage"),
  part("headline"),
  part("cards"),
  part("chips"),
];

const now = {
  /** @type {"connecting" | "offline" | "up"} */
  link: "connecting",
  listening: false,
  denied: false,
  thinking: false,
  playing: false,
};
/** @type {Welcome | undefined} */
let welcome;
/** @type {ReturnType<typeof drawOrder> | undefined} The order that awaits its result. */
let order;
/** What answers when no rule does. */
let model = "";
/** @type {ReturnType<typeof setTimeout> | undefined} */
let idleTimer;

/** @param {Partial<typeof now>} change */
function update(change) {
  Object.assign(now, change);
  document.body.dataset.state = state();
  part("state").textContent = STATES[state()];
  talk.ariaPressed = String(now.listening);
  talk.disabled = part("typing").inert = now.link !== "up";
  stage.hidden = now.link === "offline";
  part("offline").hidden = now.link !== "offline";
  part("no-microphone").hidden = !now.denied;
  stayAwake();
}

/** @returns {keyof typeof STATES} */
function state() {
  if (now.link !== "up") return now.link;
  if (now.playing) return "speaking";
  if (now.thinking) return "thinking";
  if (now.listening) return "listening";
  return now.denied ? "muted" : "idle";
}

/** Restarts the wait after which the page is cleared for the next customer. */
function stayAwake() {
  clearTimeout(idleTimer);
  part("leaving").hidden = true;
  if (!welcome || now.playing || now.thinking) return;
  const idleMs = 1000 * welcome.idle_s;
  idleTimer = setTimeout(() => {
    part("leaving").hidden = stage.dataset.scene === "welcome";
    idleTimer = setTimeout(startOver, (1 - WARNING) * idleMs);
  }, WARNING * idleMs);
}

function startOver() {
  client.stopListening();
  client.send({ type: "reset" });
  order = undefined;
  find("question", HTMLInputElement).value = "";
  showWelcome();
  update({ listening: false, denied: false, thinking: false });
  clearTimeout(idleTimer);
}

/**
 * @param {"welcome" | "turn" | Outcome} scene
 * @param {string} title
 */
function setScene(scene, title) {
  // The button that was pressed is about to go, and a keyboard must not lose its place.
  if (stage.contains(document.activeElement)) stage.focus();
  stage.dataset.scene = scene;
  headline.textContent = title;
  cards.replaceChildren(...(order ? [order.element] : []));
  offer("", []);
  part("caption").textContent = "";
  part("refused").hidden = part("busy").hidden = true;
  part("start-over").hidden = scene === "welcome";
}

function showWelcome() {
  const [first = "", ...rest] = welcome?.greeting.split(/(?<=[a-z]{3}[.!?]) /) ?? [];
  setScene("welcome", first);
  headline.append(" ", make("span", "rest", rest.join(" ")));
  offer("Try asking", welcome?.chips ?? []);
}

/**
 * @param {string} title
 * @param {Chip[]} offered
 */
function offer(title, offered) {
  const tap = (/** @type {Chip} */ { id, label }) => {
    setScene("turn", label);
    client.send({ type: "tap", id });
  };
  part("offer").textContent = offered.length > 0 ? title : "";
  chips.replaceChildren(...offered.map((chip) => drawChip(chip, tap)));
}

async function loadWelcome() {
  /** @type {Welcome} */
  const loaded = await read("v1/kiosk");
  welcome = loaded;
  document.title = part("name").textContent = loaded.look.name;
  applyTheme(loaded.look);
  if (stage.dataset.scene === "welcome") showWelcome();
}

talk.addEventListener("click", async () => {
  if (now.listening) {
    client.stopListening();
    return update({ listening: false });
  }
  // Cutting a read-back short would void the order that the customer is about to answer.
  if (now.playing && !order) client.send({ type: "interrupt" });
  update({ listening: true, denied: false });
  await client.listen().catch(() => update({ listening: false, denied: true }));
});
onTyped(find("question", HTMLInputElement), (text) => client.ask(text));
part("start-over").addEventListener("click", () => {
  startOver();
  talk.focus();
});
// On `click`, not on the press: hiding the warning moves the page under the finger.
addEventListener("click", stayAwake, { capture: true });
addEventListener("keydown", stayAwake, { capture: true });

client.on("ready", async (ready) => {
  model = ready.model;
  showWelcome();
  try {
    await loadWelcome();
  } finally {
    if (client.isOpen) update({ link: "up" });
  }
});
client.on("closed", () => {
  order = undefined;
  showWelcome();
  update({ link: "offline", listening: false, thinking: false });
});
// What is on the screen may no longer hold. The daemon says again anything that it was saying.
client.on("store.changed", () => {
  if (now.playing || now.thinking || order) setScene("turn", headline.textContent);
  else showWelcome();
  void loadWelcome();
});

client.on("level", (level) => talk.style.setProperty("--level", level.toFixed(2)));
client.on("unplugged", () => update({ listening: false, denied: true }));
client.on("speech.started", stayAwake);
client.on("transcript", ({ text }) => {
  setScene("turn", text);
  stayAwake();
});
client.on("response.start", ({ corrects }) => {
  if (!corrects) setScene("turn", headline.textContent);
  update({ thinking: true });
});
client.on("show", (show) => {
  if (show.caption) cards.append(make("p", "aside", show.caption));
  // An order's preview holds its read-back, so the cards of those lines would only repeat it.
  const news = show.cards.filter(
    (card) => card.kind !== "line" || !order?.text.includes(card.text),
  );
  // An answer goes above an order from an earlier turn, which could push it off the screen.
  if (order && order.response < show.response) order.element.before(...news.map(drawCard));
  else cards.append(...news.map(drawCard));
  offer("You could also ask", show.chips);
});
client.on("say", ({ origin, text, samples }) => {
  if (origin === "model") cards.append(make("p", "chat", text));
  if (samples === 0) part("caption").textContent = text;
});
client.on("playing", (say) => {
  if (say) part("caption").textContent = say.text;
  update({ playing: say !== undefined });
});
client.on("response.cancelled", () => update({ thinking: false }));
client.on("response.done", ({ outcome, via }) => {
  stage.dataset.scene = outcome;
  const title = OFFERS[outcome];
  if (title && chips.hasChildNodes()) part("offer").textContent = title;
  if (via === model) part("no-model").hidden = true;
  update({ thinking: false });
});
client.on("recap", ({ model_failed }) => {
  if (model_failed) part("no-model").hidden = false;
});
client.on("error", ({ code }) => {
  if (code === "voice_failed") return;
  part("busy").hidden = code !== "busy";
  part("refused").hidden = code === "busy";
});

client.on("proposal", (proposal) => {
  order = drawOrder(proposal, client);
  cards.querySelector(".card-order")?.remove();
  cards.prepend(order.element);
});
client.on("action.result", ({ proposal, status }) => {
  if (order?.proposal !== proposal) return;
  if (order.element.contains(document.activeElement)) stage.focus();
  order.settle(status);
  if (status === "void") order.element.remove();
  order = undefined;
});
