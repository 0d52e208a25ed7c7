// A browser client for Verbatim: the socket, the speaker and the microphone. It needs only
// `capture.js` beside it.

/** @import { ClientMessage } from "./types/client.js" */
/** @import { ServerMessage } from "./types/daemon.js" */

/**
 * What can be listened to: each of the daemon's events by its `type`, and four of the client's.
 * @typedef {{ [E in ServerMessage as E["type"]]: E } & {
 *   closed: undefined,
 *   playing: Say | undefined,
 *   level: number,
 *   unplugged: undefined,
 * }} Events
 */
/** @typedef {Extract<ServerMessage, { type: "say" }>} Say */
/** @typedef {{ say: Say, source: AudioBufferSourceNode, starts: number, length: number }} Queued */

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 5000;
const REPORT_MS = 250;
/** Two seconds of sound. A socket with more waiting is dead, whether or not it has closed. */
const MOST_UNSENT_BYTES = 200_000;

/** One conversation, which reconnects by itself. */
export class Client {
  #events = new EventTarget();
  #audio = new AudioContext();
  #speaker = new Speaker(
    this.#audio,
    ({ response, line }, ms) => this.send({ type: "played", response, line, ms }),
    (say) => this.#emit("playing", say),
  );
  #url;
  #retryMs = FIRST_RETRY_MS;
  /** @type {WebSocket | undefined} */
  #socket;
  /** @type {Promise<() => void> | undefined} Gives the function that closes the microphone. */
  #microphone;

  /** @param {string | URL} url The daemon's `/v1/talk`, with any token in its query. */
  constructor(url) {
    this.#url = new URL(url, location.href);
    this.#url.protocol = this.#url.protocol.replace("http", "ws");
    this.#url.searchParams.set("rate_in", String(this.#audio.sampleRate));
    this.#connect();
    // A browser plays nothing until the user has touched the page.
    for (const gesture of ["click", "keydown"]) {
      addEventListener(gesture, () => void this.#audio.resume(), { capture: true });
    }
  }

  /**
   * `playing` gives the line that is being heard, or nothing once all is quiet. `level` gives the
   * microphone's loudness from 0 to 1, and `unplugged` says that it has gone. After `closed`, the
   * next `ready` is a new conversation.
   * @template {keyof Events} T
   * @param {T} type
   * @param {(event: Events[T]) => void} listener
   */
  on(type, listener) {
    this.#events.addEventListener(type, (event) => {
      listener(/** @type {CustomEvent} */ (event).detail ?? undefined);
    });
  }

  get isOpen() {
    return this.#socket?.readyState === WebSocket.OPEN;
  }

  /**
   * Sends a frame. While the connection is down it is dropped, since the conversation is gone.
   * @param {ClientMessage} message
   */
  send(message) {
    this.#write(JSON.stringify(message));
  }

  /** @param {string} text */
  ask(text) {
    this.send({ type: "transcript", text, final: true });
  }

  /** Opens the microphone, and the daemon finds where each turn ends. It fails if that is denied. */
  async listen() {
    const opening = (this.#microphone ??= this.#openMicrophone());
    try {
      await opening;
    } catch (error) {
      if (this.#microphone === opening) this.#microphone = undefined;
      throw error;
    }
  }

  /** Closes the microphone, which ends any words under way. */
  stopListening() {
    if (!this.#microphone) return;
    this.#microphone.then((close) => close()).catch(() => {});
    this.#microphone = undefined;
    this.send({ type: "audio.end" });
  }

  #connect() {
    const socket = (this.#socket = new WebSocket(this.#url));
    socket.binaryType = "arraybuffer";
    socket.onmessage = ({ data }) => {
      if (typeof data === "string") this.#receive(JSON.parse(data));
      else this.#speaker.fill(new Int16Array(data));
    };
    socket.onclose = () => this.#reconnect(socket);
  }

  /** @param {WebSocket} socket */
  #reconnect(socket) {
    socket.onmessage = socket.onclose = null;
    socket.close();
    this.stopListening();
    this.#speaker.flush();
    this.#emit("closed", undefined);
    setTimeout(() => this.#connect(), this.#retryMs);
    this.#retryMs = Math.min(2 * this.#retryMs, LONGEST_RETRY_MS);
  }

  /** @param {ServerMessage} event */
  #receive(event) {
    if (event.type === "ready") {
      this.#retryMs = FIRST_RETRY_MS;
      this.#speaker.rate = event.rate;
    }
    if (event.type === "say") this.#speaker.expect(event);
    if (event.type === "flush") this.#speaker.flush();
    this.#emit(event.type, event);
  }

  /** @param {string | Int16Array<ArrayBuffer>} frame */
  #write(frame) {
    if (!this.#socket || !this.isOpen) return;
    if (this.#socket.bufferedAmount > MOST_UNSENT_BYTES) this.#reconnect(this.#socket);
    else this.#socket.send(frame);
  }

  /**
   * @param {keyof Events} type
   * @param {unknown} detail
   */
  #emit(type, detail) {
    this.#events.dispatchEvent(new CustomEvent(type, { detail }));
  }

  async #openMicrophone() {
    await this.#audio.audioWorklet.addModule(new URL("capture.js", import.meta.url));
    const stream = await navigator.mediaDevices.getUserMedia({
      audio: { echoCancellation: true, channelCount: 1 },
    });
    const source = this.#audio.createMediaStreamSource(stream);
    const capture = new AudioWorkletNode(this.#audio, "capture", { numberOfOutputs: 0 });
    capture.port.onmessage = ({ data }) => {
      this.#write(data.samples);
      this.#emit("level", data.peak);
    };
    source.connect(capture);
    stream.getTracks()[0]?.addEventListener("ended", () => {
      this.stopListening();
      this.#emit("unplugged", undefined);
    });
    return () => {
      capture.port.onmessage = null;
      capture.port.postMessage("stop");
      source.disconnect();
      stream.getTracks().forEach((track) => track.stop());
    };
  }
}

/** Plays lines back to back on the audio clock, and reports how much of each has been heard. */
class Speaker {
  rate = 0;
  #audio;
  #report;
  #announce;
  /** @type {Queued[]} */
  #queue = [];
  /** @type {{ say: Say, buffer: AudioBuffer, filled: number } | undefined} */
  #arriving;

  /**
   * @param {AudioContext} audio
   * @param {(say: Say, ms: number) => void} report
   * @param {(say: Say | undefined) => void} announce
   */
  constructor(audio, report, announce) {
    this.#audio = audio;
    this.#report = report;
    this.#announce = announce;
    setInterval(() => this.#reportProgress(), REPORT_MS);
  }

  /** @param {Say} say */
  expect(say) {
    if (say.samples === 0) return;
    this.#arriving = {
      say,
      buffer: this.#audio.createBuffer(1, say.samples, this.rate),
      filled: 0,
    };
  }

  /**
   * A line is played as one buffer, because frames that are resampled apart click where they join.
   * @param {Int16Array} samples
   */
  fill(samples) {
    const line = this.#arriving;
    if (!line) return;
    const floats = Float32Array.from(samples, (sample) => sample / 32768);
    line.buffer.copyToChannel(floats, 0, line.filled);
    line.filled += samples.length;
    if (line.filled < line.say.samples) return;
    this.#arriving = undefined;
    this.#play(line.say, line.buffer);
  }

  flush() {
    this.#arriving = undefined;
    this.#reportProgress();
    const dropped = this.#queue.splice(0);
    for (const { source } of dropped) {
      source.onended = null;
      source.stop();
    }
    if (dropped.length > 0) this.#announce(undefined);
  }

  /**
   * @param {Say} say
   * @param {AudioBuffer} buffer
   */
  #play(say, buffer) {
    const last = this.#queue.at(-1);
    const starts = Math.max(this.#audio.currentTime, last ? last.starts + last.length : 0);
    const source = new AudioBufferSourceNode(this.#audio, { buffer });
    source.connect(this.#audio.destination);
    source.onended = () => {
      this.#queue.shift();
      this.#report(say, Math.ceil(1000 * buffer.duration));
      this.#announce(this.#queue[0]?.say);
    };
    source.start(starts);
    this.#queue.push({ say, source, starts, length: buffer.duration });
    if (!last) this.#announce(say);
  }

  #reportProgress() {
    const line = this.#queue[0];
    if (!line) return;
    const heard = Math.min(Math.max(this.#audio.currentTime - line.starts, 0), line.length);
    this.#report(line.say, Math.floor(1000 * heard));
  }
}
