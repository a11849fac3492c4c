// BM25 orders matches, but it cannot say whether even the best one is worth showing. These weights decide that.
import { extractTerms } from "../store/terms.ts";

/** Words that turn up in goals and learnings about anything. */
const COMMON_TERMS = new Set(
  extractTerms(`add remove delete update change create write read run check get set put keep move call return show find work
    start end pass fail break build test type error bug issue problem file folder directory code line name value
    function method class module project repo repository command script src lib ts js py go rs md json new old first
    last one two more less most other same each every also again here now always before after up out over under about
    than they them their good bad right wrong way thing time take give try support handle improve clean part case
    добавить добавь добавлять удалить удали обновить обнови изменить создать написать напиши запускать запусти проверить
    тест ошибка файл код проект функция команда новый всегда здесь перед после при если есть быть
    añadir agregar prueba archivo código proyecto siempre`),
);

/** One Chinese or Japanese term is two characters, and often no word at all. */
const IS_FRAGMENT = /^.$|^\d+$|[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}]/u;

/** A term that occurs in this many of a project's learnings says little about any one of them. */
const MIN_COMMON_FREQUENCY = 25;

/** A distinctive term counts twice as much as a common one. */
export const weighTerm = (term: string, frequency: number) =>
  frequency >= MIN_COMMON_FREQUENCY || COMMON_TERMS.has(term) || IS_FRAGMENT.test(term) ? 1 : 2;

/** The weight of shared terms that makes a learning relevant. A longer goal needs more, since it shares more by chance. */
export const minRelevantWeight = (termCount: number) => Math.max(2, Math.ceil(Math.log2(termCount)) - 1);
