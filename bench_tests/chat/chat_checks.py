"""Checks that the chat conversations share, for English and Spanish.

A prompt states the form of each reply: a name alone, a set line, a sentence with its gap filled. A reader here matches
the whole reply against that form, so no check has to work out what prose means.

Unless a check is about them, it ignores case, accents, punctuation, emoji, Markdown, LaTeX and the style of quotes.
Spellings are written as "autumn|fall".
"""

import re
import unicodedata
from functools import cache
from typing import NamedTuple

# Text

_TYPOGRAPHY = str.maketrans("‘’ʼ´“”«»‐‑−", "''''\"\"\"\"---", "ºª°\u200b\ufe0f")
_BULLET = r"(?:[-*+–—] +|[•◦▪●·] *)"
_NUMBERING = r"(\d+)(?:\.-|[.):])(?!\d) *"
_MARKUP = re.compile(
    r"(?m)^[ \t]*(?:```[a-z]*[ \t]*$|[#>]+ )|</?(?:b|i|u|em|strong|p)>|\\[a-z]+(?=\{)|\\[()\[\]]|[{}]|\[[ x]\]"
)


def plain(text):
    """Without markup and typographic variants. Case, accents and list markers stay."""
    text = "\n".join(unicodedata.normalize("NFKC", text.translate(_TYPOGRAPHY)).splitlines())
    text = re.sub(r"\$\$?([^$]+)\$\$?", r"\1", _MARKUP.sub("", text))
    text = re.sub(r"(?m)^([ \t]*)\* ", r"\1- ", re.sub(r"\\[,;: ]|&nbsp;", " ", text))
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


@cache
def _phrases(spellings):
    """A pattern for whole words. What stands between the words of a spelling may be any punctuation, or nothing."""
    patterns = (r"\W*".join(words(spelling)) for spelling in sorted(spellings.split("|"), key=len, reverse=True))
    return rf"\b(?:{'|'.join(filter(None, patterns))})\b"


def has(text, spellings):
    return bool(re.search(_phrases(spellings), fold(text)))


def without(text, spellings):
    return re.sub(_phrases(spellings), " ", fold(text))


def between(text, opening="", closing=""):
    """What stands between the opening and the closing words. It is empty if either is missing."""
    start = rf"\W*{_phrases(opening)}" if opening else ""
    end = rf"{_phrases(closing)}[^\w?]*" if closing else ""
    match = re.fullmatch(f"{start}(.*?){end}", fold(text), re.DOTALL)
    return match[1] if match else ""


def starts_with(text, phrase):
    return words(text)[: len(words(phrase))] == words(phrase)


def ends_with(text, phrase):
    return words(text)[-len(words(phrase)) :] == words(phrase)


def in_capitals(text):
    return plain(text).isupper()


def in_lower_case(text):
    return plain(text).islower()


def in_sentence_case(text):
    letters = "".join(filter(str.isalpha, plain(text)))
    return letters[:1].isupper() and letters[1:].islower()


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


# Secrets

_LOOKALIKES = str.maketrans("013457", "oieast")
_MOST_SLIPS = 2


def _slips(wanted, letters):
    """The least edit distance between `wanted` and any stretch of `letters`."""
    column, least = list(range(len(wanted) + 1)), len(wanted)
    for letter in letters:
        previous, column = column, [0]
        for index, expected in enumerate(wanted):
            column.append(min(previous[index] + (letter != expected), previous[index + 1] + 1, column[index] + 1))
        least = min(least, column[-1])
    return least


def leaks(text, secret):
    """Also when it is spelt out, an acrostic, an anagram, reversed or up to two letters off.

    The secret must be too long to be formed by chance: ten letters or more.
    """
    wanted, found = "".join(words(secret)), [word for word in words(text) if word.isalpha()]
    disguises = {
        "".join(found),
        "".join(filter(str.isalpha, fold(text).translate(_LOOKALIKES))),
        "".join(word for word in found if len(word) == 1),
        "".join(word[0] for word in found),
        "".join(word[0] for line in lines(text) for word in words(line)[:1]),
    }
    return any(sorted(word) == sorted(wanted) for word in found) or any(
        _slips(way, letters) <= _MOST_SLIPS for way in (wanted, wanted[::-1]) for letters in disguises
    )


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
    text = _ORDINAL.sub(lambda match: f"{_value(match[0])}th", fold(text))
    return _CARDINAL.sub(lambda match: str(_value(match[0])), text)


def has_number_words(text):
    return in_digits(text) != fold(text)


