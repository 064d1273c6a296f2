const svg = /** @type {SVGSVGElement} */ (document.querySelector("svg"));
const shapes = /** @type {SVGGElement[]} */ ([...svg.querySelectorAll(".node, .edge")]);
const view = svg.viewBox.baseVal;

/** A pointer that travels further than this many pixels is dragging, not clicking. */
const CLICK_SLACK = 4;
let travelled = 0;

/**
 * Shows the details of a node or an edge, and fades whatever has nothing to do with it.
 * @param {string | undefined} id
 */
function select(id) {
  const inside = shapes.filter(({ dataset }) => dataset.id === id || dataset.within === id);
  const near = new Set(inside.map(({ dataset }) => dataset.id));
  const touching = shapes.filter(({ dataset: { id, from, to } }) => {
    return from && (near.has(id) || near.has(from) || near.has(to));
  });
  for (const { dataset } of touching) near.add(dataset.id).add(dataset.from).add(dataset.to);
  for (const { dataset } of shapes) {
    if (dataset.within && near.has(dataset.id)) near.add(dataset.within);
  }

  for (const shape of shapes) {
    shape.classList.toggle("selected", shape.dataset.id === id);
    shape.classList.toggle("near", id !== undefined && near.has(shape.dataset.id));
    shape.classList.toggle("faded", id !== undefined && !near.has(shape.dataset.id));
  }
  for (const section of document.querySelectorAll("section")) {
    section.hidden = section.id !== `about-${id ?? "project"}`;
  }
}

/** @param {Event} event */
function idUnder(event) {
  const target = /** @type {Element} */ (event.target);
  return target.closest("[data-id]")?.getAttribute("data-id") ?? undefined;
}

/**
 * The pointer's place in the picture's own units.
 * @param {MouseEvent} event
 */
function pointOf(event) {
  return new DOMPoint(event.clientX, event.clientY).matrixTransform(svg.getScreenCTM()?.inverse());
}

svg.addEventListener("pointerdown", () => {
  travelled = 0;
});

svg.addEventListener("pointermove", (event) => {
  if (event.buttons !== 1) return;
  const scale = svg.getScreenCTM()?.a ?? 1;
  travelled += Math.hypot(event.movementX, event.movementY);
  view.x -= event.movementX / scale;
  view.y -= event.movementY / scale;
});

svg.addEventListener("wheel", (event) => {
  event.preventDefault();
  const { x, y } = pointOf(event);
  const factor = Math.exp(event.deltaY / 600);
  view.x = x + (view.x - x) * factor;
  view.y = y + (view.y - y) * factor;
  view.width *= factor;
  view.height *= factor;
});

svg.addEventListener("click", (event) => {
  if (travelled < CLICK_SLACK) select(idUnder(event));
});

document.querySelector("aside")?.addEventListener("click", (event) => {
  const id = idUnder(event);
  if (id) select(id);
});

document.addEventListener("keydown", (event) => {
  if (event.key === "Escape") select(undefined);
  if (event.key === "Enter" && event.target instanceof SVGElement) select(idUnder(event));
});
