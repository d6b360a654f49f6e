// Calls to the server. An error has the server's own words, and a status unless there was no answer.

const PATIENCE = 20_000; // milliseconds, after which a save counts as unanswered and is sent again

async function call(method, path, body, signal) {
  const json = body && !(body instanceof FormData);
  let response;
  try {
    response = await fetch(new URL(`/v1/${path}`, location.origin), {
      method,
      signal,
      body: json ? JSON.stringify(body) : body,
      headers: json ? { "Content-Type": "application/json" } : {},
    });
  } catch {
    throw new Error("the server does not answer");
  }
  if (response.ok) return response;
  const { error } = await response.json().catch(() => ({ error: response.statusText }));
  throw Object.assign(new Error(error), { status: response.status });
}

const ask = async (...request) => (await call(...request)).json();

export const queue = () => ask("GET", "bundles");
export const bundle = (id) => ask("GET", `bundles/${id}`);
export const save = (id, decision) => ask("PUT", `bundles/${id}`, decision, AbortSignal.timeout(PATIENCE));
export const remove = ({ id, revision }) => call("DELETE", `bundles/${id}?revision=${revision}`);
export const unlock = (id, password) => call("POST", `bundles/${id}/password`, { password });
export const parts = async (id, options) => (await call("GET", `bundles/${id}/parts?${options}`)).blob();
export const proposal = (id, first, last) => ask("GET", `bundles/${id}/type?first_page=${first}&last_page=${last}`);
export const splitAgain = () => call("POST", "bundles/split-again");
export const picture = (id, page, size) => `/v1/bundles/${id}/pages/${page}?size=${size}`;

export const groups = (whole) => ask("GET", `groups?whole=${whole}`);
export const name = (documents, type) => ask("POST", "groups/name", { documents, type });
export const unname = (changes) => call("POST", "groups/undo", changes);
export const types = () => ask("GET", "types");
export const rename = (from, to) => call("POST", "types/rename", { old: from, new: to });
export const training = () => ask("GET", "training");
export const train = () => call("POST", "training");
export const stopTraining = () => call("DELETE", "training");
export const promote = () => call("POST", "training/promote");

export function add(file) {
  const form = new FormData();
  form.append("file", file, file.name);
  return ask("POST", "bundles", form);
}
