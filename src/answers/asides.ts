// The words that may be dropped from round a JSON answer. Each sentence must be of a known kind, and hold no doubt.

export const LONGEST_ASIDE = 400;

const anyOf = (words: string): string => `(?:${words.trim().replace(/\s+/g, "|").replaceAll("_", " ")})`;
const anyWord = (words: string): RegExp => new RegExp(String.raw`\b${anyOf(words)}\b`);

// Markup, code, or a sign that something was left out.
const NOT_WORDS = /[<>={}[\]…]|\.\./;
const FENCE = /(?:```+|~~~+)\w*|[`*#]|^-{3,}$/gm;
const END_OF_SENTENCE = /[.!?:;](?!\w)|\n/;
const ASSENT = new RegExp(
  `^(?:${anyOf("sure_thing sure certainly of_course absolutely okay ok alright all_right got_it great perfect done yes understood no_problem thanks thank_you enjoy")}\\b[\\s,—–-]*)+`,
);

const NOUN = anyOf("json answers? results? output response records? object data details information list summary");
const ADJECTIVE = anyOf("the this that my your final requested extracted structured complete full json");
const DESCRIBES = anyOf("for of about you in as matches follows conforms contains includes lists has is_valid");
const MADE = anyOf("extracted found generated created prepared formatted converted compiled parsed classified");
const PRESENTS = [
  anyWord("here's here_is here_are here_you here_it_is below as_follows the_following as_requested"),
  new RegExp(`(?:^|, )(?:${ADJECTIVE} ){0,4}${NOUN}(?: is| are| ${DESCRIBES}\\b.*)?$`),
  new RegExp(`(?:^|, )i(?:'ve| have)? ${MADE}\\b`),
  /(?:^|, )(?:that's|that is|this is) (?:it|all|everything|(?:the|your)(?: \w+){1,3}(?: you (?:asked for|requested))?)$/,
  /(?:^|, )(?:the|your)(?: \w+){1,3} (?:is|are)$/,
];
const OFFERS = new RegExp(
  `^(?:please |just |i |i'd be |i'm )?${anyOf("let_me_know feel_free hope_th(?:is|at) hope_it would_you_like do_you_(?:want|need) is_there_anything anything_else if_you_(?:need|want|have) happy_to glad_to can_help")}\\b`,
);

/** These say that the JSON is not the answer, or not all of it. */
const DOUBT = anyWord(`
  examples? samples? e\\.g instance placeholders? dummy mock fake ficti\\w+ hypothetic\\w+ illustrat\\w+ made.up invent\\w* imagin\\w+
  guess\\w* assum\\w+ estimat\\w+ approximat\\w+ rough\\w* template skeleton draft demo stub generic typical random defaults? empty blank
  partial\\w* incomplete truncated omit\\w* missing rest remaining first wrong incorrect invalid errors? fail\\w* outdated old previous
  earlier original different another other_than similar closest nearest alternative instead real actual\\w* correct_(?:one|values?)
  sorry unfortunately unable nothing none however but (?:al)?though except unverified verify (?:double.)?check unsure uncertain unknown
  memory knowledge replace fill ignore disregard you_(?:sent|gave|wrote) input
  (?:is|here's|are)_(?:the|an?|your)_(?:\\w+_)?(?:schema|format|structure|shape)
`);
/** These cast doubt too, except in an offer of more help. */
const HEDGE = anyWord(`
  not \\w+n't no never cannot without if unless would \\w+'d could might may should maybe perhaps probabl\\w+ likely possibl\\w+
  only some few part more like think believe seems? best try attempt
`);

/** Whether text before or after the JSON is no more than a fence, and words that leave the answer as it is. */
export function isAside(text: string): boolean {
  if (text.length > LONGEST_ASIDE || NOT_WORDS.test(text)) return false;
  const words = text.toLowerCase().replaceAll("’", "'").replace(FENCE, "");
  return !DOUBT.test(words) && words.split(END_OF_SENTENCE).every(isPleasantry);
}

function isPleasantry(written: string): boolean {
  const sentence = written.trim().replace(ASSENT, "");
  if (sentence === "" || OFFERS.test(sentence)) return true;
  return !HEDGE.test(sentence) && PRESENTS.some((pattern) => pattern.test(sentence));
}
