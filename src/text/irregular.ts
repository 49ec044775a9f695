/**
 * The commonest forms that no suffix rule reaches. Each group is a dictionary form followed by its irregular forms.
 * Forms that are as often another word ("left", "saw", "bit", "стали") are not listed.
 */
const GROUPS: Record<string, string> = {
  en: `be am is are was were been, have has had, do does did done, go goes went gone, say said, make made, take took taken,
    get got gotten, give gave given, come came, see seen, know knew known, think thought, find found, tell told,
    become became, begin began begun, bring brought, build built, buy bought, catch caught, choose chose chosen,
    break broke broken, deal dealt, draw drew drawn, drive drove driven, eat ate eaten, fall fell fallen, feel felt,
    fight fought, fly flew flown, forget forgot forgotten, forbid forbade forbidden, freeze froze frozen, grow grew grown,
    hang hung, hear heard, hide hid hidden, hold held, keep kept, lead led, lose lost, mean meant, meet met, pay paid,
    ride rode ridden, rise risen, run ran, seek sought, sell sold, send sent, shoot shot, show shown, sing sang sung, sit sat,
    sleep slept, speak spoke spoken, spend spent, stand stood, steal stole stolen, stick stuck, strike struck,
    swim swam swum, teach taught, throw threw thrown, understand understood, wake woke woken, wear wore worn,
    write wrote written, rewrite rewrote rewritten, overwrite overwrote overwritten, override overrode overridden,
    rebuild rebuilt, child children, man men, woman women, person people, foot feet, tooth teeth, mouse mice,
    goose geese, life lives, wife wives, knife knives, half halves, shelf shelves, wolf wolves, index indices,
    matrix matrices, vertex vertices, appendix appendices, analysis analyses, hypothesis hypotheses,
    parenthesis parentheses, crisis crises, criterion criteria, phenomenon phenomena, radius radii, schema schemata,
    good better best, bad worse worst, big bigger biggest, large larger largest, small smaller smallest,
    high higher highest, long longer longest, short shorter shortest, old older oldest, new newer newest,
    fast faster fastest, slow slower slowest, easy easier easiest, early earlier earliest, great greater greatest`,
  ru: `быть был была было были будет будут буду будем будешь будете, человек люди людей людям людьми людях,
    ребенок дети детей детям детьми детях, год лет, день дня дню днем дне дни дней дням днями днях,
    идти иду идет идем идут шел шла шло шли, найти найду найдет найдут нашел нашла нашли найди найдите,
    прийти придет придут пришел пришла пришли, выйти выйдет выйдут вышел вышла вышли,
    войти войдет войдут вошел вошла вошли, перейти перейдет перейдите перешел перешла перешли,
    мочь могу может можем можете могут мог могла могло могли, хотеть хочу хочет хочешь хотим хотите хотят,
    брать беру берет берут, взять возьму возьмет возьмут возьмите, искать ищу ищет ищем ищут ищите,
    писать пишу пишет пишут пишите, выбрать выберу выберет выберут выберите, жить живу живет живут,
    время времени временем времена времен временам временами временах, имя имени именем имена имен именам именами именах,
    мать матери матерью матерей, дочь дочери дочерью дочерей, друг друзья друзей друзьям друзьями,
    сын сыновья сыновей, отец отца отцу отцом отце отцы отцов, окно окон, число чисел, письмо писем,
    угол угла углу углом углы углов, узел узла узлу узлом узле узлы узлов узлам узлами узлах,
    уровень уровня уровню уровнем уровне уровни уровней уровнях, корень корня корню корнем корне корни корней,
    ячейка ячеек, настройка настроек, церковь церкви церквей, хороший лучше лучший, плохой хуже худший`,
  uk: `бути був була було були буде будуть буду будемо є, людина люди людей людям людьми людях,
    дитина діти дітей дітям дітьми дітях, день дня дню днем дні днів дням днями днях,
    тиждень тижня тижню тижнем тижні тижнів, рік року році роком роки років рокам роками роках,
    іти йти іде йде ідуть йдуть ішов йшов ішла йшла ішли йшли, знайти знайде знайдуть знайшов знайшла знайшли,
    могти можу може можемо можете можуть міг могла могло могли, хотіти хочу хоче хочеш хочемо хочете хочуть,
    брати беру бере беруть, взяти візьму візьме візьмуть, писати пишу пише пишуть, казати кажу каже кажуть,
    сказати скажу скаже скажуть, жити живу живе живуть жив жила жили, стати стане стануть став стала стало стали,
    мати має мають маю маємо маєте мав, ім'я імені іменем імена імен іменами, око очі очей очима очах,
    вікно вікон, число чисел, річ речі речей речами, ніч ночі ночей, кінець кінця кінці кінцем кінців,
    добрий кращий краще, поганий гірший гірше`,
};

const tables = new Map(
  Object.entries(GROUPS).map(([language, groups]) => {
    const pairs = groups.split(",").flatMap((group) => {
      const [regular, ...forms] = group.trim().split(/\s+/);
      return forms.map((form) => [form, regular] as const);
    });
    return [language, new Map(pairs)];
  }),
);

/** The dictionary form of an irregular form; any other form comes back as it is. */
export function regularOf(form: string, language: string): string {
  return tables.get(language)?.get(form) ?? form;
}
