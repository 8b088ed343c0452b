// A display and no more: it draws the updates that the viewer sends, and sends input back.
// docs/contributing/web-viewer.md has the protocol, and display/event.h the codes.

/**
 * @typedef {[x: number, y: number, width: number, height: number]} Rectangle
 * @typedef {[width: number, height: number]} Size
 * @typedef {{kind: "jpeg" | "png" | "overlay", place: Rectangle, bytes: number}} Part
 * @typedef {{parts: Part[], picture: Size, overlay: Size, area: Rectangle, clear: boolean,
 *     exact: boolean, fullScreen: boolean, title: string}} Header
 * @typedef {{x: number, y: number}} Point
 */

const MAX_SIDE = 8192;
const MAX_PIXELS = 4096 * 2304;
const MAX_TEXT = 60;
const CLOSE_ENDED = 4000;
const DOUBLE_CLICK_MS = 400;
const FIRST_RETRY_MS = 250;
const LAST_RETRY_MS = 2000;

const picture = /** @type {HTMLCanvasElement} */ (document.getElementById("picture"));
const overlay = /** @type {HTMLCanvasElement} */ (document.getElementById("overlay"));
const statusLine = /** @type {HTMLElement} */ (document.getElementById("status"));

// ---- The connection ----

/** @type {WebSocket | undefined} */
let socket;
let retryMs = FIRST_RETRY_MS;

/** @param {{type: string} & Record<string, string | number | boolean>} message */
function send(message) {
    if (socket?.readyState === WebSocket.OPEN) socket.send(JSON.stringify(message));
}

/** A very large window gets fewer pixels than it has. */
function pixelRatio() {
    const fitting = Math.sqrt(MAX_PIXELS / ((innerWidth + 1) * (innerHeight + 1)));
    return Math.min(devicePixelRatio, fitting, MAX_SIDE / Math.max(innerWidth, innerHeight));
}

/** @type {(value: number, low: number, high: number) => number} */
const clamp = (value, low, high) => Math.min(Math.max(value, low), high);

function sendShape() {
    const ratio = pixelRatio();
    send({
        type: "shape",
        width: Math.max(1, Math.round(innerWidth * ratio)),
        height: Math.max(1, Math.round(innerHeight * ratio)),
        ratio: clamp(ratio, 0.5, 8),
        visible: !document.hidden && innerWidth > 0 && innerHeight > 0,
    });
}

