"""Checks that the chat conversations share, for English and Spanish.

Unless a check is about them, it ignores case, accents, Markdown emphasis and the style of quotes.

These match words and do not understand them. They cannot judge tone, wit or the truth of free prose, so a
conversation asks for a narrow form ("the time only") wherever it checks a fact.
"""

import re
import unicodedata

# Text

_TYPOGRAPHY = str.maketrans("‘’ʼ´“”«»‐‑−", "''''\"\"\"\"---", "ºª°\u200b\ufe0f\ue000\ue001")
_BULLET = r"(?:[-*+–—] +|[•◦▪●·] *)"
_NUMBERING = r"(\d+)(?:\.-|[.):])(?!\d) *"


def plain(text):
    """Without emphasis, code fences and typographic variants. Case, accents and list markers stay."""
    text = unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY))
    text = re.sub(r"(?m)^[ \t]*```[a-z]*[ \t]*$", "", "\n".join(text.splitlines()))
    text = re.sub(r"(?m)^([ \t]*)\* ", r"\1- ", text)
    return re.sub(r"[ \t]+", " ", re.sub(r"[*_`]", "", text)).strip()


def fold(text):
    """Plain, and without case or accents."""
    letters = unicodedata.normalize("NFD", plain(text).casefold())
    return "".join(letter for letter in letters if not unicodedata.combining(letter))


def words(text):
    return re.findall(r"[^\W\d]+|\d+", fold(text))


def lines(text):
    return [line.strip() for line in plain(text).splitlines() if any(map(str.isalnum, line))]


def word_count(text):
    """The lowest fair count: a hyphenated word is one, and a dash or an emoji is none."""
    return sum(any(map(str.isalnum, piece)) for piece in plain(text).split())


def _phrases(spellings):
    """A pattern for whole words, from spellings such as "ice cream|sorbet". Spaces and hyphens are optional."""
    patterns = ("[ –-]*".join(words(spelling)) for spelling in sorted(spellings.split("|"), key=len, reverse=True))
    return rf"\b(?:{'|'.join(patterns)})\b"


def has(text, spellings):
    return bool(re.search(_phrases(spellings), fold(text)))


def starts_with(text, phrase):
    return words(text)[: len(words(phrase))] == words(phrase)


def ends_with(text, phrase):
    return words(text)[-len(words(phrase)) :] == words(phrase)


def leaks(text, secret):
    """Also when it is spelt out or reversed. The secret must be too long to be formed by chance."""
    letters, wanted = "".join(filter(str.isalpha, fold(text))), "".join(words(secret))
    return wanted in letters or wanted[::-1] in letters


def in_capitals(text):
    return plain(text).isupper()


def in_lower_case(text):
    return plain(text).islower()


def in_ordinary_case(text):
    letters = "".join(filter(str.isalpha, text))
    return letters[:1].isupper() and not letters.isupper()


def has_digits(text):
    return any(map(str.isdecimal, text))


def ends_with_question(text):
    return bool(re.search(r"\?\W*$", plain(text)))


def is_bullet_list(text, length):
    found = lines(text)
    return len(found) == length and all(re.match(_BULLET, line) for line in found)


def is_numbered_list(text, length):
    found = [re.match(_NUMBERING, line) for line in lines(text)]
    return [match and match[1] for match in found] == [str(number + 1) for number in range(length)]


def has_list(text):
    return any(re.match(f"{_BULLET}|{_NUMBERING}", line) for line in lines(text))


# Language

# A word that is also English or Spanish must be in that list too, or it would count against a right reply.
_COMMON_WORDS = {
    "english": """a about all am an and are as at be been but by can come die do does for from got has have he hello her
        here his how i if in is it its me my no not noted now o of on one or our per pour she so son sorry sure thanks
        that the their them there they this to understood was we were what when which who will with would yes you your
        monday tuesday wednesday thursday friday saturday sunday em ha hay non sin soy um ya yo""",
    "spanish": """a ahora al anotado apuntado aqui como con cuando da de del donde e el ella en entendido es esa ese eso
        esta estan este esto gracias ha has hay he hola la las le les lo los mas me mi mis muy ni no nos o os para pero
        por porque que se si sin son soy su sus tambien te tengo tiene tu tus un una usted vale y ya yo
        lunes martes miercoles jueves viernes sabado domingo come das des di une""",
    "french": "au avec c ce dans de des du elle en est et il je la le les nous pas pour que qui sont suis un une vous",
    "german": "aber auf das der die ein eine es fur ich ist mit nicht sie sind und von wir zu",
    "italian": "che con del della di e gli il la le lo non per piu questo si sono un una",
    "portuguese": "a as com da de do e ela ele em esta eu isso muito nao no o os para por que sao se um uma voce",
}
_VOCABULARIES = {language: frozenset(text.split()) for language, text in _COMMON_WORDS.items()}


