// The words that may be dropped from round a JSON answer. A sentence must match as a whole, and no pattern has room
// for a word of the model's own, which might say that the JSON is made up or only a part. Other words are asked for again.

const LONGEST_TEXT = 400;

const MARKDOWN = /(?:```+|~~~+)(?:json[c5]?|javascript|js|python)?|[`*#]|^-{3,}$/gm;
const END_OF_SENTENCE = /[.!?:;]|\n/;
const LEFT_OUT = /\.\s*\./;

const ASSENT = "sure thing|sure|certainly|of course|absolutely|okay|ok|alright|got it|great|done|no problem";
const ADJECTIVE = "requested|extracted|structured|formatted|final|complete|json";
const NOUN = "json|answer|results?|output|response|record|object|data|details|information|list|summary";
const AS_ASKED = "you asked for|you requested|as requested|in json|in json format|as json";
/** Such as "the requested data in JSON format". */
const THE_ANSWER = `(?:the |your |a )?(?:(?:${ADJECTIVE}) ){0,2}(?:${NOUN})(?: (?:${AS_ASKED})){0,2}`;
const MORE_HELP = "need anything else|need any (?:changes|more help)|have any (?:other |more |further )?questions";

const SENTENCES = [
  ASSENT,
  `(?:here's|(?:here|below) (?:is|are)) ${THE_ANSWER}`,
  "here (?:it is|you go|you are)",
  `${THE_ANSWER}(?: is| are)?`,
  "(?:i )?hope (?:this|that|it) helps",
  `(?:please )?(?:let me know|feel free to ask) if you (?:${MORE_HELP})`,
  "(?:is there |do you need )?anything else(?: i can help (?:you )?with)?",
  "(?:can|may) i help (?:you )?with anything else",
];
const PLEASANTRY = new RegExp(`^(?:(?:${ASSENT}), )?(?:${SENTENCES.join("|")})?$`);

/** Whether text before or after the JSON holds nothing but Markdown's marks, such as a fence, and pleasantries. */
export function isOnlyPleasantries(text: string): boolean {
  if (text.length > LONGEST_TEXT || LEFT_OUT.test(text)) return false;
  const words = text.toLowerCase().replaceAll("’", "'").replace(MARKDOWN, "");
  return words.split(END_OF_SENTENCE).every((sentence) => PLEASANTRY.test(sentence.trim()));
}
