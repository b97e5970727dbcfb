// The lobby, the portraits and the ending. Names only ever become text, never markup.

import { keyLabels, watchControls } from "./controls.js";
import { COLOURS, portrait } from "./ghost.js";
import { Stage } from "./stage.js";

const SEATS = [0, 1, 2, 3];
const ENDING_DELAY_MILLISECONDS = 700;

const byId = (id) => document.getElementById(id);
const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
const server = new WebSocket(`ws://${location.host}/game`);
const send = (message) => server.readyState === WebSocket.OPEN && server.send(JSON.stringify(message));
const seatPeople = watchControls((seat, held) => send({ type: "keys", seat, held }));

let stage;
let names = [];
let cards = [];
let startsAt = 0;
let lastMatch;
let endingTimer;

function card(template, seat) {
  const made = byId(template).content.firstElementChild.cloneNode(true);
  made.style.setProperty("--colour", COLOURS[seat]);
  portrait(seat, made.querySelector("canvas"));
  return made;
}

const inputs = SEATS.map((seat) => {
  const made = byId("seats").appendChild(card("seat", seat));
  for (const [action, keys] of Object.entries(keyLabels(seat))) {
    const listed = element("dd");
    listed.append(...keys.map((key) => element("kbd", key)));
    made.querySelector("dl").append(element("dt", action), listed);
  }
  return Object.assign(made.querySelector("input"), { ariaLabel: `Name of player ${seat + 1}` });
});
inputs[0].focus();

const typedNames = () => inputs.map((input) => input.value.trim() || null);

function savedMatch([match, players]) {
  const when = match.replace(/^match-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d).*/, "$1-$2-$3 $4:$5");
  const button = element("button", `${when} · ${players.join(", ")}`);
  return Object.assign(button, { type: "button", onclick: () => send({ type: "replay", match }) });
}

const handlers = {
  room(room) {
    stage = new Stage(byId("room"), room);
    requestAnimationFrame(animate);
  },

  lobby({ matches, problem }) {
    seatPeople([]);
    document.body.dataset.screen = "lobby";
    byId("problem").textContent = problem;
    byId("matches").replaceChildren(...Object.entries(matches).map(savedMatch));
    byId("saved").hidden = !byId("matches").children.length;
  },

  begin(message) {
    const isLive = message.countdown > 0;
    names = message.names;
    startsAt = performance.now() + 1000 * message.countdown;
    stage.begin(names);
    seatPeople(SEATS.filter((seat) => isLive && typedNames()[seat]));
    cards.forEach((old) => old.remove());
    cards = SEATS.map((seat) => {
      const made = byId("portraits").appendChild(card("portrait", seat));
      Object.assign(made.querySelector("b"), { textContent: names[seat], title: names[seat] });
      made.querySelector(".photos").append(...SEATS.map((other) => Object.assign(portrait(other), { hidden: other === seat })));
      return made;
    });
    clearTimeout(endingTimer);
    byId("ending").hidden = true;
    byId("hint").textContent = `${isLive ? "" : "Replay: those in the dark are shown faintly. "}Esc returns to the lobby.`;
    document.body.dataset.screen = "game";
  },

  scene(scene) {
    stage.show(scene);
    // A win ends the match early, and the clock then stops where it was.
    const seconds = Math.ceil(scene.secondsLeft || stage.before.secondsLeft - 1 / stage.room.ticksPerSecond);
    byId("clock").textContent = `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
    scene.players.forEach(({ charge, dazzled, photos }, seat) => {
      cards[seat].querySelector("progress").value = charge;
      cards[seat].classList.toggle("dazzled", dazzled > 0);
      cards[seat].querySelectorAll(".photos canvas").forEach((photo, other) => photo.classList.toggle("taken", photos.includes(other)));
    });
  },

  end({ match, winners }) {
    lastMatch = match;
    const who = new Intl.ListFormat("en").format(winners.map((seat) => names[seat]));
    byId("verdict").textContent = winners.length > 1 ? `${who} tie!` : winners.length ? `${who} wins!` : "Nobody got a photo.";
    byId("winners").replaceChildren(...winners.map((seat) => portrait(seat)));
    // A moment to see the last flash, and to stop pressing keys that would press a button.
    endingTimer = setTimeout(() => {
      seatPeople([]);
      byId("ending").hidden = false;
      byId("rematch").focus();
    }, ENDING_DELAY_MILLISECONDS);
  },
};

function animate() {
  const waiting = Math.ceil((startsAt - performance.now()) / 1000);
  byId("countdown").textContent = waiting > 0 ? waiting : "";
  if (document.body.dataset.screen === "game") stage.draw(waiting > 0);
  requestAnimationFrame(animate);
}

function start(event) {
  event.preventDefault();
  send({ type: "start", names: typedNames() });
}

server.onmessage = ({ data }) => {
  const message = JSON.parse(data);
  handlers[message.type](message);
};
server.onclose = () => handlers.lobby({ matches: {}, problem: "The server has stopped. Run playprint play again." });
byId("lobby").onsubmit = byId("rematch").onclick = start;
byId("watch").onclick = () => send({ type: "replay", match: lastMatch });
byId("leave").onclick = () => send({ type: "leave" });
addEventListener("keydown", (event) => event.code === "Escape" && send({ type: "leave" }));
