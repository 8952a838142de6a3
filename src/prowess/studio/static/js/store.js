// The API client, and the catalog data that all screens share.

import { h, showToast } from "./dom.js";

export async function callApi(path, body) {
  const request = body && {
    method: "POST",
    headers: { "content-type": "application/json" },
    body: JSON.stringify(body),
  };
  const response = await fetch(`api/${path}`, request).catch(() => {
    throw new Error("The studio is not running.");
  });
  if (response.ok) return response.json();
  const errorBody = await response.json().catch(() => ({}));
  const message = errorBody.error ?? `The studio returned HTTP ${response.status}.`;
  throw Object.assign(new Error(message), { isConflict: response.status === 409 });
}

/** Return the result of `callback`, or show its error in a toast and return undefined. */
export async function runWithErrorToast(callback) {
  try {
    return await callback();
  } catch (error) {
    showToast(error.message, "bad");
  }
}

export const store = { catalog: null, schema: null };
export const KIND_LABELS = {
  actors: "actor",
  abilities: "ability",
  effects: "effect",
  montages: "montage",
  attributes: "attribute",
  tags: "tag",
  states: "state",
  calculations: "calculation",
  profiles: "profile",
  scenarios: "scenario",
  encounters: "encounter",
};
export const renderKindBadge = (kind) => h("span.kind", { class: kind }, KIND_LABELS[kind]);
export const isEditable = (kind) =>
  Boolean(store.catalog.path) && Object.hasOwn(store.schema.kinds, kind);
export const getAssetNames = (kind) => store.catalog.assets[kind].map(([name]) => name);

export const buildRouteUrl = (...segments) =>
  `#/${segments.map((segment) => encodeURIComponent(segment.toWellFormed())).join("/")}`;
export const renderAssetLink = (kind, name) =>
  h("a", { href: buildRouteUrl("catalog", kind, name) }, name);
