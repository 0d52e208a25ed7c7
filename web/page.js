// What both pages need of the document and of the daemon's routes.

/**
 * The element with this ID.
 * @template {Element} E
 * @param {string} id
 * @param {new () => E} kind
 * @returns {E}
 */
export function find(id, kind) {
  const element = document.getElementById(id);
  if (element instanceof kind) return element;
  throw new Error(`the page has no ${kind.name} #${id}`);
}

/** @param {string} id */
export const part = (id) => find(id, HTMLElement);

/**
 * A new element. A string becomes a text node, so nothing that is shown is ever read as HTML.
 * @template {keyof HTMLElementTagNameMap} T
 * @param {T} tag
 * @param {string} className
 * @param {...(Node | string | null | undefined | false)} children
 */
export function make(tag, className, ...children) {
  const element = document.createElement(tag);
  if (className) element.className = className;
  for (const child of children) if (child) element.append(child);
  return element;
}

/**
 * @param {string} className
 * @param {string} label
 * @param {() => void} onClick
 */
export function button(className, label, onClick) {
  return Object.assign(make("button", className, label), { type: "button", onclick: onClick });
}

/**
 * Hands over a form's text box when the form is sent, and empties it.
 * @param {HTMLInputElement} box
 * @param {(text: string) => void} onText
 */
export function onTyped(box, onText) {
  box.form?.addEventListener("submit", (event) => {
    event.preventDefault();
    if (/[\p{L}\p{N}]/u.test(box.value)) onText(box.value.trim());
    box.value = "";
  });
}

/**
 * The address of one of the daemon's routes, with the token that this page was opened with.
 * @param {string} path
 * @param {Record<string, string>} query
 */
export function route(path, query = {}) {
  const url = new URL(path, location.href);
  const token = new URLSearchParams(location.search).get("token");
  url.search = String(new URLSearchParams(token ? { ...query, token } : query));
  return url;
}

/**
 * The JSON at one of the daemon's routes.
 * @param {string} path
 * @param {Record<string, string>} [query]
 */
export async function read(path, query) {
  const response = await fetch(route(path, query));
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}
