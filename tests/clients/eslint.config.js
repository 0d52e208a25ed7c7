import js from "@eslint/js";
import globals from "globals";

export default [
  js.configs.recommended,
  { rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
  { files: ["web/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["web/capture.js"], languageOptions: { globals: globals.audioWorklet } },
  { files: ["examples/*.mjs"], languageOptions: { globals: globals.node } },
  // A test holds code for Node, and code that it hands to the page.
  { files: ["tests/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
