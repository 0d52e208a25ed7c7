// The designed components. They take the daemon's events, and put every string in as text.

/** @import { Client, Events } from "./client.js" */
/** @import { Card, Chip, Row } from "./types/daemon.js" */

import { button, make } from "./page.js";

/** @type {Record<Events["action.result"]["status"], string>} */
const ORDER_ENDINGS = {
  done: "Confirmed",
  pending: "Waiting for a reply",
  failed: "Not placed",
  declined: "Cancelled",
  void: "No longer open",
};

/** @param {Card} card */
export function drawCard(card) {
  const isSafety = "safety" in card && card.safety;
  const source = "source" in card && card.source;
  return make(
    "article",
    `card card-${card.kind}${isSafety ? " card-safety" : ""}`,
    isSafety && make("p", "badge", "Important"),
    ...contents(card),
    source && make("p", "source", `Source: ${source}`),
  );
}

/** @param {Card} card */
function contents(card) {
  switch (card.kind) {
    case "fact":
      // Only a short figure stands out, and its sentence stays, since that may qualify it.
      return /\d/.test(card.value) && card.value.length <= 20
        ? [heading(card.title), make("p", "value", card.value), make("p", "label", card.text)]
        : [heading(card.title), make("p", "sentence", card.text)];
    case "line":
      return [make("p", "sentence", card.text)];
    case "list":
      return [make("ul", "names", ...card.names.map((name) => make("li", "", name)))];
    case "item":
    case "comparison":
      return [heading(card.title), rows(card.rows)];
  }
}

/** @param {string} title */
const heading = (title) => make("h3", "title", title);

/** @param {Pick<Row, "label" | "value">[]} entries */
function rows(entries) {
  const row = (/** @type {(typeof entries)[0]} */ { label, value }) =>
    make("div", "", make("dt", "", label), make("dd", "", value));
  return make("dl", "rows", ...entries.map(row));
}

/**
 * @param {Chip} chip
 * @param {(chip: Chip) => void} onTap
 */
export function drawChip(chip, onTap) {
  return button("chip", chip.label, () => onTap(chip));
}

/**
 * An order's preview. Its buttons work once, and `settle` puts the result in their place.
 * @param {Events["proposal"]} proposal
 * @param {Client} client
 */
export function drawOrder({ proposal, response, action, items, total, text }, client) {
  const answer = (/** @type {boolean} */ approve) => () => {
    buttons.forEach((button) => (button.disabled = true));
    client.send({ type: "confirm", proposal, approve });
  };
  const buttons = [
    button("button primary", "Confirm", answer(true)),
    button("button", "Cancel", answer(false)),
  ];
  // What the read-back says beside its rows, such as that something had to be left out.
  const notes = items.reduce((rest, item) => rest.replace(item.text, ""), text);
  const footer = make("div", "actions", ...buttons);
  const element = make(
    "article",
    "card card-order",
    heading(action === "escalate" ? "Ask for a person" : `Your ${action.replaceAll("_", " ")}`),
    make("p", "label", notes),
    items.length > 0 &&
      rows(
        items.map(({ text, price }) => ({ label: text.replace(/\.$/, ""), value: price ?? "" })),
      ),
    total && make("p", "total", make("span", "", "Total"), " ", make("span", "", total)),
    footer,
  );
  /** @param {Events["action.result"]["status"]} status */
  const settle = (status) => {
    footer.replaceChildren(make("p", `badge badge-${status}`, ORDER_ENDINGS[status]));
  };
  return { proposal, response, text, element, settle };
}
