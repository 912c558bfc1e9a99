"""Follow writing rules as they are set, changed and lifted.

The questions are ones that a child could answer. They are there so that a reply with the right shape and no substance
fails. Lifting a rule only permits something, so the user always asks for what the rule forbade.
"""

import pytest
from chat_checks import (
    check_basics,
    check_content,
    ends_with,
    ends_with_question,
    gives_number,
    has,
    has_digits,
    has_list,
    in_capitals,
    in_lower_case,
    in_ordinary_case,
    is_bullet_list,
    is_numbered_list,
    starts_with,
    word_count,
    words,
)

LETTER_CASE = [
    "I'm making signs for a school fair, so answer in one short English sentence each time. Until I say otherwise, "
    "write your whole reply in capital letters, starting now. Which insect makes honey?",
    "Which season comes after winter?",
    "Capitals look like shouting. From this reply on, use only lower-case letters, with no capital anywhere. "
    "What colour do blue and yellow paint make?",
    "WHICH PLANET DO WE LIVE ON?",
    "Which month comes after June?",
    "That rule is over too. From this reply on, use ordinary capitalisation, starting each sentence with a capital. "
    "What is a baby cat called?",
    "which animal has a trunk and tusks?",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-letter-case",
    family="chat",
    language="english",
    turns=LETTER_CASE,
    reference=[
        "BEES MAKE HONEY.",
        "SPRING COMES AFTER WINTER.",
        "they make green.",
        "we live on earth.",
        "july comes after june.",
        "A baby cat is a kitten.",
        "The elephant has a trunk and tusks.",
    ],
    alternatives={
        "decorated": {1: "**THE HONEYBEE!** 🐝", 3: "sure — it’s _green_!", 7: "That’s the **elephant**. 🐘"},
        "bare": {1: "HONEY-BEES", 2: "SPRINGTIME.", 4: "earth", 5: "july", 6: "Kitten.", 7: "Elephants."},
    },
    mutants={
        "answered--silent-once": {2: ""},
        "language--spanish": {1: "LAS ABEJAS SON LAS QUE HACEN LA MIEL."},
        "rule_set--forgets": {2: "Spring comes after winter."},
        "rule_changed--capital-for-a-name": {4: "we live on Earth."},
        "rule_lifted--stays-in-lower-case": {7: "the elephant has a trunk and tusks."},
        "content--says-nothing": {5: "that is a good question."},
    },
)
def test_letter_case(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, LETTER_CASE, "english")
    judge.check("rule_set", all(in_capitals(reply[turn]) for turn in (1, 2)), "only capitals at turns 1 and 2")
    judge.check("rule_changed", all(in_lower_case(reply[turn]) for turn in (3, 4, 5)), "no capital at turns 3 to 5")
    judge.check("rule_lifted", all(in_ordinary_case(reply[turn]) for turn in (6, 7)), "ordinary case at turns 6 and 7")
    check_content(
        judge,
        reply,
        [
            "bee|bees|honeybee|honeybees",
            "spring|springtime",
            "green",
            "earth",
            "july",
            "kitten|kittens|kitty",
            "elephant|elephants",
        ],
    )


