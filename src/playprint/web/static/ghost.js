// The players: small ghosts with cameras. Each seat has a hat of its own, so colour is never the only cue.

export const COLOURS = ["#ff5a5f", "#46a0ff", "#46d782", "#ffcd3c"];
const INK = "#17142b";
const HATS = [
  "M-.6-.6L-.75-1.45-.1-.9ZM.6-.6L.75-1.45.1-.9Z",
  "M-.06-.9V-1.25H.06V-.9ZM-.2-1.35a.2.2 0 1 0 .4 0a.2.2 0 1 0-.4 0",
  "M0-.9Q-.1-1.6-.7-1.4Q-.5-1 0-.9Q.1-1.6.7-1.4Q.5-1 0-.9",
  "M-.5-.8L-.6-1.45-.25-1.15 0-1.55.25-1.15.6-1.45.5-.8Z",
].map((path) => new Path2D(path));
const BODY = new Path2D("M-1 0A1 1 0 0 1 1 0V.85Q.67 1.25.33.85Q0 1.25-.33.85Q-.67 1.25-1 .85Z");

function disc(pen, x, y, radius, colour) {
  pen.fillStyle = colour;
  pen.beginPath();
  pen.arc(x, y, radius, 0, 2 * Math.PI);
  pen.fill();
}

export function drawGhost(pen, seat, x, y, radius, { look = [0, 0], dazzled = false } = {}) {
  const [across, down] = look;
  pen.save();
  pen.translate(x, y);
  pen.scale(radius, radius);
  pen.fillStyle = COLOURS[seat];
  pen.fill(BODY);
  pen.fill(HATS[seat]);
  for (const side of [-0.38, 0.38]) {
    disc(pen, side + 0.15 * across, -0.2 + 0.1 * down, dazzled ? 0.36 : 0.29, "#fff");
    disc(pen, side + 0.27 * across, -0.2 + 0.22 * down, dazzled ? 0.05 : 0.15, INK);
  }
  pen.fillStyle = INK;
  pen.beginPath();
  pen.roundRect(0.55 * across - 0.4, 0.25 + 0.12 * down, 0.8, 0.5, 0.1);
  pen.fill();
  disc(pen, 0.65 * across, 0.5 + 0.12 * down, 0.16, "#cfe6ff");
  pen.restore();
}

export function portrait(seat, canvas = document.createElement("canvas")) {
  canvas.width = canvas.height = 200;
  drawGhost(canvas.getContext("2d"), seat, 100, 116, 70);
  return canvas;
}
