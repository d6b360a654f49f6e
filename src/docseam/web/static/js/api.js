// Calls to the server. An error has the server's own words, and a status unless there was no answer.

async function call(method, path, body) {
  const json = body && !(body instanceof FormData);
  let response;
  try {
    response = await fetch(new URL(`/v1/bundles${path}`, location.origin), {
      method,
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

export const queue = async () => (await call("GET", "")).json();
export const bundle = async (id) => (await call("GET", `/${id}`)).json();
export const save = async (id, decision) => (await call("PUT", `/${id}`, decision)).json();
export const remove = ({ id, revision }) => call("DELETE", `/${id}?revision=${revision}`);
export const parts = async (id) => (await call("GET", `/${id}/parts`)).blob();
export const splitAgain = () => call("POST", "/split-again");
export const picture = (id, page, size) => `/v1/bundles/${id}/pages/${page}?size=${size}`;

export async function add(file) {
  const form = new FormData();
  form.append("file", file, file.name);
  return (await call("POST", "", form)).json();
}