function connect() {
    const opened = new WebSocket(location.href.replace(/^http/, "ws").replace(/#.*/, ""));
    let drawn = Promise.resolve();
    socket = opened;
    opened.binaryType = "arraybuffer";
    opened.onopen = sendShape;
    opened.onmessage = (/** @type {MessageEvent<ArrayBuffer>} */ { data, timeStamp }) => {
        const decoded = decode(data);
        drawn = drawn
            .then(async () => {
                const { header, images } = await decoded;
                if (socket === opened) {
                    draw(header, images);
                    send({ type: "shown", held: Math.max(0, performance.now() - timeStamp) });
                    retryMs = FIRST_RETRY_MS;
                }
                for (const image of images) image.close();
            })
            .catch(() => opened.close()); // a new connection starts from nothing
    };
    opened.onclose = ({ code }) => {
        socket = undefined;
        if (code === CLOSE_ENDED) {
            statusLine.textContent = "The viewer has ended.";
            return;
        }
        statusLine.textContent = "The viewer does not answer, or has too many pages. Reconnecting";
        setTimeout(connect, retryMs);
        retryMs = Math.min(2 * retryMs, LAST_RETRY_MS);
    };
}

// ---- Drawing ----

/** @param {ArrayBuffer} data */
async function decode(data) {
    const length = new DataView(data).getUint32(0, true);
    /** @type {Header} */
    const header = JSON.parse(new TextDecoder().decode(new Uint8Array(data, 4, length)));
    let end = 4 + length;
    const images = header.parts.map(({ kind, bytes }) => {
        end += bytes;
        const type = kind === "jpeg" ? "image/jpeg" : "image/png";
        const file = new Blob([new Uint8Array(data, end - bytes, bytes)], { type });
        return createImageBitmap(file, { colorSpaceConversion: "none" });
    });
    return { header, images: await Promise.all(images) };
}

/** @param {HTMLCanvasElement} canvas */
function contextOf(canvas) {
    return /** @type {CanvasRenderingContext2D} */ (canvas.getContext("2d"));
}

/** @type {(size: Size, keep: boolean) => void} */
function resizePicture([width, height], keep) {
    if (!width || (picture.width === width && picture.height === height)) return;
    const old = document.createElement("canvas");
    if (keep) {
        [old.width, old.height] = [picture.width, picture.height];
        contextOf(old).drawImage(picture, 0, 0);
    }
    [picture.width, picture.height] = [width, height];
    if (keep) contextOf(picture).drawImage(old, 0, 0, width, height);
}

/** The screen has another page's shape while that page leads, and is then scaled to fit. */
function screenScale() {
    const ratio = pixelRatio();
    const fits = Math.min(innerWidth / overlay.width, innerHeight / overlay.height);
    return Math.abs(fits * ratio - 1) < 0.005 || !Number.isFinite(fits) ? 1 / ratio : fits;
}

/** @type {(canvas: HTMLCanvasElement, area: Rectangle) => void} */
function place(canvas, area) {
    const [left, top, width, height] = area.map((pixels) => `${pixels * screenScale()}px`);
    Object.assign(canvas.style, { left, top, width, height });
}

function toggleFullScreen() {
    const root = document.documentElement;
    const change = document.fullscreenElement
        ? document.exitFullscreen()
        : root.requestFullscreen();
    change.catch(() => {}); // a frame around the page may forbid it
}

/** @type {(header: Header, images: ImageBitmap[]) => void} */
function draw(header, images) {
    resizePicture(header.picture, header.parts[0]?.kind === "png");
    if (header.clear) [overlay.width, overlay.height] = header.overlay;
    header.parts.forEach((part, index) => {
        const context = contextOf(part.kind === "overlay" ? overlay : picture);
        if (part.kind === "overlay") context.clearRect(...part.place);
        context.drawImage(/** @type {ImageBitmap} */ (images[index]), ...part.place);
    });
    place(picture, header.area);
    place(overlay, [0, 0, overlay.width, overlay.height]);
    picture.dataset.exact = String(header.exact);
    const title = header.title ? `${header.title} - rastrum` : "rastrum";
    if (document.title !== title) document.title = title;
    statusLine.textContent = "";
    if (header.fullScreen) toggleFullScreen();
}

// ---- The mouse and fingers ----

/** @type {Map<number, Point>} */
const fingers = new Map();
let pointer = { x: 0, y: 0 };
let heldButtons = 0;
let lastPress = { x: 0, y: 0, at: -Infinity, button: 0 };

/** @param {MouseEvent | KeyboardEvent} event */
function modifiersOf({ shiftKey, ctrlKey, altKey, metaKey }) {
    return +shiftKey | (+ctrlKey << 1) | (+altKey << 2) | (+metaKey << 3);
}

/** @param {MouseEvent} event */
function pointOf({ clientX, clientY }) {
    return { x: clientX * pixelRatio(), y: clientY * pixelRatio() };
}

/** @type {(a: Point, b: Point) => number} */
const distance = (a, b) => Math.hypot(a.x - b.x, a.y - b.y);

/** @type {(event: PointerEvent, button: number) => number} */
function countClicks(event, button) {
    const reach = (event.pointerType === "touch" ? 30 : 5) * pixelRatio();
    const soon = event.timeStamp - lastPress.at < DOUBLE_CLICK_MS;
    const second = soon && button === lastPress.button && distance(pointer, lastPress) < reach;
    lastPress = { ...pointer, at: second ? -Infinity : event.timeStamp, button };
    return second ? 2 : 1;
}

/** @type {(event: PointerEvent, buttons: number) => void} */
function setButtons(event, buttons) {
    for (const button of [1, 2, 4]) {
        if (!((buttons ^ heldButtons) & button)) continue;
        const down = (buttons & button) !== 0;
        const clicks = down ? countClicks(event, button) : 1;
        send({ type: "button", ...pointer, button, down, clicks, modifiers: modifiersOf(event) });
    }
    heldButtons = buttons & 7;
}

/** @param {PointerEvent} event */
function movePointer(event) {
    const from = pointer;
    pointer = pointOf(event);
    const [dx, dy] = [pointer.x - from.x, pointer.y - from.y];
    if (!dx && !dy) return;
    send({ type: "move", ...pointer, dx, dy, held: heldButtons, modifiers: modifiersOf(event) });
}

/** @type {(from: Point, to: Point, other: Point) => void} */
function pinch(from, to, other) {
    const doublings = Math.log2((distance(to, other) + 1) / (distance(from, other) + 1));
    const [x, y] = [(to.x + other.x) / 2, (to.y + other.y) / 2];
    send({ type: "pinch", x, y, dx: (to.x - from.x) / 2, dy: (to.y - from.y) / 2, doublings });
}

/** One finger is the left button, until a second joins it. @param {PointerEvent} event */
function onFinger(event) {
    const from = fingers.get(event.pointerId);
    const to = pointOf(event);
    if (event.type === "pointerdown") {
        fingers.set(event.pointerId, to);
        if (fingers.size === 1) movePointer(event);
        else lastPress.at = -Infinity;
        setButtons(event, fingers.size === 1 ? 1 : 0);
    } else if (event.type !== "pointermove") {
        fingers.delete(event.pointerId);
        setButtons(event, 0);
    } else if (from) {
        fingers.set(event.pointerId, to);
        const other = [...fingers.values()].find((finger) => finger !== to);
        if (heldButtons) movePointer(event);
        else if (other && fingers.size === 2) pinch(from, to, other);
    }
}

/** @param {PointerEvent} event */
function onPointer(event) {
    if (event.type === "pointerdown") {
        focus(); // for the keys, in a notebook's frame
        document.body.setPointerCapture(event.pointerId);
    }
    if (event.pointerType === "touch") return onFinger(event);
    if (event.type !== "pointercancel") movePointer(event);
    setButtons(event, event.buttons);
}

/** A touchpad's pinch comes as the wheel with Ctrl, in small steps. @param {WheelEvent} event */
function onWheel(event) {
    event.preventDefault();
    const pinched = event.ctrlKey && Math.abs(event.deltaY) < 50;
    const perStep = [pinched ? 16 : 100, 3, 1][event.deltaMode] ?? 1;
    send({
        type: "wheel",
        ...pointOf(event),
        dx: clamp(event.deltaX / perStep, -100, 100),
        dy: clamp(-event.deltaY / perStep, -100, 100),
        modifiers: modifiersOf(event),
    });
}

// ---- Keys ----

const NAMED_KEYS = new Map([
    ...Object.entries({ Backspace: 8, Tab: 9, Enter: 13, Escape: 27, Delete: 127 }),
    ...["ArrowLeft", "ArrowRight", "ArrowUp", "ArrowDown", "Home", "End", "PageUp", "PageDown"]
        .concat(Array.from({ length: 12 }, (_, index) => `F${index + 1}`))
        .map((name, index) => /** @type {[string, number]} */ ([name, 0x110000 + index])),
]);

/** @param {KeyboardEvent} event */
function onKey(event) {
    const down = event.type === "keydown";
    const types = [...event.key].length === 1;
    const command =
        (event.ctrlKey || event.metaKey || event.altKey) && !event.getModifierState("AltGraph");
    // These are the browser's. Ctrl+C would quit the viewer.
    if (["F5", "F11"].includes(event.key) || (command && event.key.toLowerCase() === "c")) return;
    if (!command) event.preventDefault();
    send({
        type: "key",
        key: (types ? event.key.toLowerCase().codePointAt(0) : NAMED_KEYS.get(event.key)) ?? 0,
        position: /^(?:Key|Digit)(.)$/.exec(event.code)?.[1]?.toLowerCase().charCodeAt(0) ?? 0,
        down,
        repeat: event.repeat,
        modifiers: modifiersOf(event),
    });
    if (down && types && !command)
        send({ type: "text", text: event.key, modifiers: modifiersOf(event) });
}

/** @param {ClipboardEvent} event */
function onPaste(event) {
    const printable = (event.clipboardData?.getData("text") ?? "").replace(/[\p{Cc}\p{Cs}]/gu, "");
    send({ type: "text", text: [...printable].slice(0, MAX_TEXT).join("") });
}

function onBlur() {
    heldButtons = 0;
    fingers.clear();
    send({ type: "blur" });
}

/** A window that moves to a denser monitor keeps its size, and has no event of its own. */
function watchPixelRatio() {
    sendShape();
    const query = matchMedia(`(resolution: ${devicePixelRatio}dppx)`);
    query.addEventListener("change", watchPixelRatio, { once: true });
}

addEventListener("pointerdown", onPointer);
addEventListener("pointermove", onPointer);
addEventListener("pointerup", onPointer);
addEventListener("pointercancel", onPointer);
document.body.addEventListener("pointerleave", () => send({ type: "leave" }));
addEventListener("contextmenu", (event) => event.preventDefault());
addEventListener("wheel", onWheel, { passive: false });
addEventListener("keydown", onKey);
addEventListener("keyup", onKey);
document.addEventListener("paste", onPaste);
addEventListener("blur", onBlur);
addEventListener("resize", sendShape);
document.addEventListener("visibilitychange", sendShape);
watchPixelRatio();
connect();
