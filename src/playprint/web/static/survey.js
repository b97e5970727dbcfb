// The recognition study. After the first match, the page is told only what happened in the room.

import { byId, connect, element, showPortraits, showScene } from "./elements.js";
import { Stage } from "./stage.js";

let stage;
let colours;
let match;
let timer;

function option(name, value) {
  const label = element("label", value);
  label.prepend(Object.assign(element("input"), { type: "radio", name, value, required: true }));
  return label;
}

function watch() {
  let tick = 0;
  clearInterval(timer);
  stage.begin(match.labels ?? colours);
  timer = setInterval(() => {
    showScene(stage, match.scenes[tick++]);
    if (tick < match.scenes.length) return;
    clearInterval(timer);
    byId("next").disabled = false;
  }, 1000 / stage.room.ticksPerSecond);
}

function animate() {
  if (document.body.dataset.screen === "game") stage.draw(Boolean(match.labels));
  requestAnimationFrame(animate);
}

function leave(farewell) {
  clearInterval(timer);
  byId("lobby").reset();
  byId("farewell").textContent = farewell;
  document.body.dataset.screen = "lobby";
}

const send = connect("survey", {
  room(room) {
    stage = new Stage(byId("room"), room);
    requestAnimationFrame(animate);
  },

  welcome(message) {
    colours = message.colours;
    byId("participant").append(...message.players.map((name, place) => new Option(name, place)));
    byId("colours").append(...colours.map((colour) => option("colour", colour)));
    byId("confidences").append(...message.confidences.map((level) => option("confidence", level)));
    byId("questions").why.maxLength = message.longestReason;
  },

  match(message) {
    match = message;
    showPortraits(match.labels ?? colours);
    byId("questions").reset();
    byId("heading").textContent = `Match ${match.number + 1} of ${match.last + 1}`;
    byId("problem").textContent = "";
    byId("asked").hidden = byId("asked").disabled = Boolean(match.labels);
    byId("study").hidden = !match.labels;
    byId("next").disabled = true;
    document.body.dataset.screen = "game";
    watch();
  },

  problem({ problem }) {
    byId("problem").textContent = problem;
    byId("next").disabled = false;
  },

  thanks: () => leave("Thank you. Your answers are saved, and the next person can begin."),
  closed: () => leave("The server has stopped. The answers already sent are saved."),
});

byId("again").onclick = watch;
byId("lobby").onsubmit = (event) => {
  event.preventDefault();
  byId("farewell").textContent = "The bots are playing…";
  send({ type: "join", participant: Number(byId("participant").value) });
};
byId("questions").onsubmit = (event) => {
  event.preventDefault();
  byId("next").disabled = true;
  const { colour, confidence, why } = Object.fromEntries(new FormData(byId("questions")));
  send(match.labels ? { type: "ready" } : { type: "choose", match: match.number, colour, confidence, why: why.toWellFormed() });
};