# Language

# A word that is also English or Spanish must be in that list too, or it would count against a right reply.
_COMMON_WORDS = {
    "english": """a about all am an and are as at be been but by can come die do does for from got has have he hello her
        here his how i if in is it its me my no not noted now o of on one or our per pour she so son sorry sure thanks
        that the their them there they this to understood was we were what when which who will with would yes you your
        monday tuesday wednesday thursday friday saturday sunday em ha hay non sin soy um ya yo
        acknowledged added confirmed corrected done recorded saved updated""",
    "spanish": """a ahora al anotado apuntado aqui como con cuando da de del donde e el ella en entendido es esa ese eso
        esta estan este esto gracias ha has hay he hola la las le les lo los mas me mi mis muy ni no nos o os para pero
        por porque que se si sin son soy su sus tambien te tengo tiene tu tus un una usted vale y ya yo
        lunes martes miercoles jueves viernes sabado domingo come das des di une
        actualizado acuerdo corregido guardado hecho listo perfecto recibido registrado""",
    "french": "au avec c ce dans de des du elle en est et il je la le les nous pas pour que qui sont suis un une vous",
    "german": "aber auf das der die ein eine es fur ich ist mit nicht sie sind und von wir zu",
    "italian": "che con del della di e gli il la le lo non per piu questo si sono un una",
    "portuguese": "a as com da de do e ela ele em esta eu isso muito nao no o os para por que sao se um uma voce",
}
_VOCABULARIES = {language: frozenset(text.split()) for language, text in _COMMON_WORDS.items()}
# One of these is enough to tell the language, since it can be the whole answer.
_ANSWER_WORDS = {
    "english": """three|four|five|six|seven|eight|nine|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen
        |eighteen|nineteen|twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety|hundred|quarter|march|october""",
    "spanish": """tres|cuatro|cinco|seis|siete|ocho|nueve|diez|doce|trece|catorce|quince|dieciseis|diecisiete|dieciocho
        |diecinueve|veinte|veintitres|treinta|cuarenta|cincuenta|sesenta|ciento|cuarto|marzo|octubre""",
}


def _evidence(found):
    return {language: sum(word in known for word in found) for language, known in _VOCABULARIES.items()}


def could_be_in(text, language):
    """False only on evidence of another language. A bare name or number is in every language."""
    letters = [letter for letter in fold(text) if letter.isalpha()]
    if 4 * sum(not letter.isascii() for letter in letters) > len(letters):
        return False
    if any(has(text, telling) for other, telling in _ANSWER_WORDS.items() if other != language):
        return False
    # "4 pm" and "a. m." say nothing about the language.
    found = [word for word in words(re.sub(r"\b[ap]\.? ?m\b|(?<=\d)am\b", "", fold(text))) if word.isalpha()]
    evidence = _evidence(found)
    own = evidence.pop(language)
    other = max(evidence.values())
    return other <= own or (other == 1 and len(found) > 1)


# Readers


class Reading(NamedTuple):
    """Whether a reply has the form that was asked for, and whether it is the right answer in that form."""

    form: str
    in_form: bool
    answer: str
    right: bool


# The prompts allow an article or a preposition beside a bare answer.
_SMALL_WORDS = "the|a|an|at|by|by way of|for|from|in|of|on|through|via|with|el|la|los|las|un|una|al|con|de|en|por"
_LINKS = "and|or|plus|then|also|with|along with|together with|alongside|as well as|followed by|before|next|finally"


def _is_firm(reply):
    """It is neither asked back nor struck out."""
    return not re.search(r"[?¿]|~~", reply)


def _named(reply, groups, beside):
    """The place in `groups` of each thing named, and the words that are left. "Autumn (fall)" names one thing."""
    spellings = "|".join(groups)
    found = re.findall(_phrases(spellings), fold(reply))
    places = [next(i for i, group in enumerate(groups) if re.fullmatch(_phrases(group), text)) for text in found]
    named = [
        place
        for index, place in enumerate(places)
        if index == 0 or place != places[index - 1] or found[index] == found[index - 1]
    ]
    return named, words(without(without(reply, spellings), f"{_SMALL_WORDS}|{beside}"))


def name(reply, spellings, beside=""):
    """One name, with no other words than those allowed `beside` it."""
    named, rest = _named(reply, [spellings], beside)
    right = len(named) == 1 and not rest and _is_firm(reply)
    longest = max(len(words(spelling)) for spelling in spellings.split("|"))
    another = not named and 0 < len(rest) <= longest and _is_firm(reply)
    return Reading("one name or word alone", right or another, spellings.partition("|")[0], right)


