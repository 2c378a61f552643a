// Draws the tree that mining/tree_display.py describes. Text only ever enters as textContent.
const viewer = document.querySelector("[data-tree-viewer]");
const { classes, nodes, lit } = JSON.parse(document.getElementById("tree-data").textContent);
const port = viewer.querySelector(".tree-port");
const root = viewer.querySelector(".tree");
const NODES_OPEN_AT_FIRST = 12;
let zoom = 1;

function element(tag, className, text) {
  const made = document.createElement(tag);
  made.className = className;
  if (text) made.textContent = text;
  return made;
}

function percent(share) {
  if (share >= 0.995) return ">99%";
  return share < 0.005 ? "<1%" : `${Math.round(share * 100)}%`;
}

function card(node) {
  const made = element(node.children.length ? "button" : "div", "tree-node");
  const bar = element("span", "bar");
  node.chances.forEach((chance, index) => {
    const part = bar.appendChild(element("span", classes[index].colour));
    part.style.width = `${chance * 100}%`;
  });
  const best = `${classes[node.predicted].name} ${percent(node.chances[node.predicted])}`;
  made.title = node.chances.map((chance, i) => `${classes[i].name}: ${percent(chance)}`).join("\n");
  made.append(
    element("span", "soft", node.attribute),
    element("span", "test", node.test),
    bar,
    element("span", "", best),
    element("span", "soft", node.size),
  );
  if (node.part) made.append(element("span", "fw-bold", node.part));
  return made;
}

// Children are drawn only when opened, so a large tree costs nothing until it is explored.
function branch(id, isOpen) {
  const node = nodes[id];
  const item = element("li", "");
  item.classList.toggle("lit", lit.includes(id));
  item.classList.toggle("last-lit", lit.at(-1) === id);
  const face = item.appendChild(card(node));
  if (!node.children.length) return item;

  function show(open, openBelow) {
    face.setAttribute("aria-expanded", open);
    item.querySelector("ul")?.remove();
    if (!open) return;
    const list = item.appendChild(element("ul", ""));
    list.append(...node.children.map((child) => branch(child, openBelow)));
  }
  face.addEventListener("click", () => show(face.getAttribute("aria-expanded") !== "true", () => false));
  show(isOpen(id), isOpen);
  return item;
}

function openAtFirst() {
  if (lit.length) return (id) => lit.includes(id);
  // Nodes are numbered breadth first, so this opens whole upper levels.
  return (id) => id === 0 || nodes[id].children.at(-1) < NODES_OPEN_AT_FIRST;
}

function draw(isOpen) {
  root.replaceChildren(branch(0, isOpen));
}

function setZoom(wanted) {
  zoom = Math.min(2, Math.max(0.2, wanted));
  root.style.zoom = zoom;
}

function fit(smallest) {
  setZoom(1);
  setZoom(Math.max(smallest, Math.min(1, (port.clientWidth - 34) / root.scrollWidth)));
}

function bringIntoView(face) {
  const [inner, outer] = [face.getBoundingClientRect(), port.getBoundingClientRect()];
  port.scrollBy(Math.max(0, inner.right - outer.right + 24), inner.top - outer.top - outer.height / 2);
}

const actions = {
  in: () => setZoom(zoom * 1.25),
  out: () => setZoom(zoom / 1.25),
  fit: () => fit(0),
  expand: () => draw(() => true),
  collapse: () => draw(openAtFirst()),
};
for (const button of viewer.querySelectorAll("[data-tree-action]")) {
  button.addEventListener("click", actions[button.dataset.treeAction]);
}

port.addEventListener("wheel", (event) => {
  if (!event.ctrlKey) return;
  event.preventDefault();
  setZoom(zoom * Math.exp(-event.deltaY / 400));
}, { passive: false });

port.addEventListener("pointermove", (event) => {
  const dragging = event.pointerType === "mouse" && event.buttons === 1;
  port.classList.toggle("dragging", dragging);
  if (dragging) port.scrollBy(-event.movementX, -event.movementY);
});

draw(openAtFirst());
fit(0.7);
bringIntoView(root.querySelector(".last-lit > .tree-node") ?? root.querySelector(".tree-node"));
