import { equal, type Json, type JsonObject, setOwn } from "../../json/value.js";
import { quote } from "../messages/wording.js";
import { withoutEdgeTokens } from "../rules/template-token.js";
import {
  isOtherKindOfPath,
  isOtherKindOfPattern,
  type Meaning,
  meaningOf,
  suitsGroup,
  TEMPLATE_TOKEN,
} from "./aliases.js";
import { type Fix, hasWrongKeys, OMIT, type Site } from "./rule.js";

/** A stray key that may stand for an absent field. */
interface Claim {
  readonly key: string;
  readonly field: string;
  readonly value: Json;
  readonly byAlias: boolean;
}

/** Gives each absent field the stray key that stands for it. Keys that disagree about a field all stay as they are. */
export function rename(site: Site<JsonObject>, byAlias: boolean): Fix | undefined {
  const meanings = site.strays.map((key) => ({ key, meaning: meaningOf(key, site.shape, site.call.aliases) }));
  if (!meanings.some(({ meaning }) => meaning.byAlias === byAlias && meaning.fields.length > 0)) return undefined;
  const claims = meanings.map(({ key, meaning }) => claimOf(key, meaning, site)).filter((claim) => claim !== undefined);
  const granted = undisputed(claims).filter((claim) => claim.byAlias === byAlias);
  return granted.length > 0 ? grant(granted, site.value) : undefined;
}

function claimOf(key: string, { fields, byAlias }: Meaning, site: Site<JsonObject>): Claim | undefined {
  const { value: object, shape, call } = site;
  const [field, rival] = fields.filter((name) => !Object.hasOwn(object, name));
  if (field === undefined || rival !== undefined) return undefined;
  // The key may as well repeat a field that was sent, or be an entry of a record.
  if (!shape.required.has(field) && (fields.length > 1 || shape.extraKeys === "record")) return undefined;
  // Where the schema welcomes more keys, one with a name of its own is data.
  if (byAlias && shape.extraKeys === "open" && !hasWrongKeys(site)) return undefined;
  if (byAlias && isOtherKindOfPath(key, field, shape.field(field), call.toolName)) return undefined;
  if (byAlias && isOtherKindOfPattern(key, field, shape)) return undefined;

  const value = valueUnder(key, object);
  const fitted = call.asField(site, field, value);
  if (fitted === undefined) return undefined;
  const suits = fitted === OMIT ? hasWrongKeys(site) : !byAlias || suitsGroup(key, field, value, fitted);
  return suits ? { key, field, value, byAlias } : undefined;
}

/** Tokens on the key show whose tokens are on the value, whatever the model is called. */
function valueUnder(key: string, object: JsonObject): Json {
  const value = object[key] ?? null;
  return typeof value === "string" && TEMPLATE_TOKEN.test(key) ? (withoutEdgeTokens(value) ?? value) : value;
}

function undisputed(claims: readonly Claim[]): readonly Claim[] {
  if (claims.length < 2) return claims;
  const lastValues = new Map(claims.map(({ field, value }) => [field, value]));
  const disputes = claims.filter(({ field, value }) => !equal(value, lastValues.get(field) ?? null));
  const disputed = new Set(disputes.map(({ field }) => field));
  return claims.filter(({ field }) => !disputed.has(field));
}

function grant(claims: readonly Claim[], sent: JsonObject): Fix {
  const byKey = new Map(claims.map((claim) => [claim.key, claim]));
  const value: JsonObject = {};
  const copies: Json[] = [];
  for (const key of Object.keys(sent)) {
    const claim = byKey.get(key) ?? { field: key, value: sent[key] ?? null };
    if (Object.hasOwn(value, claim.field)) copies.push(claim.value);
    else setOwn(value, claim.field, claim.value);
  }
  const stripped = claims.filter((claim) => claim.value !== sent[claim.key]);
  return {
    value,
    copies,
    converts: { from: stripped.map(({ key }) => sent[key] ?? null), to: stripped.map((claim) => claim.value) },
    changes: claims.map(({ key, field }) => `sent the key ${quote(key)}, ran with ${quote(field)}`),
  };
}
