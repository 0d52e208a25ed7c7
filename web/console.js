// The console's conversation: each turn with its path, its IDs and its time per stage.

import { drawChip, drawOrder } from "./cards.js";
import { Client } from "./client.js";
import { find, make, onTyped, part, route } from "./page.js";

const MOST_TURNS = 200;

const client = new Client(route("v1/talk", { recap: "on" }));
const log = part("turns");
const talk = part("talk");

/** @type {Map<number, HTMLElement>} Each turn of this connection. */
const turns = new Map();
/** @type {ReturnType<typeof drawOrder> | undefined} */
let order;
/** @type {HTMLElement} The response under way. */
let response = make("div", "");
/** What was tapped last. A tap, unlike words, is not sent back. */
let tapped = "";
/** @type {string | undefined} The user's reply as the model, until its question has a turn. */
let reply;

/** @param {number} id */
function turn(id) {
  const element = turns.get(id) ?? make("article", "turn", make("h3", "", tapped || "(a tap)"));
  if (!turns.has(id)) add(log, element);
  turns.set(id, element);
  turns.delete(id - MOST_TURNS);
  tapped = "";
  return element;
}

/**
 * @param {HTMLElement} parent
 * @param {HTMLElement} child
 */
function add(parent, child) {
  parent.append(child);
  if (log.childElementCount > MOST_TURNS) log.firstElementChild?.remove();
  log.scrollTop = log.scrollHeight;
}

/**
 * @param {string} className
 * @param {string[]} texts
 */
function tags(className, texts) {
  return make("p", `tags ${className}`, ...texts.map((text) => make("code", "", text)));
}

/** @param {boolean} isListening */
function showListening(isListening) {
  talk.ariaPressed = String(isListening);
}

find("to-kiosk", HTMLAnchorElement).href = route("kiosk").href;
onTyped(find("question", HTMLInputElement), (text) => client.ask(text));
part("interrupt").addEventListener("click", () => client.send({ type: "interrupt" }));
part("reset").addEventListener("click", () => {
  client.send({ type: "reset" });
  log.replaceChildren();
});
talk.addEventListener("click", async () => {
  showListening(talk.ariaPressed !== "true");
  if (talk.ariaPressed === "false") return client.stopListening();
  await client.listen().catch((error) => {
    showListening(false);
    add(log, make("p", "notice", `The microphone cannot be opened: ${error}`));
  });
});
part("model").addEventListener("submit", (event) => {
  event.preventDefault();
  reply = find("reply", HTMLInputElement).value;
  const text = find("asked", HTMLInputElement).value;
  client.send({ type: "transcript", text, final: true, route: false });
});

client.on("ready", ({ model }) => {
  turns.clear();
  part("link").textContent = `Connected. Model: ${model}`;
});
client.on("closed", () => {
  order?.settle("void");
  order = reply = undefined;
  showListening(false);
  part("link").textContent = "Reconnecting…";
});
client.on("unplugged", () => showListening(false));
client.on("store.changed", ({ store }) => add(log, tags("", [`store changed: ${store}`])));
client.on("error", ({ code, message }) => {
  reply = undefined;
  add(log, make("p", "notice", `${code}: ${message}`));
});

client.on("transcript", ({ turn: id, text }) => {
  turn(id).firstElementChild?.replaceChildren(text);
  if (reply === undefined) return;
  add(turn(id), make("p", "draft", "You, as the model: ", make("q", "", reply)));
  client.send({ type: "draft", text: reply, final: true, turn: id });
  reply = undefined;
});
client.on("response.start", ({ turn: id, corrects }) => {
  response = make("div", "response", !!corrects && make("p", "hint", "The correction:"));
  add(turn(id), response);
});
client.on("say", ({ id, text }) => {
  add(response, make("p", "said", text, " ", make("code", "", id ?? "the model’s own words")));
});
client.on("show", ({ chips }) => {
  const drawn = chips.map((chip) =>
    drawChip(chip, ({ id, label }) => {
      tapped = label;
      client.send({ type: "tap", id });
    }),
  );
  if (drawn.length > 0) add(response, make("div", "chips", ...drawn));
});
client.on("response.done", ({ outcome, via }) => {
  add(response, tags("path", [outcome, `via ${via}`]));
});
client.on("response.cancelled", ({ reason, facts }) => {
  if (reason !== "interrupted") response.parentElement?.classList.add("guarded");
  add(response, tags("cancel", [`cancelled: ${reason}`, ...facts]));
});
client.on("recap", ({ turn: id, ms, model_failed }) => {
  const stages = Object.entries(ms).map(([stage, time]) => `${stage} ${time.toFixed(1)} ms`);
  add(turn(id), tags("stages", model_failed ? [...stages, "the live model failed"] : stages));
});
client.on("proposal", (proposal) => {
  order = drawOrder(proposal, client);
  add(response, order.element);
});
client.on("action.result", ({ proposal, status }) => {
  if (order?.proposal === proposal) order.settle(status);
});
