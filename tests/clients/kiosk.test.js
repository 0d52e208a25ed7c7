import assert from "node:assert/strict";
import { once } from "node:events";
import fs from "node:fs";
import { createServer } from "node:http";
import { test } from "node:test";

import { Daemon, ask, assertAccessible, open } from "./support.js";

/** @import { Page } from "playwright-core" */

/**
 * @param {Page} page
 * @param {string} text
 */
const card = (page, text) => page.locator(".card", { hasText: text });

/**
 * @param {Page} page
 * @param {string} name
 */
const state = (page, name) => page.locator(`body[data-state=${name}]`).waitFor();

/**
 * Notes each buffer that the page gives to the speaker, in `window.sounds`.
 * @param {Page} page
 */
function noteSounds(page) {
  return page.addInitScript(() => {
    /** @type {object[]} */
    const sounds = [];
    const { start } = AudioBufferSourceNode.prototype;
    Object.assign(window, { sounds });
    AudioBufferSourceNode.prototype.start = function (starts = 0) {
      const samples = this.buffer?.getChannelData(0) ?? new Float32Array();
      const peak = samples.reduce((most, sample) => Math.max(most, sample), 0);
      const [ends, now] = [starts + (this.buffer?.duration ?? 0), this.context.currentTime];
      sounds.push({ samples: samples.length, peak, starts, ends, now });
      start.call(this, starts);
    };
  });
}

test("a spoken question gets its card, its caption and its audio", async (t) => {
  const daemon = await Daemon.start(t);
  const microphone = daemon.recording("How much is the lemonade?");
  const { page, frames } = await open(t, daemon.url("/kiosk"), { microphone, prepare: noteSounds });
  const talk = page.getByRole("button", { name: "Talk" });
  // A starved browser can drop some of the sound. The file plays again when the microphone reopens.
  for (let turn = 1; ; turn++) {
    await talk.tap();
    await page.locator("#talk[aria-pressed=true]").waitFor();
    const { text } = await frames.until("transcript", (it) => it.final && it.turn === turn);
    if (/much is the lemonade/i.test(text)) break;
    assert.ok(turn < 3, `heard "${text}"`);
    await talk.tap();
  }

  await card(page, "$3.10").waitFor();
  await page.getByRole("heading", { name: /much is the lemonade/i }).waitFor();
  await page.locator("#caption", { hasText: "The lemonade is $3.10." }).waitFor();
  const { rate } = await frames.until("ready");
  const { samples } = await frames.until("say", ({ id }) => id === "lemonade.price");
  await frames.until("played", ({ ms }) => ms === Math.ceil((1000 * samples) / rate));
  /** @type {{ samples: number, peak: number }[]} */
  const sounds = await page.evaluate("sounds");
  assert.ok(sounds.some((sound) => sound.samples === samples && sound.peak > 0.1));
});

test("lines play with no gap, and an interruption flushes them", async (t) => {
  const daemon = await Daemon.start(t);
  const { page, frames } = await open(t, daemon.url("/kiosk"), { prepare: noteSounds });
  await ask(page, "how much is the popcorn");
  await page.waitForFunction("sounds.length === 2");
  const [first, second] = await page.evaluate("sounds");
  // The second may have come too late to join the first, if its clip had to be rendered.
  assert.ok(Math.abs(second.starts - Math.max(first.ends, second.now)) < 0.02);

  await state(page, "idle");
  await page.evaluate(() => {
    // Pressed from within the page, so that no delay of the test's lets the lines finish.
    const interrupt = () => document.getElementById("talk")?.click();
    const isSpeaking = () => document.body.dataset.state === "speaking";
    const watcher = new MutationObserver(() => isSpeaking() && (watcher.disconnect(), interrupt()));
    watcher.observe(document.body, { attributes: true });
  });
  await ask(page, "how much is the popcorn");
  await frames.until("flush");
  await state(page, "muted");
  await frames.until("played", ({ response }) => response === 2);
  const { samples } = await frames.until("say", ({ line }) => line === 1);
  const reports = frames.sent.filter(({ response, line }) => response === 2 && line === 1);
  assert.ok(reports.every(({ ms }) => ms < (1000 * samples) / 22_050));
});

test("an order goes through to its confirmation, by keyboard alone", async (t) => {
  const daemon = await Daemon.start(t);
  const { page, frames } = await open(t, daemon.url("/kiosk"));
  await ask(page, "I'd like two lemonades and a large popcorn");
  const order = card(page, "Your order");
  await order.getByText("Total $12.95", { exact: true }).waitFor();
  assert.equal(await order.locator("dt").count(), 2);
  await assertAccessible(page);

  const confirm = page.getByRole("button", { name: "Confirm" });
  for (let presses = 0; !(await confirm.evaluate((it) => it.matches(":focus"))); presses++) {
    assert.ok(presses < 10, "the button is within reach");
    await page.keyboard.press("Shift+Tab");
  }
  await page.keyboard.press("Enter");
  await order.getByText("Confirmed").waitFor();
  assert.equal((await frames.until("action.result")).status, "done");
  assert.equal(await confirm.count(), 0);
  await assertAccessible(page);
});