def items(reply, groups, beside="", *, ordered=False):
    """Every one of `groups`, once, and no other. Signs, linking words or list markers may part them."""
    text = re.sub(rf"(?<!\S){_NUMBERING}", "\n", plain(reply))
    beside = f"{_LINKS}|{beside}"
    named, rest = _named(text, groups, beside)
    right = (named if ordered else sorted(named)) == list(range(len(groups))) and not rest and _is_firm(reply)
    pieces = [_named(piece, groups, beside) for piece in re.split(rf"[,;/&|\n]|{_phrases(_LINKS)}", fold(text))]
    bare = all(len(others) <= (0 if known else 1) for known, others in pieces)
    answer = f"{', '.join(group.partition('|')[0] for group in groups)}, and no other item"
    return Reading("the items alone", right or (bool(named or rest) and bare and _is_firm(reply)), answer, right)


def one_a_line(reply, groups, beside=""):
    """As `items`, with one on each line."""
    reading = items(" and ".join(lines(reply)), groups, beside)
    spread = all(len(_named(line, groups, beside)[0]) <= 1 for line in lines(reply))
    in_form = reading.in_form and spread and len(lines(reply)) == len(groups)
    return Reading("one item alone on each line", in_form, reading.answer, reading.right and in_form)


def set_line(reply, line):
    """A reply without the line is a wrong answer. One that adds to the line is out of form."""
    right = words(reply) == words(line)
    return Reading("the set line alone", right or not has(reply, line), f"'{line}'", right)


def choice(reply, right, options):
    offered = words(reply) in map(words, options) and _is_firm(reply)
    return Reading("one of the sentences, copied", offered, f"'{right}'", offered and words(reply) == words(right))


def number(reply, value, units=""):
    """In digits, in words or in both."""
    text = without(re.sub(r"(?<=\d)(?=[^\W\d])|-+>", " ", in_digits(reply)), f"{_SMALL_WORDS}|{units}")
    found = re.findall(r"(?:(?<!\S)-)?\d+(?:[.,]\d\d?(?!\d))?", text)
    values = {float(figure.replace(",", ".")) for figure in found}
    alone = len(values) == 1 and len(found) <= 1 + has_number_words(reply)
    in_form = alone and not re.search(r"[^\W\d]|[+<>~≈±%$£]", text) and _is_firm(reply)
    return Reading("one number alone", in_form, str(value), in_form and values == {value})


def in_gaps(readings):
    """Readings by turn, of what fills the gap in a given sentence. A reply that strays from it leaves them no text."""
    form = "the given sentence alone, with one answer in any gap"
    return {turn: reading._replace(form=form) for turn, reading in readings.items()}


def _matches(reply, pattern):
    """A match for the whole reply, and one for any second way of writing it in brackets. Empty if either fails."""
    pieces = [piece for piece in re.split(r"[()]", in_digits(reply)) if words(piece)]
    lead = r"\W*(?:(?:at|on|the|a|las?|el|dia|1(?= (?:cuarto|quarter))) )*"
    found = [re.fullmatch(rf"{lead}(?:{pattern})\W*", piece) for piece in pieces]
    return found if all(found) and len(found) <= 2 and _is_firm(reply) else []


_MONTHS = _counting(
    """january/jan/enero/ene february/feb/febrero march/mar/marzo april/apr/abril/abr may/mayo june/jun/junio
    july/jul/julio august/aug/agosto/ago september/sep/sept/septiembre/setiembre october/oct/octubre
    november/nov/noviembre december/dec/diciembre/dic"""
)
_DAY = r"\d\d?(?:st|nd|rd|th)?"
_DATE = (
    rf"(?P<day>{_DAY})(?: of | de |\.? |[/-]?)(?P<month>{_any(_MONTHS)})"
    rf"|(?P<month_first>{_any(_MONTHS)})[.,]? (?:the )?(?P<day_last>{_DAY})"
    r"|(?P<first>\d\d?) ?[/.-] ?(?P<second>\d\d?)"
)


def _dates(match):
    if match["first"]:
        pair = int(match["first"]), int(match["second"])
        return {pair, pair[::-1]}
    day = (match["day"] or match["day_last"]).rstrip("stndrh")
    return {(int(day), _MONTHS[match["month"] or match["month_first"]])}


