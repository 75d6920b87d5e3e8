// Calls to the scorer. A token, once given, lasts as long as the tab and never enters a URL.

const TIMEOUT_MS = 15000;

async function post(path, request, read) {
  // A header cannot hold every character. Without those, a mistyped token is refused like any other.
  const token = sessionStorage.getItem("token")?.replace(/[^ -~]/g, "?");
  let response;
  try {
    response = await fetch(path, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(TIMEOUT_MS),
    });
    if (response.ok) return await read(response);
  } catch {
    throw new Error("The server cannot be reached.");
  }
  const { code, message } = await response.json().catch(() => ({}));
  throw Object.assign(new Error(message ?? `The server answered with status ${response.status}.`), { code });
}

export const call = (method, request = {}) =>
  post(`firstcheck.v1.ScorerService/${method}`, request, (response) => response.json());

export const spreadsheet = (request) => post("shortlist.csv", request, (response) => response.blob());

export const setToken = (token) => sessionStorage.setItem("token", token.trim());

export const hasToken = () => sessionStorage.getItem("token") !== null;