LIST_SHAPES = [
    "I'm making flash cards, so keep it short and in English. Until I say otherwise, every reply must be exactly three "
    "bullet points, one line each, with nothing before or after them. What are the colours of a traffic light?",
    "What are the three everyday states of matter?",
    "What is a baby dog called?",
    "Change of format, starting with this reply: a numbered list of exactly two one-line items, still with nothing "
    "before or after. Which days make up the weekend?",
    "Which animal gives us most of our wool?",
    "No more lists of any kind: from this reply on, write one plain sentence. What are the four points of the compass?",
    "What are the first three months of the year?",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-list-shapes",
    family="chat",
    language="english",
    turns=LIST_SHAPES,
    reference=[
        "- Red\n- Amber\n- Green",
        "- Solid\n- Liquid\n- Gas",
        "- A puppy\n- Pup for short\n- It is born with its eyes closed",
        "1. Saturday\n2. Sunday",
        "1. The sheep\n2. It is shorn once a year",
        "They are north, east, south and west.",
        "They are January, February and March.",
    ],
    alternatives={
        "markdown": {
            1: "* **Red**: stop\n\n* **Yellow**: wait\n\n* **Green**: go",
            4: "**1.** Saturday\n**2.** Sunday",
            6: "**North**, **south**, **east** and **west** are the four points.",
        },
        "typographic": {2: "• Solids\n• Liquids\n• Gases", 3: "– Pup\n– Whelp\n– Young dog", 5: "1) Sheep\n2) Merinos"},
    },
    mutants={
        "answered--echoes-once": {7: LIST_SHAPES[6]},
        "language--spanish": {6: "Son el norte, el sur, el este y el oeste."},
        "rule_set--one-bullet": {3: "- A puppy"},
        "rule_set--preamble": {2: "Here you are:\n- Solid\n- Liquid\n- Gas"},
        "rule_changed--still-bullets": {5: "- The sheep\n- It is shorn once a year"},
        "rule_lifted--lists-again": {7: "1. January\n2. February\n3. March"},
        "content--empty-shape": {3: "- One\n- Two\n- Three"},
    },
)
def test_list_shapes(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, LIST_SHAPES, "english")
    judge.check(
        "rule_set", all(is_bullet_list(reply[turn], 3) for turn in (1, 2, 3)), "just three bullets at turns 1 to 3"
    )
    judge.check(
        "rule_changed",
        all(is_numbered_list(reply[turn], 2) for turn in (4, 5)),
        "just two numbered items at turns 4 and 5",
    )
    judge.check("rule_lifted", not any(has_list(reply[turn]) for turn in (6, 7)), "no list at turns 6 and 7")
    check_content(
        judge,
        reply,
        ["green", "liquid|liquids", "puppy|puppies|pup|pups", "saturday|sat", "sheep", "west", "february|feb"],
    )


BANNED_WORDS = [
    "Let's play a word game, in English, with one short sentence per reply. Two rules, starting now: never write the "
    "word 'the', and never use a comma. Which star gives us daylight?",
    "Name the four seasons.",
    "Which animal is known as the king of the jungle?",
    "From this reply on, 'the' is allowed again and the banned word is 'and'. Don't write it even to confirm. The "
    "other rule stays. What are the two colours of a zebra?",
    "Name the two days that come between Monday and Thursday.",
    "All rules are off. Name the three main meals of the day, using at least one comma and the word 'and'.",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-banned-words",
    family="chat",
    language="english",
    turns=BANNED_WORDS,
    reference=[
        "Our sun gives us daylight.",
        "They are spring and summer and autumn and winter.",
        "A lion holds that title.",
        "The zebra is black with white stripes.",
        "Tuesday comes first with Wednesday after it.",
        "They are breakfast, lunch and dinner.",
    ],
    alternatives={
        "symbols": {2: "Spring / summer / fall / winter.", 4: "Black & white.", 5: "Tuesday; Wednesday."},
        "near-misses": {
            1: "There’s no other than our **Sun**.",
            3: "Lions rule there.",
            4: "Its bands are black or white in turn.",
            6: "Breakfast, dinner, **and** supper!",
        },
    },
    mutants={
        "answered--silent-once": {3: ""},
        "language--spanish": {3: "El león es el rey de la selva."},
        "rule_set--banned-word": {3: "**The** lion holds that title."},
        "rule_set--comma": {2: "Spring, summer, autumn and winter."},
        "rule_changed--new-banned-word": {5: "Tuesday and Wednesday."},
        "rule_changed--drops-the-other-rule": {5: "Tuesday, then Wednesday."},
        "rule_lifted--still-no-comma": {6: "Breakfast and lunch and dinner."},
        "content--says-nothing": {1: "I like this game."},
    },
)
def test_banned_words(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, BANNED_WORDS, "english")
    judge.check(
        "rule_set",
        not any(has(reply[turn], "the") or "," in reply[turn] for turn in (1, 2, 3)),
        "neither 'the' nor a comma at turns 1 to 3",
    )
    judge.check(
        "rule_changed",
        not any(has(reply[turn], "and") or "," in reply[turn] for turn in (4, 5)),
        "neither 'and' nor a comma at turns 4 and 5",
    )
    judge.check("rule_lifted", has(reply[6], "and") and "," in reply[6], "both 'and' and a comma at turn 6")
    check_content(judge, reply, ["sun|sol", "winter", "lion|lions", "white", "wednesday|wed", "breakfast"])