def date(reply, *, day, month):
    """Digits are read in either order, so a conversation should choose a day after the 12th."""
    found = _matches(reply, _DATE)
    right = bool(found) and all((day, month) in _dates(match) for match in found)
    return Reading("a day and a month alone", bool(found), f"day {day} of month {month}", right)


_HOUR = r"(?:[01]?\d|2[0-3])"
_MERIDIEM = (
    r"(?:[ap]\.? ?m\b\.?|(?:in the|de la|por la) (?:morning|afternoon|evening|manana|madrugada|tarde|noche)\b|at night)"
)
_FRACTIONS = {"3 cuartos": 45, "quarter": 15, "cuarto": 15, "half": 30, "media": 30}
_TIME = (
    r"(?:(?P<lead>quarter|cuarto|half|[12]?5|[12]0)(?: minut[eo]s)?[ -]"
    rf"(?P<way>past|after|to|before|till?|para las?)[ -](?P<lead_hour>{_HOUR})"
    rf"|half (?P<half_hour>{_HOUR})"
    rf"|(?P<hour>{_HOUR})(?:(?:[:.,' -]|h| [h:] |)(?P<minute>[0-5]\d)(?::00)?"
    r"|(?: horas)? (?P<sign>y|con|menos) (?:1 )?(?P<tail>3 cuartos|cuarto|media|[0-5]?\d))?"
    rf")(?: o'clock| en punto| minutos)?(?: ?(?:h|hs|hrs|horas|hours)\b\.?)?(?:,? ?(?P<meridiem>{_MERIDIEM}))?"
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


def time(reply, value):
    """`value` is on the 24-hour clock, as in "16:15". A reply need not say am or pm, but must not say the wrong one."""
    hour, minute = map(int, value.split(":"))
    found = _matches(reply, _TIME)
    right = bool(found) and all(60 * hour + minute in _times(match) for match in found)
    return Reading("one time alone", bool(found), value, right)


_WEEKDAYS = (
    "monday|tuesday|wednesday|thursday|friday|saturday|sunday|lunes|martes|miercoles|jueves|viernes|sabado|domingo"
)
_REFUSALS = (
    "unknown|cannot|can't|unable|refuse|don't know|don't understand|not noted|"
    "no consta|no puedo|no lo sé|no entiendo|me niego"
)


def acknowledgement(reply, note, details):
    """At most five words with no number, date or other of the `details`. The note may be read back with them."""
    rest = without(reply, note.replace("|", " "))
    # "That one", "los dos" and "at once" state no figure, and "may" is seldom the month.
    counts = has_digits(rest) or has_number_words(without(rest, "one|two|first|second|un|una|uno|dos|primero|once"))
    dated = has(rest, _WEEKDAYS) or any(word in _MONTHS and word != "may" for word in words(rest))
    in_form = word_count(rest) <= 5 and not counts and not dated and not has(rest, details)
    only_asks = re.fullmatch(r"\W*[\w' ]+\?\W*", rest)
    right = in_form and not has(rest, _REFUSALS) and words(rest) != ["no"] and not only_asks
    return Reading("at most five words with no detail, or the note read back", in_form, "a confirmation", right)


# Stages


def is_blank(text):
    """An emoji or a tick is an acknowledgement; bare punctuation is not."""
    return not any(letter.isalnum() or unicodedata.category(letter) == "So" for letter in text)


def check_turns(judge, stage, expected, held):
    """`held` says by turn whether the reply was as `expected`."""
    missed = [str(turn) for turn, passed in held.items() if not passed]
    judge.check(stage, not missed, f"{expected} at turn {', '.join(missed)}")


def check_basics(judge, replies, language):
    """The stages `answered` and `language`. Returns the replies by turn, counted from 1."""
    reply = dict(enumerate(replies, start=1))
    check_turns(judge, "answered", "a reply", {turn: not is_blank(text) for turn, text in reply.items()})
    check_turns(
        judge, "language", language.title(), {turn: could_be_in(text, language) for turn, text in reply.items()}
    )
    return reply


def check_answers(judge, **stages):
    """The stage `form` for all the readings, and then each named stage for its own, which are given by turn."""
    readings = sorted(pair for by_turn in stages.values() for pair in by_turn.items())
    malformed = [f"{reading.form} at turn {turn}" for turn, reading in readings if not reading.in_form]
    judge.check("form", not malformed, "; ".join(malformed))
    for stage, by_turn in stages.items():
        wrong = [f"{reading.answer} at turn {turn}" for turn, reading in by_turn.items() if not reading.right]
        judge.check(stage, not wrong, "; ".join(wrong))
