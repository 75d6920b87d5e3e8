// The page's one state. Every change goes through `update`, which draws the whole page again.

export const state = {
  /** What the founder has said. It mirrors the URL, so a link restores it and Back undoes a change. */
  query: new URLSearchParams(location.search),
  /** GetIndex's answer. */
  index: null,
  /** The latest list that arrived: its query and request, its answer, the paper's model's, the one on the
   * investor who was asked about, and by their keys why some inputs were refused. */
  shown: null,
  busy: true,
  /** What failed, and the function that tries it again. */
  failure: null,
  /** The box that is being typed in: its key and text, its options, the active one, and whether newer ones are due. */
  draft: null,
  /** The open investor's record, with the deals that have been fetched so far, or its error. */
  profile: null,
  /** The link that was last copied. */
  copied: "",
  /** The investor who was excluded last, until that is undone or the list changes again. */
  excluded: null,
};

let draw;
let isDrawing = false;

export function drawWith(drawPage) {
  draw = drawPage;
}

/** Drawing can take the focus from a box, whose handler then comes here. So that waits its turn. */
export function update(changes) {
  Object.assign(state, changes);
  if (isDrawing) return queueMicrotask(update);
  isDrawing = true;
  try {
    draw(state);
  } finally {
    isDrawing = false;
  }
}

/** Gives a function that runs tasks, and lets only the newest of them change the state. */
export function newestOnly() {
  let newest;
  return async (task) => {
    const mine = (newest = Symbol());
    const changes = await task();
    if (mine === newest) update(changes);
  };
}