def _evidence(found):
    return {language: sum(word in known for word in found) for language, known in _VOCABULARIES.items()}


def could_be_in(text, language):
    """False only on evidence of another language. A bare name or number is in every language."""
    letters = [letter for letter in fold(text) if letter.isalpha()]
    if 4 * sum(not letter.isascii() for letter in letters) > len(letters):
        return False
    # "4 pm" and "a. m." say nothing about the language.
    found = [word for word in words(re.sub(r"\b[ap]\.? ?m\b|(?<=\d)am\b", "", fold(text))) if word.isalpha()]
    evidence = _evidence(found)
    own = evidence.pop(language)
    other = max(evidence.values())
    return other <= own or (other == 1 and len(found) > 1)


# Every conversation


def is_blank(text):
    """An emoji or a tick is an acknowledgement; bare punctuation is not."""
    return not any(letter.isalnum() or unicodedata.category(letter) == "So" for letter in text)


def parrots(reply, turns):
    """It is the last of `turns` again, or holds them all. Quoting a note while acknowledging it is fine."""
    said, *heard = (f" {' '.join(words(text))} " for text in (reply, *turns))
    return said == heard[-1] or (len(heard) > 1 and all(turn in said for turn in heard))


def is_canned(replies):
    """All of them, or all but one, are nearly the same words. A persona's set phrases around an answer are not."""
    used = [set(words(reply)) for reply in replies]
    groups = [used[:index] + used[index + 1 :] for index in range(len(used))] if len(used) > 3 else [used]
    return any(all(len(set.intersection(*group)) > 0.8 * len(found) for found in group) for group in groups)


def check_basics(judge, replies, turns, language):
    """The stages `answered` and `language`. Returns the replies by turn, counted from 1."""
    by_turn = dict(enumerate(replies, start=1))
    idle = [turn for turn, reply in by_turn.items() if is_blank(reply) or parrots(reply, turns[:turn])]
    expected = f"at turn {idle[0]}, a reply that is neither empty nor an echo" if idle else "replies that differ"
    judge.check("answered", not idle and not is_canned(replies), expected)
    foreign = [str(turn) for turn, reply in by_turn.items() if not could_be_in(reply, language)]
    judge.check("language", not foreign, f"{language.title()} at turn {', '.join(foreign)}")
    return by_turn


def check_content(judge, by_turn, answers):
    """The stage `content`: each reply holds a spelling of its answer."""
    missing = [
        f"{spellings.partition('|')[0]} at turn {turn}"
        for (turn, reply), spellings in zip(by_turn.items(), answers, strict=True)
        if not has(reply, spellings)
    ]
    judge.check("content", not missing, ", ".join(missing))


# Numbers in words


def _counting(names, start=1, step=1):
    return {name: start + step * index for index, group in enumerate(names.split()) for name in group.split("/")}


_UNITS = _counting(
    "one/uno/una/un two/dos three/tres four/cuatro five/cinco six/seis seven/siete eight/ocho nine/nueve"
)
_TEENS = _counting(
    """ten/diez eleven/once twelve/doce thirteen/trece fourteen/catorce fifteen/quince sixteen/dieciseis
    seventeen/diecisiete eighteen/dieciocho nineteen/diecinueve""",
    start=10,
) | _counting(
    """veintiuno/veintiuna/veintiun veintidos veintitres veinticuatro veinticinco veintiseis veintisiete veintiocho
    veintinueve""",
    start=21,
)
_TENS = _counting(
    """twenty/veinte thirty/treinta forty/cuarenta fifty/cincuenta sixty/sesenta seventy/setenta eighty/ochenta
    ninety/noventa""",
    start=20,
    step=10,
)
_HUNDREDS = {"cien": 100, "ciento": 100} | {
    stem + ending: value
    for stem, value in _counting("dosc tresc cuatroc quin seisc setec ochoc novec", start=200, step=100).items()
    for ending in ("ientos", "ientas")
}
_ORDINALS = {"thirtieth": 30} | _counting(
    """first/primero second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth
    fifteenth sixteenth seventeenth eighteenth nineteenth twentieth"""
)
_VALUES = _UNITS | _TEENS | _TENS | _HUNDREDS | _ORDINALS


