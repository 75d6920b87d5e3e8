// Calls to the scorer. A token, once given, lasts as long as the tab and never enters a URL.

export async function call(method, request = {}) {
  const token = sessionStorage.getItem("token");
  let response;
  try {
    response = await fetch(`firstcheck.v1.ScorerService/${method}`, {
      method: "POST",
      headers: { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) },
      body: JSON.stringify(request),
      signal: AbortSignal.timeout(15000),
    });
  } catch {
    throw new Error("The server cannot be reached.");
  }
  const body = await response.json().catch(() => ({}));
  if (response.ok) return body;
  const message = body.message ?? `The server answered with status ${response.status}.`;
  throw Object.assign(new Error(message), { code: body.code });
}

export function setToken(token) {
  sessionStorage.setItem("token", token.trim());
}
