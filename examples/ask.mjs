// Asks the daemon a question, and prints its answer and the questions that it offers next.
// It needs no package. Node 20 needs the flag --experimental-websocket.
//
//     node examples/ask.mjs "what can I ask"

/** @import { ServerMessage } from "../web/types/daemon.js" */

const url = new URL(process.env.VERBATIM_URL ?? "ws://127.0.0.1:8765/v1/talk");
url.searchParams.set("audio", "off");

const socket = new WebSocket(url);
socket.onerror = () => fail(`cannot connect to ${url.host}`);
socket.onmessage = ({ data }) => {
  /** @type {ServerMessage} */
  const event = JSON.parse(data);
  switch (event.type) {
    case "ready":
      return socket.send(JSON.stringify({ type: "transcript", text: process.argv[2] }));
    case "say":
      return console.log(event.text);
    case "show":
      return event.chips.forEach((chip) => console.log(`[${chip.id}] ${chip.label}`));
    case "error":
      return fail(event.message);
    case "response.done":
      return socket.close();
  }
};

/** @param {string} message */
function fail(message) {
  console.error(message);
  process.exit(1);
}
