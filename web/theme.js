// Puts the shop's two colours on the page, with text colours that meet WCAG AA on any pair.

const AA = 4.5;
/** Softer than black and white, so they are tried first. One of the last two always passes. */
const INKS = ["#1d2321", "#fffdf8", "#000000", "#ffffff"];
const CARD = "#ffffff";

/** @param {{ accent: string, background: string }} colours Each as `#rrggbb`. */
export function applyTheme({ accent, background }) {
  const properties = {
    "--accent": accent,
    "--on-accent": readable(accent, INKS),
    "--background": background,
    "--on-background": readable(background, INKS),
    "--accent-on-card": readable(CARD, [accent, ...INKS]),
  };
  for (const [name, colour] of Object.entries(properties)) {
    document.documentElement.style.setProperty(name, colour);
  }
}

/**
 * @param {string} ground
 * @param {string[]} inks
 */
function readable(ground, inks) {
  return inks.find((ink) => contrast(ground, ink) >= AA) ?? "#000000";
}

/** @param {string[]} pair */
function contrast(...pair) {
  const levels = pair.map((colour) => luminance(colour) + 0.05);
  return Math.max(...levels) / Math.min(...levels);
}

/** @param {string} colour */
function luminance(colour) {
  const linear = (/** @type {number} */ at) => {
    const channel = parseInt(colour.slice(at, at + 2), 16) / 255;
    return channel <= 0.04045 ? channel / 12.92 : ((channel + 0.055) / 1.055) ** 2.4;
  };
  return 0.2126 * linear(1) + 0.7152 * linear(3) + 0.0722 * linear(5);
}