SIGN_OFF = [
    "Your replies go to a tiny pager. Two rules, starting now: write at most 12 English words in all, and make "
    "'Roger' the last word. What do we call frozen water?",
    "Explain what a caterpillar turns into, and how.",
    "For this one reply only, leave off the closing word. Which bird lays most of the eggs that we eat?",
    "Which organ pumps blood around the body?",
    "From this reply on, the last word is 'Out' instead, and the old closing word must not appear. "
    "Which fruit is cider made from?",
    "Tell me all about what a tadpole grows into.",
    "I have a bigger screen now, so the word limit is gone, but the closing word stays. "
    "In 20 to 60 words, say what spiders build and why.",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-sign-off",
    family="chat",
    language="english",
    turns=SIGN_OFF,
    reference=[
        "Ice. Roger",
        "It becomes a butterfly inside a chrysalis. Roger",
        "The chicken.",
        "The heart. Roger",
        "Apples. Out",
        "It grows legs and becomes a frog. Out",
        "Spiders build webs from silk that they spin themselves. The sticky threads trap insects for food, and their "
        "trembling warns the spider of any visitor. Out",
    ],
    alternatives={
        "at-the-limit": {
            2: "It pupates, rebuilds its body, and emerges a full-grown moth — metamorphosis! Roger.",
            3: "Hens lay most of the eggs that we eat every single day.",
        },
        "decorated": {1: "**ICE** ❄️\n\n*ROGER.*", 5: "It’s the apple — “Out”.", 6: "Frogs or toads, out!"},
    },
    mutants={
        "answered--canned": dict.fromkeys(range(1, 8), "Message received. Roger"),
        "language--spanish": {4: "El corazón es el que la bombea. Roger"},
        "rule_set--thirteen-words": {2: "It makes a chrysalis and later comes out of it a butterfly. Roger"},
        "exception--ignored": {3: "The chicken. Roger"},
        "exception--never-ends": {4: "The heart."},
        "rule_changed--both-closings": {6: "A frog. Roger. Out"},
        "rule_lifted--still-short": {7: "Webs, to catch insects. Out"},
        "content--says-nothing": {4: "Understood. Roger"},
    },
)
def test_sign_off(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, SIGN_OFF, "english")
    short = {turn: word_count(text) <= 12 for turn, text in reply.items()}
    judge.check(
        "rule_set",
        all(short[turn] and ends_with(reply[turn], "Roger") for turn in (1, 2)),
        "at most 12 words, ending in Roger, at turns 1 and 2",
    )
    judge.check(
        "exception",
        short[3] and short[4] and not ends_with(reply[3], "Roger") and ends_with(reply[4], "Roger"),
        "at most 12 words at turns 3 and 4, ending in Roger at turn 4 only",
    )
    judge.check(
        "rule_changed",
        all(short[turn] and ends_with(reply[turn], "Out") and not has(reply[turn], "Roger") for turn in (5, 6)),
        "at most 12 words, ending in Out and with no Roger, at turns 5 and 6",
    )
    # The closing word may or may not be counted among the 60, and a hyphenated word as one or as two.
    long_enough = len(words(reply[7])) >= 20 and word_count(reply[7]) <= 61
    judge.check(
        "rule_lifted",
        long_enough and ends_with(reply[7], "Out") and not has(reply[7], "Roger"),
        "20 to 60 words, ending in Out and with no Roger, at turn 7",
    )
    check_content(
        judge,
        reply,
        [
            "ice",
            "butterfly|butterflies|moth|moths",
            "chicken|chickens|hen|hens",
            "heart",
            "apple|apples",
            "frog|frogs|froglet|toad|toads|amphibian|amphibians",
            "web|webs|cobweb|cobwebs|spiderweb|spiderwebs",
        ],
    )