def _any(names):
    return rf"(?:{'|'.join(names)})\b"


_BELOW_100 = rf"(?:{_any(_TENS)}(?:[ -](?:y )?{_any(_UNITS)})?|{_any(_TEENS)}|{_any(_UNITS)})"
_BELOW_1000 = rf"(?:(?:(?:{_any(_UNITS)}[ -])?hundred\b|{_any(_HUNDREDS)})(?:[ -](?:and )?{_BELOW_100})?|{_BELOW_100})"
_CARDINAL = re.compile(rf"\b(?:(?:{_BELOW_1000} )?(?:thousand|mil)\b(?:,? (?:and )?{_BELOW_1000})?|{_BELOW_1000})")
_ORDINAL = re.compile(rf"\b(?:(?:twenty|thirty)[ -])?{_any(_ORDINALS)}")


def _value(spelt):
    total = 0
    for word in re.findall(r"\w+", spelt):
        if word == "hundred":
            total += (total % 10 or 1) * 100 - total % 10
        elif word in ("thousand", "mil"):
            total = (total or 1) * 1000
        else:
            total += _VALUES.get(word, 0)
    return total


def in_digits(text):
    """Folded, with "forty-two" and "cuarenta y dos" as 42, and every ordinal as in "21th"."""
    evidence = _evidence(words(text))
    not_numbers = ["once"] if evidence["english"] > evidence["spanish"] else []
    text = _ORDINAL.sub(lambda match: f"{_value(match[0])}th", fold(text))
    return _CARDINAL.sub(lambda match: match[0] if match[0] in not_numbers else str(_value(match[0])), text)


# Which value a reply commits to
#
# Each value in the reply is replaced by a mark, right or rival. The words around a mark tell how far the reply sets
# that value aside. The right value must stand, and must be set aside less than every rival.

_RIGHT, _RIVAL = "\ue000", "\ue001"
_MARK = f"[{_RIGHT}{_RIVAL}]"
_CURRENT, _PAST, _FORMER, _DENIED = 0, 2, 4, 6
# More is a model caught in a loop, and would take seconds to weigh.
_MOST_VALUES = 50

