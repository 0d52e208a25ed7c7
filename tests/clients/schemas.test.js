import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import fs from "node:fs";
import path from "node:path";
import { test } from "node:test";

import { Ajv2020 } from "ajv/dist/2020.js";
import { parse } from "smol-toml";

import { Daemon, ROOT, VERBATIM, ask, open } from "./support.js";

/**
 * A function that gives what one of the daemon's schemas finds wrong with a value.
 * @param {string} name
 */
function schema(name) {
  const printed = JSON.parse(execFileSync(VERBATIM, ["schema", name]).toString());
  const validate = new Ajv2020({ validateFormats: false, allowUnionTypes: true }).compile(printed);
  return (/** @type {unknown} */ value) =>
    validate(JSON.parse(JSON.stringify(value))) ? null : validate.errors;
}

/** @param {string} file */
const read = (file) => parse(fs.readFileSync(path.join(ROOT, file), "utf8"));

test("the store's schema takes real stores, and refuses mistakes", () => {
  const faults = schema("store");
  assert.equal(faults(read("store/garden.toml")), null);
  assert.equal(faults(read("tests/clients/shop.toml")), null);
  assert.equal(faults(parse("hours.open = 'mon-fri 09:00-17:00'")), null);
  assert.ok(faults(parse("fields.price.type = 'cash'")));
  assert.ok(faults(parse("[line.wifi]")));
});

test("the configuration's schema takes the default file, and refuses mistakes", () => {
  const faults = schema("config");
  assert.equal(faults(read("config/verbatim.toml")), null);
  assert.equal(faults(parse("model.level = 2\nkiosk.accent = '#AA0000'")), null);
  for (const wrong of ["model.level = 4", "kiosk.accent = 'red'", "server.port = 80"]) {
    assert.ok(faults(parse(wrong)), wrong);
  }
});

test("the frames of a real conversation fit the protocol's schemas", async (t) => {
  const { page, frames } = await open(t, (await Daemon.start(t)).url("/kiosk"));
  await ask(page, "how much is the sundae");
  await frames.until("recap");
  await ask(page, "I'd like a large popcorn");
  await page.getByRole("button", { name: "Cancel" }).click();
  await frames.until("action.result");

  assert.deepEqual(frames.sent.map(schema("client")).filter(Boolean), []);
  assert.deepEqual(frames.received.map(schema("daemon")).filter(Boolean), []);
  assert.ok(schema("client")({ type: "tap" }));
});