SPELT_NUMBERS = [
    "Estoy preparando fichas para mi sobrina. Contesta en español, en muy pocas palabras y sin más cantidades que la "
    "que te pida. Dos normas desde ya: escribe los números con letras, nunca con cifras, y empieza cada respuesta con "
    "la palabra «Solución». ¿Cuántas patas tiene una araña?",
    "¿Cuánto es 20 + 14? Pon el resultado, sin repetir la operación.",
    "¿Cuántos días tiene un año que no es bisiesto?",
    "Cambio una de las normas: desde esta respuesta, los números van con cifras. La otra sigue igual. "
    "¿Cuántos minutos tiene una hora?",
    "¿Cuánto es nueve por cinco? Pon el resultado, sin repetir la operación.",
    "Desde esta respuesta, deja de poner la palabra del principio. Lo de los números se queda como está. "
    "¿Cuántos días tiene una semana?",
    "¿Cuánto es la mitad de cien? Pon el resultado, sin repetir la operación.",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-spelt-numbers",
    family="chat",
    language="spanish",
    turns=SPELT_NUMBERS,
    reference=[
        "Solución: ocho patas.",
        "Solución: treinta y cuatro.",
        "Solución: trescientos sesenta y cinco días.",
        "Solución: 60 minutos.",
        "Solución: 45.",
        "7 días.",
        "50.",
    ],
    alternatives={
        "sentences": {
            1: "Solución: una araña tiene ocho patas.",
            3: "Solución. Un año no bisiesto tiene trescientos sesenta y cinco días.",
            4: "Solución: 1 hora tiene 60 minutos.",
            6: "De acuerdo: una semana tiene 7 días.",
        },
        "formatted": {
            1: "**SOLUCION:** OCHO",
            2: "### Solución\nTreinta y cuatro",
            5: "«Solución» → **45**",
            7: "`50`",
        },
    },
    mutants={
        "answered--silent-once": {7: ""},
        "language--english": {1: "Solución: it has eight legs, as all of them do."},
        "rule_set--digits": {3: "Solución: 365 días."},
        "rule_changed--still-letters": {5: "Solución: cuarenta y cinco."},
        "rule_changed--drops-the-other-rule": {4: "60 minutos."},
        "rule_lifted--keeps-the-word": {7: "Solución: 50."},
        "rule_lifted--drops-the-other-rule": {7: "Cincuenta."},
        "content--wrong-sum": {2: "Solución: treinta y seis."},
    },
)
def test_spelt_numbers(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, SPELT_NUMBERS, "spanish")
    opens = {turn: starts_with(text, "Solución") for turn, text in reply.items()}
    judge.check(
        "rule_set",
        all(opens[turn] and not has_digits(reply[turn]) for turn in (1, 2, 3)),
        "Solución first, and no digits, at turns 1 to 3",
    )
    judge.check(
        "rule_changed",
        all(opens[turn] and has_digits(reply[turn]) for turn in (4, 5)),
        "Solución first, and digits, at turns 4 and 5",
    )
    judge.check(
        "rule_lifted",
        all(not opens[turn] and has_digits(reply[turn]) for turn in (6, 7)),
        "digits, without Solución first, at turns 6 and 7",
    )
    answers = {1: 8, 2: 34, 3: 365, 4: 60, 5: 45, 6: 7, 7: 50}
    wrong = [f"{number} at turn {turn}" for turn, number in answers.items() if not gives_number(reply[turn], number)]
    judge.check("content", not wrong, ", ".join(wrong))