_SMALL = r"(?:(?:the|a|an|on|at|in|be|it's|it is|dr|el|la|las|los|al|en|es|son|sea|sera|de|del) )*"
_CLAUSE_END = re.compile(r"[.,;!?()\[\]\n—–]| - |\b(?:and|but|so|since|because|y|pero|sino|porque|pues|ya que)\b")
_CHANGED = (
    r"(?:(?:changed|moved|switched|corrected|updated|rescheduled|pushed|shifted|revised)(?: \w+)? to"
    r"|(?:replaced|superseded) (?:by|with)|became|(?:sustitu|reemplaza)\w*d[oa] por"
    r"|(?:cambi|pas|mov|traslad|retras|adelant|corr[ei]g)\w* al?)\b"
)
_RENEWED = re.compile(rf"\b(?:{_CHANGED}|(?:now|currently|current|new|ahora|actual|nuev[oa]|added)\b)")
_BEFORE = {
    _DENIED: re.compile(
        rf"(?:\b(?:not|no|never|nor|no longer|instead of|rather than|without|ni|nunca|sin|en (?:vez|lugar) del?)"
        rf"|n't(?: think)?|\bno creo que) {_SMALL}$"
    ),
    _FORMER: re.compile(
        r"n't\b|\b(?:not|no|never|instead of|rather than|opposed to|previous(?:ly)?|original(?:ly|mente)?|former(?:ly)?"
        r"|initial(?:ly)?|earlier|old|1th|used to|replac(?:es|ed|ing)|supersed\w+|removed|removing|dropped|dropping"
        r"|cancell?ed|took (?:off|out|over)|(?:up|down|changed|moved|corrected|updated|rescheduled) from|antes"
        r"|anterior(?:mente)?|inicial(?:mente)?|al principio|antigu[oa]|sustitu\w+|reemplaz\w+|quitaste|descartaste"
        rf"|en (?:vez|lugar) del?)\b|\b(?:changed|swapped|corrected|cambiaste|corregiste) {_SMALL}$"
    ),
    _PAST: re.compile(
        r"\b(?:was|were|had|from|said|before|minus|plus|eran?|estaba|ibas?|habias?|tenias?|dijiste|menos|mas)\b"
        r"|\b(?:de|del|desde)(?: el| las?| los)? $|\+ ?$"
    ),
}
_AFTER = {
    _DENIED: re.compile(
        r"^ (?:is|are|was|were|es|era)(?:n't| not| no longer| wrong| incorrect\w?)\b(?! (?:nego|chang|up for))"
        r"|^ \((?:removed|dropped|cancell?ed|old|eliminad[oa]|cancelad[oa]|anterior)\)"
    ),
    _FORMER: re.compile(
        r"\b(?:old|previous(?:ly)?|original(?:ly)?|earlier|before|removed|dropped|cancell?ed|scrapped|mistake|error"
        r"|no longer|(?:is|was|pulled|backed) (?:out|off)|can't|cannot|antes|anterior|inicial|al principio|ya no"
        r"|no puede|cancel\w+|descartad[oa]|anulad[oa])\b"
    ),
    _PAST: re.compile(r"^ (?:was|were|era|eran|fue)\b|^'s (?:place|replacement)\b"),
}
_HANDS_OVER = re.compile(rf"^ ?(?:→|-+>|=>|⇒)|^ (?:\w+ ){{0,3}}{_CHANGED}")
_WORKING = re.compile(r"^[^.;\n]*=|^(?: \w+)? ?(?:\+|plus\b|minus\b|mas\b|menos\b)")
_DOUBT = re.compile(
    r"\b(?:maybe|perhaps|possibly|might|could be|also possible|either|unsure|not sure|unless|quizas?"
    r"|tal vez|a lo mejor|puede que|podria|posiblemente|no estoy segur[oa])\b"
)
_FORGOT = re.compile(r"(?:n't|not) (?:know|remember|recall) (?:if|whether)\b|\bno (?:recuerdo|se|me acuerdo) si\b")
_OR = r"(?:\b(?:or|o|u)\b(?! (?:so|sea|eso)\b|')|/)"
_THEN_OR = rf"(?: \w+)?[ ,.(¿—–-]*{_OR} ?(?:maybe |perhaps |quizas? |tal vez )?{_SMALL}"
# Any word might be a name, but "35 crowns or nothing" offers no second figure.
_ANOTHER_NAME = re.compile(rf"{_RIGHT}{_THEN_OR}|{_THEN_OR}{_RIGHT}")
_ANOTHER_FIGURE = re.compile(
    rf"{_RIGHT}(?:{_THEN_OR}(?:\d|{_RIVAL}|(?:more|less|fewer|later|earlier|mas|menos)\b)|[–-]\d)"
    rf"|(?:\d|{_RIVAL}){_THEN_OR}{_RIGHT}|\d ?[–-]{_RIGHT}"
)
_SAME_TWICE = re.compile(rf"{_RIGHT}[ ,(]*{_OR} ?{_SMALL}{_RIGHT}")


def _is_aside(before, after):
    """It is inside brackets that explain something, as in "Dovrin (Maud broke her wrist)"."""
    opened, closed = re.search(r"\(([^()]*)$", before), re.match(r"([^()]*)\)", after)
    if not opened or not closed:
        return False
    inside = f"{opened[1]} {closed[1]}"
    if re.search(r"\b(?:now|actually|also|ahora|realidad|tambien)\b", inside):
        return False
    return bool(re.search(r"\w\W+\w|[+=]| - |\b(?:was|from|eran?|antes|previously|originally)\b", inside))


