// The audio worklet behind the microphone: it posts 16-bit samples, 20 ms at a time.

const FRAME = Math.round(sampleRate / 50);

class Capture extends AudioWorkletProcessor {
  #samples = new Int16Array(FRAME);
  #filled = 0;
  #peak = 0;
  #stopped = false;

  constructor() {
    super();
    this.port.onmessage = () => (this.#stopped = true);
  }

  /** @param {Float32Array[][]} inputs */
  process(inputs) {
    for (const sample of inputs[0]?.[0] ?? []) {
      const clipped = Math.max(-1, Math.min(1, sample));
      this.#samples[this.#filled++] = clipped * 32767;
      this.#peak = Math.max(this.#peak, Math.abs(clipped));
      if (this.#filled === FRAME) {
        this.port.postMessage({ samples: this.#samples, peak: this.#peak });
        this.#filled = this.#peak = 0;
      }
    }
    return !this.#stopped;
  }
}

registerProcessor("capture", Capture);