test("a lost connection clears the facts, and comes back by itself", async (t) => {
  const daemon = await Daemon.start(t);
  const { page } = await open(t, daemon.url("/kiosk"));
  await ask(page, "how much is the sundae");
  await card(page, "$5.50").waitFor();

  await daemon.stop();
  await page.getByText("Back in a moment.").waitFor();
  assert.equal(await card(page, "$5.50").count(), 0);
  await assertAccessible(page);

  await daemon.run();
  await page.getByRole("button", { name: "Where can I park" }).tap();
  await card(page, "Parking is free after 6 PM.").waitFor();
});

test("speech that is lost or turned away gets a notice, until the next question", async (t) => {
  const daemon = await Daemon.start(t);
  /** @type {import("playwright-core").WebSocketRoute | undefined} */
  let socket;
  const { page } = await open(t, daemon.url("/kiosk"));
  await page.routeWebSocket(/talk/, (route) => (socket = route).connectToServer());
  await page.reload();
  await state(page, "idle");

  for (const [code, words] of Object.entries({ speech_lost: "ask again", busy: "too busy" })) {
    socket?.send(JSON.stringify({ type: "error", code, message: "" }));
    await page.getByText(words).waitFor();
    assert.equal(await page.locator(".notice:visible").count(), 1);
  }
  await ask(page, "how much is the sundae");
  await card(page, "$5.50").waitFor();
  assert.equal(await page.locator(".notice:visible").count(), 0);
});

test("an item named like an HTML tag is shown as text", async (t) => {
  const daemon = await Daemon.start(t);
  const { page } = await open(t, daemon.url("/kiosk"));
  await ask(page, "how much is the mystery box");
  await page.getByRole("heading", { name: "<img src=x onerror=alert(1)>" }).waitFor();
  await ask(page, "<b>hello</b>");
  await page.getByRole("heading", { name: "<b>hello</b>" }).waitFor();
  assert.equal(await page.locator("img, b").count(), 0);
});

test("an edited fact leaves the screen", async (t) => {
  const daemon = await Daemon.start(t);
  const { page } = await open(t, daemon.url("/kiosk"));
  await ask(page, "how much is the sundae");
  await card(page, "$5.50").waitFor();
  fs.writeFileSync(daemon.store, fs.readFileSync(daemon.store, "utf8").replace("5.50", "5.75"));
  await page.waitForFunction(() => !document.body.textContent.includes("$5.50"));
});

test("it warns, and then resets, when it is left alone", async (t) => {
  const daemon = await Daemon.start(t);
  const prepare = (/** @type {Page} */ page) => page.clock.install();
  const { page, frames } = await open(t, daemon.url("/kiosk"), { prepare });
  await ask(page, "how much is the sundae");
  await frames.until("recap");
  await state(page, "idle");

  await page.clock.fastForward("21:00");
  await page.getByText("Still there?").waitFor();
  await page.keyboard.press("Shift");
  await page.clock.fastForward("45:00");
  assert.equal(await card(page, "$5.50").count(), 1);
  await page.clock.fastForward("45:00");
  await page.getByRole("heading", { name: "What would you like to know?" }).waitFor();
  await frames.until("reset");
  assert.equal(await card(page, "$5.50").count(), 0);
});

test("it says so when the live model is down, and still answers", async (t) => {
  const provider = createServer((_, response) => response.writeHead(500).end());
  await once(provider.listen(0, "127.0.0.1"), "listening");
  t.after(() => provider.close());
  const { port } = /** @type {import("node:net").AddressInfo} */ (provider.address());
  const config = `model = { kind = "openai", name = "m", url = "http://127.0.0.1:${port}/v1" }`;
  const { page } = await open(t, (await Daemon.start(t, { config })).url("/kiosk"));
  await ask(page, "we came by car so is there parking anywhere near here");
  await page.getByText("Short questions work best").waitFor();
  assert.equal(await page.locator(".card").count(), 1);
  await assertAccessible(page);
});

for (const [shape, width, height, accent, background] of /** @type {const} */ ([
  ["landscape", 1280, 800, "#17453b", "#f6f1e7"],
  ["portrait", 360, 740, "#ffd400", "#777777"],
])) {
  test(`each state is accessible in ${shape}, in the shop's colours, behind a token`, async (t) => {
    const look = `kiosk = { name = "Odeon <i>", accent = "${accent}", background = "${background}" }`;
    const daemon = await Daemon.start(t, { config: look, token: "open sesame" });
    const { page } = await open(t, daemon.url("/kiosk?token=open%20sesame"));
    await page.setViewportSize({ width, height });
    await page.getByRole("heading", { name: "Odeon <i>" }).waitFor();
    assert.equal(
      await page.evaluate("document.documentElement.style.getPropertyValue('--accent')"),
      accent,
    );
    await assertAccessible(page);

    await page.getByRole("button", { name: "Talk" }).tap();
    await page.getByText("The microphone is off.").waitFor();
    for (const [question, scene] of /** @type {const} */ ([
      ["what can I ask", "guide"],
      ["who won the football", "fallback"],
      ["what allergens are in the sundae", "answer"],
    ])) {
      await ask(page, question);
      await page.locator(`[data-scene=${scene}] .card`).waitFor();
      await assertAccessible(page);
      assert.equal(await page.evaluate("document.documentElement.scrollWidth"), width);
    }
  });
}
