/**
 * A Ukrainian stemmer. It cuts one inflectional ending, then evens out the sounds that alternate
 * inside a paradigm: стіл/стола, річка/річці, будинок/будинку, рівень/рівня, роблю/робить.
 */
const VOWEL = /[аеєиіїоуюя]/;

const NOUN_ENDINGS = `ами ями ові еві єві ах ях ам ям ом ем єм ою ею єю ів їв ей ий ій ого ього ому ьому им ім их іх
  ими іми ої ьої ьою їй їм їх їми а я у ю е є и і ї о ь й`;
const VERB_ENDINGS = `увати ювати ував ював увала ювала увало ювало ували ювали ую юю уєш юєш ує ює уємо юємо уєте юєте ують юють
  уй уйте юйте уючи юючи ати яти ити іти ути ать ять ить іть їть уть ють ають яють іють ає яє іє аю яю аєш яєш аємо яємо
  аєте яєте айте яйте аючи яючи ячи ачи учи ючи ивши авши еш єш иш емо ємо имо імо ете єте ите ав яв ив ув
  ала яла ила іла ула ало яло ило іло уло али яли или іли ули їти їв їла їли оти еть єть уєть юєть аєть яєть ено ано увано`;

const ENDINGS = new Set(`${NOUN_ENDINGS} ${VERB_ENDINGS}`.split(/\s+/));
const LONGEST = Math.max(...[...ENDINGS].map((ending) => ending.length));

const ALTERNATIONS: [RegExp, string][] = [
  // What is left of an ending, or is cut as one from the word's other forms (каналу, but канали).
  [/(?<=.{4})(?:[аиія]л|[аи]т|[аеио]м|[аиі]в|[аеиіїоуя]й?)$/, ""],
  [/(?<=.)іст$/, "ост"],
  // Doubled consonants: завдання/завдань, подорож/подорожжю.
  [/(.)\1$/, "$1"],
  // The vowel that comes and goes.
  [/(?<=[аеєиіїоуюя].*[^аеєиіїоуюя])(?:[ое](?=к$)|е(?=[цнлр]$))|ь(?=[кц]$)/, ""],
  // The л that verbs insert after a labial.
  [/(?<=..[бпвмф])л$/, ""],
  [/(?<=.)дж$/, "д"],
  // к and г soften before і.
  [/(?<=..)ц$/, "к"],
  [/(?<=..[оу])з$/, "г"],
  // і of a closed syllable is о in an open one.
  [/(?<=[^аеєиіїоуюя])і(?=[^аеєиіїоуюя]$)/, "о"],
];

export function stemUkrainian(form: string): string {
  let stem = form.replaceAll("'", "").replaceAll("ґ", "г");
  if (stem.length < 3) return stem;
  // A reflexive verb is a word of its own, so its particle is set aside and put back.
  const reflexive = stem.length > 5 && /[аеєиіоуюявьшй]с[яь]$/.test(stem);
  if (reflexive) stem = stem.slice(0, -2);
  stem = withoutEnding(stem);
  for (const [pattern, replacement] of ALTERNATIONS) stem = stem.replace(pattern, replacement);
  return reflexive ? `${stem}ся` : stem;
}

/** Cuts the longest ending that leaves a syllable, and three letters unless the ending is a single one. */
function withoutEnding(word: string): string {
  for (let length = Math.min(LONGEST, word.length - 2); length > 0; length--) {
    const stem = word.slice(0, -length);
    if (ENDINGS.has(word.slice(-length)) && VOWEL.test(stem) && (stem.length > 2 || length === 1)) return stem;
  }
  return word;
}