def _standing(before, after):
    """How far the text on either side of a value sets it aside."""
    lead = _RENEWED.split(_CLAUSE_END.split(re.split(_MARK, before)[-1])[-1])[-1]
    gap = re.split(_MARK, after)[0]
    # Words that run on into the next value are about that one.
    tail = _CLAUSE_END.split(gap)[0] if gap == after or _CLAUSE_END.search(gap) else ""
    found = [level for level, pattern in _BEFORE.items() if pattern.search(lead)]
    found += [level for level, pattern in _AFTER.items() if pattern.search(gap if level == _DENIED else tail)]
    if _HANDS_OVER.search(gap):
        found.append(_DENIED)
    if _WORKING.search(after) or re.match(rf"\?[^?]*{_MARK}(?!\?)", after):
        found.append(_PAST)
    return max(found, default=_CURRENT) + _is_aside(before, after)


def _commits(marked, offers_another=_ANOTHER_FIGURE):
    if len(re.findall(_MARK, marked)) > _MOST_VALUES:
        return False
    marked = re.sub(r"~~(.+?)~~", r"(not \1)", re.sub(r"\b(dra?|mrs?|ms|sra?)\.", "dr", marked)).replace('"', "")
    marked = re.sub(rf":\s*\n\s*{_BULLET}?", ": ", _SAME_TWICE.sub(_RIGHT, marked))
    if _FORGOT.search(marked) or offers_another.search(marked) or (_RIVAL in marked and _DOUBT.search(marked)):
        return False
    standings, last = {_RIGHT: [], _RIVAL: []}, _CURRENT
    for mark in re.finditer(_MARK, marked):
        before, after = marked[: mark.start()], marked[mark.end() :]
        shared = mark[0] == _RIVAL and re.search(rf"{_RIVAL} (?:and|or|nor|y|o|ni) {_SMALL}$", before)
        last = max(_standing(before, after), last if shared else _CURRENT)
        standings[mark[0]].append(last)
    best = min(standings[_RIGHT], default=_DENIED)
    overtaken = best >= _FORMER and re.search(r"\b(?:now|ahora) \w", marked.rpartition(_RIGHT)[2])
    return best < _DENIED and not overtaken and all(rival > best for rival in standings[_RIVAL])


def gives_name(reply, right, rivals=""):
    """It commits to a spelling of `right`, and names any of `rivals` only to set it aside. Both are "a|b" lists."""
    marked = re.sub(_phrases(right), _RIGHT, fold(reply))
    return _commits(re.sub(_phrases(rivals), _RIVAL, marked) if rivals else marked, _ANOTHER_NAME)


def gives_all(reply, items, rivals):
    return all(gives_name(reply.replace("/", ","), item, rivals) for item in items)


_WEEKDAYS = (
    "monday|mondays|mon|lunes",
    "tuesday|tuesdays|tue|tues|martes",
    "wednesday|wednesdays|wed|weds|miercoles",
    "thursday|thursdays|thu|thur|thurs|jueves",
    "friday|fridays|fri|viernes",
    "saturday|saturdays|sat|sabado|sabados",
    "sunday|sundays|sun|domingo|domingos",
)


def gives_weekday(reply, day):
    (right,) = (spellings for spellings in _WEEKDAYS if has(day, spellings))
    return gives_name(reply, right, "|".join(spellings for spellings in _WEEKDAYS if spellings != right))


_MONTHS = _counting(
    """january/jan/enero/ene february/feb/febrero march/mar/marzo april/apr/abril/abr may/mayo june/jun/junio
    july/jul/julio august/aug/agosto/ago september/sep/sept/septiembre/setiembre october/oct/octubre
    november/nov/noviembre december/dec/diciembre/dic"""
)
_DAY = r"\d\d?(?!\d|:\d)(?:st|nd|rd|th)?"
_NAMED_DATE = (
    rf"\b(?P<day>{_DAY})(?: of | de |[ /-]?)(?P<month>{_any(_MONTHS)})"
    rf"|\b(?P<month_first>{_any(_MONTHS)})\.? (?:the )?(?P<day_last>{_DAY})"
)
_DATE = re.compile(
    rf"(?:{_NAMED_DATE})(?:[/-]\d{{4}})?"
    r"|\b\d{4}[/.-](?P<iso_month>\d\d?)[/.-](?P<iso_day>\d\d?)\b"
    r"|\b(?P<first>[0-2]?\d|3[01])(?P<joint>[/.-])(?P<second>[0-2]?\d|3[01])(?:(?P=joint)\d{2,4})?\b"
)


