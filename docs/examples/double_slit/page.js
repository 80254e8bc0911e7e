import init, { Experiment } from "./double_slit.js";

// The wavenumbers, in radians a cell, of a click and of the slowest and fastest drag.
const USUAL = 0.9;
const SLOWEST = 0.4;
const FASTEST = 1.4;

const canvas = document.querySelector("canvas");
const arrow = document.querySelector("line");
const status = document.querySelector("[role=status]");

/** The cell under the pointer. */
function cellOf(event) {
  const scale = canvas.width / canvas.clientWidth;
  return { x: event.offsetX * scale, y: event.offsetY * scale };
}

/** Launches a packet at the start, and another whenever the pointer aims one. */
function aimWithPointer(experiment) {
  const source = { x: 70, y: canvas.height / 2 };
  const launch = (from, to, wavenumber) => {
    const angle = Math.atan2(to.y - from.y, to.x - from.x);
    experiment.launch(from.x, from.y, wavenumber * Math.cos(angle), wavenumber * Math.sin(angle));
  };
  launch(source, { ...source, x: canvas.width }, USUAL);

  let start = null;
  const showArrow = (end) => {
    const ends = { x1: start.x, y1: start.y, x2: end.x, y2: end.y, visibility: "visible" };
    Object.entries(ends).forEach(([name, value]) => arrow.setAttribute(name, value));
  };
  canvas.onpointerdown = (event) => {
    canvas.setPointerCapture(event.pointerId);
    start = cellOf(event);
  };
  canvas.onpointermove = (event) => start && showArrow(cellOf(event));
  canvas.onpointerup = (event) => {
    if (!start) return;
    const end = cellOf(event);
    const length = Math.hypot(end.x - start.x, end.y - start.y);
    if (length < 4) launch(source, end, USUAL);
    else launch(start, end, Math.min(SLOWEST + length / 100, FASTEST));
  };
  canvas.onlostpointercapture = () => {
    start = null;
    arrow.setAttribute("visibility", "hidden");
  };
}

async function run() {
  await init();
  const experiment = await Experiment.open();
  [canvas.width, canvas.height] = Experiment.size();
  arrow.ownerSVGElement.setAttribute("viewBox", `0 0 ${canvas.width} ${canvas.height}`);
  status.textContent = `It runs on ${experiment.backend()}.`;
  aimWithPointer(experiment);

  const context = canvas.getContext("2d");
  for (;;) {
    context.putImageData(new ImageData(await experiment.frame(), canvas.width), 0, 0);
    await new Promise(requestAnimationFrame);
  }
}

run().catch((error) => {
  status.textContent = `It stopped: ${error.message}`;
});
