"use strict";

const VERDICTS = ["are undecided", "play alike", "play differently"];

function wirePairs(panel, pairs) {
  const choices = [...panel.querySelectorAll("select")];
  for (const choice of choices) {
    choice.append(...pairs.names.map((name, place) => new Option(name, place)));
    choice.onchange = () => show(...choices.map((one) => Number(one.value)));
  }

  function describe(row, column) {
    if (row === column) return "are the same player";
    const entry = (matrix) => Number(matrix[row].split(" ")[column]);
    const [verdict, value] = [VERDICTS[pairs.verdicts[row][column]], entry(pairs.values)];
    if (Number.isNaN(value)) return `${verdict}: they have too little play in common.`;
    if (!pairs.details || Number.isNaN(entry(pairs.details.high))) return `${verdict} (separation ${value}).`;
    const { low, high, morePlay } = pairs.details;
    let text = `${verdict} (separation ${value}, between ${entry(low)} and ${entry(high)}).`;
    if (entry(morePlay) < 100) text += ` About ${entry(morePlay)} times the play would settle it.`;
    if (verdict === VERDICTS[2]) {
      const parts = Object.entries(pairs.aspects).map(([name, matrix]) => [name, entry(matrix)]);
      parts.sort((first, second) => second[1] - first[1]);
      text += ` By aspect: ${parts.map((part) => part.join(" ")).join(", ")}.`;
    }
    return text;
  }

  function show(row, column) {
    [choices[0].value, choices[1].value] = [row, column];
    panel.querySelector("strong").textContent = describe(row, column);
    const wanted = `${Math.min(row, column)} ${Math.max(row, column)}`;
    const explanations = [...panel.querySelectorAll("[data-explains]")];
    for (const one of explanations) one.hidden = one.dataset.explains !== wanted;
    document.getElementById("unexplained").hidden =
      pairs.verdicts[row][column] !== "2" || explanations.some((one) => !one.hidden);
  }

  const cells = document.getElementById("heat-map");
  const figure = cells.closest("figure");

  function cellAt(event) {
    const box = cells.getBoundingClientRect();
    const shares = [(event.clientY - box.top) / box.height, (event.clientX - box.left) / box.width];
    const cell = shares.map((share) => pairs.order[Math.floor(share * pairs.order.length)]);
    return cell.includes(undefined) ? null : cell;
  }

  figure.onmousemove = (event) => {
    const cell = cellAt(event);
    figure.classList.toggle("clickable", cell !== null);
    figure.title = cell ? `${pairs.names[cell[0]]} and ${pairs.names[cell[1]]} ${describe(...cell)}` : "";
  };

  function open(cell) {
    if (!cell) return;
    show(...cell);
    panel.scrollIntoView({ block: "nearest" });
  }

  figure.onclick = (event) => open(cellAt(event));
  for (const button of document.querySelectorAll("[data-pair]")) {
    button.onclick = () => open(button.dataset.pair.split(" ").map(Number));
  }
  show(0, pairs.nearest[0]);
}

const panel = document.getElementById("pair");
if (panel) wirePairs(panel, JSON.parse(document.getElementById("pairs").textContent));

document.getElementById("filter")?.addEventListener("input", (event) => {
  for (const card of document.querySelectorAll("#players article")) {
    card.hidden = !card.querySelector("h3").textContent.toLowerCase().includes(event.target.value.toLowerCase());
  }
});
