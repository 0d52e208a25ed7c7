// A daemon in a folder of its own, and pages on it in headless Chromium.

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

import assert from "node:assert/strict";
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import fs from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import axe from "axe-core";
import { chromium } from "playwright-core";

export const ROOT = path.join(import.meta.dirname, "../..");
export const VERBATIM = path.join(ROOT, "target/debug/verbatim");
/** Every test shares one cache, so that a line is rendered once. */
const CLIPS = path.join(ROOT, "target/tmp/clips");
/** Only a hung test waits this long. The first run also downloads the models. */
const PATIENCE_MS = 300_000;
const CHROMIUM = process.env.CHROMIUM ?? execFileSync("which", ["chromium"]).toString().trim();
// The pages need no network, so the browser's own uses of it are turned off too.
const QUIET = ["--disable-gpu", "--disable-quic", "--disable-background-networking"];

export class Daemon {
  folder = fs.mkdtempSync(path.join(tmpdir(), "verbatim-"));
  store = path.join(this.folder, "store/shop.toml");
  address = "127.0.0.1:0";
  /** @type {import("node:child_process").ChildProcess | undefined} */
  #process;
  #token = "";

  /**
   * @param {TestContext} test
   * @param {{ config?: string, token?: string }} [setup]
   */
  static async start(test, { config = "model.kind = 'keywords'", token = "" } = {}) {
    const daemon = new Daemon();
    daemon.#token = token;
    fs.cpSync(path.join(import.meta.dirname, "shop.toml"), daemon.store);
    // No wait on a busy machine is long enough to reset the conversation.
    const bake = config.includes("bake") ? "" : "bake = false";
    const settings = `${bake}\ndialog.idle_s = 3600\n${config}`;
    fs.writeFileSync(path.join(daemon.folder, "verbatim.toml"), settings);
    test.after(async () => {
      await daemon.stop();
      fs.rmSync(daemon.folder, { recursive: true });
    });
    await daemon.run();
    return daemon;
  }

  /** Starts the process, on the port that it had before if it has run. */
  async run() {
    const flags = ["--config", "verbatim.toml", "--clips", CLIPS, "--listen", this.address];
    const env = { ...process.env, VERBATIM_TOKEN: this.#token, VERBATIM_LOG: "verbatim=info" };
    const child = spawn(VERBATIM, ["serve", ...flags], { cwd: this.folder, env });
    this.#process = child;
    let log = "";
    this.address = await new Promise((resolve, reject) => {
      child.on("exit", () => reject(new Error(log)));
      child.stderr.on("data", (text) => {
        const address = /ws:\/\/(\S+)\/v1\/talk/.exec((log += text))?.[1];
        if (address) resolve(address);
      });
    });
  }

  async stop() {
    if (this.#process?.kill("SIGKILL")) await once(this.#process, "exit");
  }

  /** @param {string} route */
  url(route) {
    return `http://${this.address}${route}`;
  }

  /**
   * A WAV file of a text in the daemon's voice, with silence around it.
   * @param {string} text
   */
  recording(text) {
    const [store, file] = [path.join(this.folder, "voice"), path.join(this.folder, "voice.wav")];
    fs.mkdirSync(store);
    fs.writeFileSync(path.join(store, "voice.toml"), `lines.greeting.say = "${text}"`);
    const flags = ["--store", store, "--clips", CLIPS, "--out", file];
    execFileSync(VERBATIM, ["ask", "hello", ...flags], { cwd: this.folder });
    const wav = fs.readFileSync(file);
    const silence = (/** @type {number} */ seconds) => Buffer.alloc(seconds * wav.readUInt32LE(28));
    const padded = Buffer.concat([wav.subarray(0, 44), silence(1), wav.subarray(44), silence(2)]);
    padded.writeUInt32LE(padded.length - 8, 4);
    padded.writeUInt32LE(padded.length - 44, 40);
    fs.writeFileSync(file, padded);
    return file;
  }
}

/**
 * Opens a page, and fails the test if it throws, breaks its content policy or opens a dialog.
 * @param {TestContext} test
 * @param {string} url
 * @param {{ microphone?: string, prepare?: (page: Page) => Promise<unknown> }} [setup]
 *   Without a WAV file as the `microphone`, the page is denied one.
 */
export async function open(test, url, { microphone, prepare } = {}) {
  const heard = microphone
    ? ["--use-fake-ui-for-media-stream", `--use-file-for-fake-audio-capture=${microphone}%noloop`]
    : ["--deny-permission-prompts"];
  const args = [...QUIET, "--use-fake-device-for-media-stream", ...heard];
  const browser = await chromium.launch({ executablePath: CHROMIUM, args });
  const page = await browser.newPage({ viewport: { width: 1280, height: 800 }, hasTouch: true });
  page.setDefaultTimeout(PATIENCE_MS);

  /** @type {string[]} */
  const faults = [];
  page.on("pageerror", (error) => faults.push(error.message));
  page.on("dialog", (dialog) => faults.push(`a dialog: ${dialog.message()}`));
  page.on("console", (line) => /Security Policy/.test(line.text()) && faults.push(line.text()));
  page.on("request", (request) => {
    if (new URL(request.url()).host !== new URL(url).host) faults.push(request.url());
  });
  test.after(async () => {
    await browser.close();
    assert.deepEqual(faults, []);
  });

  const frames = new Frames();
  page.on("websocket", (socket) => {
    socket.on("framesent", ({ payload }) => frames.add(frames.sent, payload));
    socket.on("framereceived", ({ payload }) => frames.add(frames.received, payload));
  });
  await prepare?.(page);
  await page.goto(url);
  await frames.until("ready");
  return { page, frames };
}

/** The text frames on a page's socket. */
class Frames extends EventTarget {
  /** @type {Record<string, any>[]} */
  sent = [];
  /** @type {Record<string, any>[]} */
  received = [];

  /**
   * @param {object[]} side
   * @param {string | Buffer} payload
   */
  add(side, payload) {
    if (typeof payload !== "string") return;
    side.push(JSON.parse(payload));
    this.dispatchEvent(new Event("frame"));
  }

  /**
   * The first frame of a type that fits, in either direction, once there is one.
   * @param {string} type
   * @param {(frame: Record<string, any>) => boolean} fits
   */
  async until(type, fits = () => true) {
    const signal = AbortSignal.timeout(PATIENCE_MS);
    for (;;) {
      const frame = [...this.sent, ...this.received].find((it) => it.type === type && fits(it));
      if (frame) return frame;
      await once(this, "frame", { signal });
    }
  }
}

/**
 * Types a question into either page.
 * @param {Page} page
 * @param {string} text
 */
export async function ask(page, text) {
  await page.locator("form:not([inert]) #question").fill(text);
  await page.keyboard.press("Enter");
}

/**
 * Checks the page as it stands against WCAG 2.2 AA and axe's best practices.
 * @param {Page} page
 */
export async function assertAccessible(page) {
  await page.evaluate(axe.source);
  const tags = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "wcag22aa", "best-practice"];
  const options = JSON.stringify({ runOnly: tags, preload: false });
  /** @type {axe.AxeResults} */
  const { violations, passes } = await page.evaluate(`axe.run(${options})`);
  const found = violations.map(({ id, nodes }) => [id, nodes.map((node) => node.html)]);
  assert.deepEqual(found, []);
  assert.ok(passes.some(({ id }) => id === "color-contrast"));
}
