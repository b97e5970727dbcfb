// The lobby, the match and its ending.

import { keyLabels, watchControls } from "./controls.js";
import { SEATS, byId, card, connect, element, showPortraits, showScene } from "./elements.js";
import { portrait } from "./ghost.js";
import { resetLearning, showLearning } from "./learning.js";
import { Stage } from "./stage.js";

const ENDING_DELAY_MILLISECONDS = 700;
const LEARNER = -1;

const seatPeople = watchControls((seat, held) => send({ type: "keys", seat, held }));

let stage;
let names = [];
let startsAt = 0;
let lastMatch;
let endingTimer;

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
const bots = SEATS.map((seat) => Object.assign(document.querySelectorAll(".seat select")[seat], { ariaLabel: `Bot in seat ${seat + 1}` }));

const typedNames = () => inputs.map((input) => input.value.trim() || null);

function savedMatch([match, players]) {
  const when = match.replace(/^match-(\d{4})(\d\d)(\d\d)-(\d\d)(\d\d).*/, "$1-$2-$3 $4:$5");
  const button = element("button", `${when} · ${players.join(", ")}`);
  return Object.assign(button, { type: "button", onclick: () => send({ type: "replay", match }) });
}

const handlers = {
  choices({ rooms, clones }) {
    byId("level").append(...Object.entries(rooms).map(([name, description]) => new Option(`The ${name}: ${description}`, name)));
    for (const bot of bots) bot.append(...clones.map((name, place) => new Option(`Clone of ${name}`, place)));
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
    stage = new Stage(byId("room"), message.room);
    byId("room").ariaLabel = `The ${message.room.name}`;
    byId("level").value = message.room.name; // so that a rematch, even after a replay, is in this room
    stage.begin(names);
    seatPeople(SEATS.filter((seat) => isLive && typedNames()[seat]));
    showPortraits(names);
    byId("learning").hidden = !message.isLearning;
    clearTimeout(endingTimer);
    byId("ending").hidden = true;
    byId("hint").textContent = `${isLive ? "" : "Replay: those in the dark are shown faintly. "}Esc returns to the lobby.`;
    document.body.dataset.screen = "game";
  },

  scene: (scene) => showScene(stage, scene),
  school: resetLearning,
  learning: (message) => stage && showLearning(message, stage.room.ticksPerSecond),
  closed: () => handlers.lobby({ matches: {}, problem: "The server has stopped. Run playprint play again." }),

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
  const clones = bots.map((bot) => (bot.value ? Number(bot.value) : null));
  send({ type: "start", names: typedNames(), clones, level: byId("level").value });
}

const send = connect("game", handlers);
byId("teach").onclick = (event) => {
  bots.forEach((bot) => (bot.value = LEARNER));
  start(event);
};
byId("lobby").onsubmit = byId("rematch").onclick = start;
byId("watch").onclick = () => send({ type: "replay", match: lastMatch });
byId("leave").onclick = () => send({ type: "leave" });
addEventListener("keydown", (event) => event.code === "Escape" && send({ type: "leave" }));
