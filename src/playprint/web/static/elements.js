// What the game's page and the survey's share. Names only ever become text, never markup.

import { COLOURS, portrait } from "./ghost.js";

export const SEATS = [0, 1, 2, 3];
export const byId = (id) => document.getElementById(id);
export const element = (tag, textContent) => Object.assign(document.createElement(tag), { textContent });
export const minutes = (seconds) => `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;

export function card(template, seat) {
  const made = byId(template).content.firstElementChild.cloneNode(true);
  made.style.setProperty("--colour", COLOURS[seat]);
  portrait(seat, made.querySelector("canvas"));
  return made;
}

export function showPortraits(names) {
  document.querySelectorAll(".portrait").forEach((old) => old.remove());
  for (const seat of SEATS) {
    const made = byId("portraits").appendChild(card("portrait", seat));
    Object.assign(made.querySelector("b"), { textContent: names[seat], title: names[seat] });
    made.querySelector(".photos").append(...SEATS.map((other) => Object.assign(portrait(other), { hidden: other === seat })));
  }
}

export function showScene(stage, scene) {
  stage.show(scene);
  // A win ends the match early, and the clock then stops where it was.
  const secondsBefore = stage.before?.secondsLeft ?? 0;
  byId("clock").textContent = minutes(Math.ceil(scene.secondsLeft || Math.max(secondsBefore - 1 / stage.room.ticksPerSecond, 0)));
  document.querySelectorAll(".portrait").forEach((card, seat) => {
    const { charge, dazzled, photos } = scene.players[seat];
    card.querySelector("progress").value = charge;
    card.classList.toggle("dazzled", dazzled > 0);
    card.querySelectorAll(".photos canvas").forEach((photo, other) => photo.classList.toggle("taken", photos.includes(other)));
  });
}

export function connect(route, handlers) {
  const server = new WebSocket(`ws://${location.host}/${route}`);
  server.onmessage = ({ data }) => {
    const message = JSON.parse(data);
    handlers[message.type](message);
  };
  server.onclose = () => handlers.closed();
  return (message) => server.readyState === WebSocket.OPEN && server.send(JSON.stringify(message));
}
