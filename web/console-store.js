// The console's view of the store: its lines and their clips, baking, and errors.

import { button, find, make, part, read, route } from "./page.js";

/** @typedef {{ id: string, text: string, safety: boolean }} Line */
/** @typedef {{ done: number, total: number, finished: boolean, errors: string[] }} Baking */

const POLL_MS = 1000;

const search = find("find", HTMLInputElement);
const list = part("lines");
const player = new Audio();

/** The version of the store whose lines are listed. */
let listed = "";
/** Counts requests for lines, so that a slow one cannot replace a later one's result. */
let requests = 0;
/** The text of the errors on the page. They are an alert, so they are redrawn only on a change. */
let alerted = "";

/** @param {number} skip */
async function listLines(skip) {
  const request = ++requests;
  /** @type {{ lines: Line[], more: boolean }} */
  const page = await read("v1/lines", { find: search.value, skip: String(skip) });
  if (request !== requests) return;
  if (skip === 0) list.replaceChildren();
  list.append(...page.lines.map(drawLine));
  part("more").hidden = !page.more;
}

/** @param {Line} line */
function drawLine({ id, text, safety }) {
  const play = button("button", "Play", () => {
    player.src = route(`v1/clips/${encodeURIComponent(id)}`).href;
    player.play().then(
      () => (play.textContent = "Replay"),
      // Playing another clip aborts this one.
      (error) => error.name !== "AbortError" && (play.textContent = "No clip"),
    );
  });
  play.ariaDescription = id;
  const name = make("code", "", safety ? `${id} (safety)` : id);
  return make("li", "row", make("p", "", text, " ", name), play);
}

/** @param {Baking | null} baking */
function showBaking(baking) {
  const { done = 0, total = 0, finished = true } = baking ?? {};
  Object.assign(find("baked", HTMLProgressElement), { max: total, value: done, hidden: finished });
  const progress = `${finished ? "Baked" : "Baking:"} ${done} of ${total} lines`;
  part("baking").textContent = baking ? progress : "Clips are made as they are needed.";
}

/** @param {[title: string, errors: string[]][]} groups */
function showErrors(groups) {
  const shown = groups.filter(([, errors]) => errors.length > 0);
  if (alerted === String(shown)) return;
  alerted = String(shown);
  const parts = shown.flatMap(([title, errors]) => [
    make("strong", "", title),
    make("ul", "", ...errors.map((error) => make("li", "", error))),
  ]);
  part("errors").replaceChildren(...parts);
  part("errors").hidden = parts.length === 0;
}

async function poll() {
  /** @type {{ store: string, baking: Baking | null, errors: string[] }} */
  const { store, baking, errors } = await read("v1/status");
  showBaking(baking);
  showErrors([
    ["The store has errors, so the last good one is serving.", errors],
    ["Some clips could not be baked.", baking?.errors ?? []],
  ]);
  if (store !== listed) await listLines(0);
  listed = store;
}

search.addEventListener("input", () => listLines(0));
part("more").addEventListener("click", () => listLines(list.childElementCount));

for (;;) {
  await poll().catch((error) => (part("baking").textContent = `No status: ${error.message}`));
  await new Promise((resume) => setTimeout(resume, POLL_MS));
}
