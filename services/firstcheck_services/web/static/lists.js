// Fetching the list for what the founder has said.

import { call } from "./api.js";
import { PAGE_SIZE, WHY_NOT, inputsOf, paperModelOf, requestOf } from "./inputs.js";
import { newestOnly, state, update } from "./state.js";

const loadList = newestOnly();
let loading;

const isRefusal = (error) => error.code === "INVALID_ARGUMENT";

/** By key, why the server refuses each input that it cannot use, found by asking with each alone. */
async function refusalsOf(index, query) {
  const given = inputsOf(index, query).filter(({ key, control }) => query.has(key) && control !== "switch");
  const asked = given.map(({ key }) => call("Recommend", requestOf(index, query, (input) => input.key === key)).then(
    () => [],
    (error) => (isRefusal(error) ? [[key, error.message]] : []),
  ));
  return Object.fromEntries((await Promise.all(asked)).flat());
}

async function answersFor(index, query, refused = {}) {
  const usable = ({ key }) => !(key in refused);
  const request = requestOf(index, query, usable);
  const model = query.has("compare") && paperModelOf(index);
  const unfiltered = requestOf(index, query, (input) => usable(input) && input.changesScores);
  const [answer, paper, whyNot] = await Promise.all([
    call("Recommend", { ...request, explain: true }),
    model && call("Recommend", { ...request, model, page_size: PAGE_SIZE }),
    query.has(WHY_NOT.key) && call("Recommend", { ...unfiltered, only_investors: [query.get(WHY_NOT.key)], explain: true }),
  ]);
  return { query, request, answer, paper, whyNot, refused };
}

/** The index comes first each time, since the server's may have changed. */
export function refresh() {
  const { query } = state;
  update({ busy: true });
  return (loading = loadList(async () => {
    let { index } = state;
    try {
      index = await call("GetIndex");
      const shown = await answersFor(index, query).catch(async (error) => {
        if (!isRefusal(error)) throw error;
        return answersFor(index, query, await refusalsOf(index, query));
      });
      return { index, shown, busy: false, failure: null };
    } catch (error) {
      return { index, busy: false, failure: { error, retry: isRefusal(error) ? null : refresh } };
    }
  }));
}

/** Wait until the list is the one for the query, trying again if it failed. Tells whether it is. */
export async function upToDate() {
  if (state.failure && !state.busy) refresh();
  while (state.busy) await loading;
  return !state.failure;
}