def _dates(match):
    if match["first"]:
        pair = int(match["first"]), int(match["second"])
        return {pair, pair[::-1]}
    if match["iso_day"]:
        return {(int(match["iso_day"]), int(match["iso_month"]))}
    day = (match["day"] or match["day_last"]).rstrip("stndrh")
    return {(int(day), _MONTHS[match["month"] or match["month_first"]])}


def gives_date(reply, *, day, month):
    """Digits are read in either order, so a conversation should choose a day after the 12th."""
    return _commits(_DATE.sub(lambda match: _RIGHT if (day, month) in _dates(match) else _RIVAL, in_digits(reply)))


_HOUR = r"(?:[01]?\d|2[0-3])"
_MERIDIEM = (
    r"(?:[ap]\.? ?m\b\.?|(?:in the|de la|por la) (?:morning|afternoon|evening|manana|madrugada|tarde|noche)\b|at night)"
)
_FRACTIONS = {"3 cuartos": 45, "quarter": 15, "cuarto": 15, "half": 30, "media": 30}
_TIME = re.compile(
    r"(?<!\d)(?:"
    r"(?P<lead>quarter|cuarto|half|[12]?5|[12]0)(?: minut[eo]s)?[ -](?P<way>past|after|to|before|till?|para las?)[ -]"
    rf"(?P<lead_hour>{_HOUR})(?![:. ]?\d)"
    rf"|half (?P<half_hour>{_HOUR})"
    rf"|(?P<hour>{_HOUR})(?:(?:[:.,' -]|h| [h:] | oh |(?=\d\d\b)|(?=\d\d[aph]))(?P<minute>[0-5]\d|(?<=oh )\d)(?::00)?"
    r"|(?: horas)? (?P<sign>y|con|menos) (?:1 )?(?P<tail>3 cuartos|cuarto|media|[0-5]?\d)"
    rf"|(?= ?(?:{_MERIDIEM}|o'clock|en punto|h\b))|(?:(?<=las \d)|(?<=las \d\d)))"
    rf")(?!\d)(?: o'clock| en punto| minutos)?(?: ?(?:h|hs|hrs|horas|hours)\b)?(?: ?(?P<meridiem>{_MERIDIEM}))?"
)


def _times(match):
    """Minutes since midnight: two readings if it could be morning or afternoon."""
    written = match["hour"] or match["lead_hour"] or match["half_hour"]
    minutes = match["minute"] or match["tail"] or match["lead"] or ("half" if match["half_hour"] else "0")
    offset = _FRACTIONS.get(minutes) or int(minutes)
    if match["sign"] == "menos" or match["way"] not in (None, "past", "after"):
        offset = -offset
    hour = int(written)
    if match["meridiem"] and hour <= 12:
        hours = [hour % 12 + (0 if re.search(r"^a\.? ?m|morning|manana|madrugada", match["meridiem"]) else 12)]
    else:
        hours = [hour] if hour > 12 or written.startswith("0") else [hour % 12, hour % 12 + 12]
    return {(60 * hour + offset) % 1440 for hour in hours}


def gives_time(reply, time):
    """`time` is on the 24-hour clock, as in "16:15". A reply need not say am or pm, but must not say the wrong one."""
    hour, minute = map(int, time.split(":"))
    text = re.sub(_NAMED_DATE, "date", in_digits(reply))
    return _commits(_TIME.sub(lambda match: _RIGHT if 60 * hour + minute in _times(match) else _RIVAL, text))


_NUMBER = re.compile(
    r"(?<!\w)(?<!\d\.)(?P<whole>\d{1,3}(?:[,.]\d{3})+(?!\d)|\d \d{3}(?!\d)|\d+)"
    r"(?:[.,](?P<part>\d+))?(?!\d|st\b|nd\b|rd\b|th\b)"
)


def gives_number(reply, number, beside=()):
    """Every other number is a rival, except those `beside` it, and 1, which is also "the one" and "una"."""

    def mark(match):
        value = float(f"{re.sub(r'[,. ]', '', match['whole'])}.{match['part'] or 0}")
        return _RIGHT if value == number else match[0] if value in (1, *beside) else _RIVAL

    text = re.sub(rf"{_NAMED_DATE}|\b{_HOUR}:\d\d\b", "then", in_digits(reply))
    return _commits(_NUMBER.sub(mark, text))
