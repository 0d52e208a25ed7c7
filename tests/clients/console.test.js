import assert from "node:assert/strict";
import fs from "node:fs";
import { test } from "node:test";

import { Daemon, ask, assertAccessible, open } from "./support.js";

test("a turn shows its path, its IDs and its times", async (t) => {
  const { page } = await open(t, (await Daemon.start(t)).url("/"));
  await ask(page, "how much is the sundae");
  const turn = page.locator(".turn");
  await turn.getByText(/^route \d+\.\d ms$/).waitFor();
  const text = await turn.innerText();
  for (const part of ["The sundae is $5.50.", "sundae.price", "answer", "via rule"]) {
    assert.ok(text.includes(part), text);
  }
});

test("a wrong reply is cancelled and corrected", async (t) => {
  const { page, frames } = await open(t, (await Daemon.start(t)).url("/"));
  await page.getByLabel("The customer asks").fill("how much is the sundae");
  await page.getByLabel("You reply").fill("It's only two dollars.");
  await page.getByRole("button", { name: "Send reply" }).click();

  await page.getByText("cancelled: mismatch").waitFor();
  const correction = page.locator(".response", { hasText: "The correction:" });
  await correction.getByText("The sundae is $5.50.").waitFor();
  assert.equal(await page.locator(".guarded q").innerText(), "It's only two dollars.");
  assert.ok(!JSON.stringify(frames.received).includes("two dollars"));
  await assertAccessible(page);
});

test("the store can be searched and played, and shows its baking and its errors", async (t) => {
  const daemon = await Daemon.start(t, { config: "bake = true", token: "sesame" });
  const { page } = await open(t, daemon.url("/?token=sesame"));
  await page.getByText("The <img src=x onerror=alert(1)> is $9.00.").waitFor();
  await page.getByLabel("Find a line").fill("sundae price");
  await page.waitForFunction(() => document.querySelectorAll("#lines li").length === 1);
  await page.getByRole("button", { name: "Play" }).click();
  await page.getByRole("button", { name: "Replay" }).waitFor();
  await page.getByText(/^Baked (\d+) of \1 lines$/).waitFor();

  const good = fs.readFileSync(daemon.store, "utf8");
  fs.writeFileSync(daemon.store, good.replace("5.50", "dear"));
  await page.getByText(/shop\.toml:\d+: items\.sundae\.price/).waitFor();
  await assertAccessible(page);
  fs.writeFileSync(daemon.store, good.replace("5.50", "5.75"));
  await page.getByText("The sundae is $5.75.").waitFor();
  await page.getByText("The store has errors").waitFor({ state: "hidden" });
});