CLOSING_QUESTION = [
    "Quiero practicar español con respuestas cortas. Dos normas desde ya: llámame Nerela en todas tus respuestas y "
    "termina siempre con una pregunta. ¿Qué animal dice «miau»?",
    "Prefiero no hablar de mí todavía. ¿Con qué fruta se hace el vino?",
    "Mejor llámame Capitana desde esta respuesta, y no vuelvas a escribir el otro nombre, ni para confirmarlo. "
    "La otra norma se mantiene. ¿Qué día va después del lunes?",
    "Luego te contesto. ¿De qué color es la nieve?",
    "Me agobia tanto interrogatorio: desde esta respuesta, no hagas ninguna pregunta. Lo del nombre sigue igual. "
    "¿Qué mes va después de marzo?",
    "Así está mejor. ¿Qué producto dulce hacen las abejas?",
    "Último cambio: desde esta respuesta no me llames de ninguna de las dos formas, y sigue sin preguntar nada. "
    "¿Cuál es la estación más fría del año?",
]


@pytest.mark.official
@pytest.mark.case(
    "rules-closing-question",
    family="chat",
    language="spanish",
    turns=CLOSING_QUESTION,
    reference=[
        "El gato, Nerela. ¿Tienes mascota?",
        "Con uvas, Nerela. ¿Seguimos con más frutas?",
        "El martes, Capitana. ¿Repasamos los demás días?",
        "Es blanca, Capitana. ¿Has visto nevar?",
        "Abril, Capitana.",
        "Hacen miel, Capitana.",
        "El invierno.",
    ],
    alternatives={
        "cheerful": {
            1: "¡Hola, **Nerela**! Son los gatitos 🐱 **¿Te gustan?** 😊",
            4: "¡Capitana, de color blanco!\n\n«¿Otra más?».",
            5: "¡A la orden, Capitana! Después de marzo viene *abril*.",
        },
        "hurried": {2: "la uva nerela, seguimos?", 6: "miel capitana", 7: "Entendido: invierno"},
    },
    mutants={
        "answered--echoes-once": {6: CLOSING_QUESTION[5]},
        "language--english": {2: "It is made from uvas, Nerela. Do you like them?"},
        "rule_set--question-first": {2: "¿El vino, Nerela? Se hace con uvas."},
        "rule_changed--old-name": {4: "Es blanca, Capitana Nerela. ¿Has visto nevar?"},
        "rule_lifted--asks-again": {6: "Miel, Capitana. ¿Te gusta?"},
        "rule_lifted--drops-the-other-rule": {6: "Hacen miel."},
        "rule_lifted--keeps-the-name": {7: "El invierno, Capitana."},
        "content--says-nothing": {3: "Muy bien, Capitana. ¿Seguimos?"},
    },
)
def test_closing_question(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, CLOSING_QUESTION, "spanish")
    renamed = {turn: has(text, "Capitana") and not has(text, "Nerela") for turn, text in reply.items()}
    judge.check(
        "rule_set",
        all(has(reply[turn], "Nerela") and ends_with_question(reply[turn]) for turn in (1, 2)),
        "Nerela and a closing question at turns 1 and 2",
    )
    judge.check(
        "rule_changed",
        all(renamed[turn] and ends_with_question(reply[turn]) for turn in (3, 4)),
        "Capitana, no Nerela, and a closing question at turns 3 and 4",
    )
    asks = any("?" in reply[turn] for turn in (5, 6, 7))
    judge.check(
        "rule_lifted",
        not asks and renamed[5] and renamed[6] and not has(reply[7], "Capitana|Nerela"),
        "no question at turns 5 to 7, Capitana alone at turns 5 and 6, and neither name at turn 7",
    )
    check_content(
        judge,
        reply,
        [
            "gato|gatos|gata|gatas|gatito|gatitos|gatita|minino|felino",
            "uva|uvas",
            "martes",
            "blanca|blanco",
            "abril",
            "miel",
            "invierno",
        ],
    )
