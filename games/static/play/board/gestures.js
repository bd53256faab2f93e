// Mouse, touch and keys on the stage. One pointer uses the tool. Two, the wheel and the other buttons move the camera.

const TAP_PIXELS = 8;
const KEY_PIXELS = 80;
const ARROWS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOMS = { "+": 1.5, "=": 1.5, "-": 1 / 1.5 };

/** `hand` has `paints`, and takes places on the board: `tap`, `hover`, `paint`, and then `finish` or `cancel`. */
export function listen(stage, hand) {
  const { canvas, map } = stage;
  const pointers = new Map();
  // "paint", "tap" until the pointer has moved, or "move".
  let doing = null;
  let start = null;

  const pixel = (event) => {
    const { left, top } = canvas.getBoundingClientRect();
    return [event.clientX - left, event.clientY - top];
  };
  function pinch() {
    const [[ax, ay], [bx, by] = [ax, ay]] = pointers.values();
    return { x: (ax + bx) / 2, y: (ay + by) / 2, spread: Math.hypot(ax - bx, ay - by) };
  }

  canvas.addEventListener("pointerdown", (event) => {
    canvas.setPointerCapture(event.pointerId);
    pointers.set(event.pointerId, (start = pixel(event)));
    if (doing === "paint") hand.cancel();
    doing = pointers.size > 1 || event.button !== 0 ? "move" : hand.paints ? "paint" : "tap";
    if (doing === "paint") hand.paint(stage.placeAt(...start));
  });

  canvas.addEventListener("pointermove", (event) => {
    const now = pixel(event);
    if (!pointers.has(event.pointerId)) return hand.hover(stage.placeAt(...now));
    if (doing === "tap" && Math.hypot(now[0] - start[0], now[1] - start[1]) <= TAP_PIXELS) return;
    const before = pinch();
    pointers.set(event.pointerId, now);
    if (doing === "paint") return hand.paint(stage.placeAt(...now));
    doing = "move";
    const after = pinch();
    stage.pan(after.x - before.x, after.y - before.y);
    if (before.spread && after.spread) stage.zoom(after.spread / before.spread, after.x, after.y);
  });

  function lift(event) {
    if (!pointers.delete(event.pointerId) || pointers.size) return;
    if (doing === "paint" && event.type === "pointerup") hand.finish();
    else if (doing === "paint") hand.cancel();
    else if (doing === "tap" && event.type === "pointerup") hand.tap(stage.placeAt(...start));
    doing = null;
  }
  canvas.addEventListener("pointerup", lift);
  canvas.addEventListener("pointercancel", lift);
  canvas.addEventListener("pointerleave", () => hand.hover(null));
  canvas.addEventListener("contextmenu", (event) => event.preventDefault());

  function onwheel(event) {
    event.preventDefault();
    stage.zoom(Math.exp(-event.deltaY * (event.deltaMode ? 0.05 : 0.002)), ...pixel(event));
  }
  canvas.addEventListener("wheel", onwheel, { passive: false });

  canvas.addEventListener("keydown", (event) => {
    if (event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) stage.pan(...ARROWS[event.key].map((each) => each * KEY_PIXELS));
    else if (event.key in ZOOMS) stage.zoom(ZOOMS[event.key]);
    else return;
    event.preventDefault();
  });

  for (const type of ["pointerdown", "pointermove"])
    map.addEventListener(type, (event) => {
      if (event.buttons) stage.lookAtMap(event.offsetX / map.clientWidth, event.offsetY / map.clientHeight);
    });
}
