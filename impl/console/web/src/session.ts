import { createContext } from "preact";
import { useContext } from "preact/hooks";
import { api, ok, sessionKey, type Schema } from "./api";
import { forgetAllKept, keepFor } from "./kept";

export const Caller = createContext<Schema["Access"]>({ id: "", owner: false, scopes: [] });

export type Need = Schema["Scope"] | "owner";

/** A test of whether whoever is signed in holds all of some scopes. The server decides; this only hides what it would refuse. */
export function useHolds() {
  const caller = useContext(Caller);
  return (...needs: Need[]) => needs.every((need) => (need === "owner" ? caller.owner : caller.scopes.includes(need)));
}

async function redeem(code: string) {
  const session = await ok(api.POST("/v1/console/sessions", { body: { code } }));
  localStorage.setItem(sessionKey, session.token);
}

/** Who is signed in, after spending the link in the address, if there is one. */
export async function findCaller() {
  const code = new URLSearchParams(location.hash.slice(1)).get("code");
  if (code) {
    history.replaceState(null, "", location.pathname);
    await redeem(code).catch((error) => localStorage.getItem(sessionKey) || Promise.reject(error));
  }
  if (!localStorage.getItem(sessionKey)) return null;
  const caller = await ok(api.GET("/v1/me"));
  keepFor(caller.id);
  return caller;
}

/** Trades a pasted token for a session. */
export async function signIn(pasted: string) {
  const token = pasted.replace(/^\s*bearer\s+|["'\s]/gi, "");
  if (!/^[\w-]+$/.test(token)) throw new Error("That is not a token. One starts with ffb_.");
  const link = await ok(api.POST("/v1/console/links", { headers: { Authorization: `Bearer ${token}` } }));
  await redeem(link.code);
}

/** What the browser keeps in place of its session after a sign-out. A session that has merely lapsed is removed. */
const signedOut = "";

export async function signOut() {
  const headers = { Authorization: `Bearer ${localStorage.getItem(sessionKey)}` };
  // The other tabs hear of it first. One that met the ended session would take it for a lapse, and keep its text.
  localStorage.setItem(sessionKey, signedOut);
  try {
    await ok(api.DELETE("/v1/console/sessions/current", { headers }));
  } finally {
    forgetAllKept();
    location.assign("/console/");
  }
}

/** All of a browser's tabs share one session, so each follows when another signs in or out. */
export function followOtherTabs() {
  if (localStorage.getItem(sessionKey) === signedOut) forgetAllKept(); // this tab may have been loading at the time
  addEventListener("storage", ({ key, newValue }) => {
    if (key !== sessionKey) return;
    if (newValue === signedOut) forgetAllKept();
    location.reload();
  });
}
