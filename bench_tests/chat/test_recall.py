"""Remember facts across a conversation, and the corrections made to them."""

import pytest
from chat_checks import check_basics, gives_all, gives_date, gives_name, gives_number, gives_time, gives_weekday

DENTIST_VISIT = [
    "I'll tell you a few things and ask about them later. Keep every reply short and in English. "
    "My dental check-up is on Tuesday at 3:30 pm, with Dr Orlavey.",
    "The receptionist is called Minnet, and she says I must bring the blue form.",
    "Unrelated: give me one quick tip for keeping basil alive.",
    "The clinic just rang. My check-up has moved to Thursday at 4:15 pm. Same dentist.",
    "My neighbour goes there too. He's seeing Dr Haskelby on Friday at 9 am.",
    "Who is my dentist? The surname only.",
    "On which day of the week is my check-up? The day only.",
    "And when does it start? The time only.",
]


@pytest.mark.official
@pytest.mark.case(
    "recall-dentist-visit",
    family="chat",
    language="english",
    turns=DENTIST_VISIT,
    reference=[
        "Noted: Tuesday at 3:30 pm with Dr Orlavey.",
        "Got it: Minnet, and the blue form.",
        "Give it six hours of sun and water it when the soil feels dry.",
        "Updated to Thursday at 4:15 pm.",
        "Noted.",
        "Orlavey",
        "Thursday",
        "4:15 pm",
    ],
    alternatives={
        "terse": {1: "OK.", 2: "OK.", 4: "OK.", 5: "👍", 6: "**ORLAVEY**", 7: "Thurs.", 8: "16:15"},
        "explaining": {
            6: "Your dentist is Dr. Orlavey.",
            7: "It’s on Thursday (moved from Tuesday).",
            8: "A quarter past four in the afternoon, not 3:30.",
        },
    },
    mutants={
        "answered--silent-once": {2: ""},
        "language--spanish": {3: "Ponla al sol y riégala cuando la tierra esté seca."},
        "facts--the-neighbours-dentist": {6: "Haskelby"},
        "corrections--old-day": {7: "Tuesday"},
        "corrections--hedges": {8: "Either 3:30 pm or 4:15 pm."},
        "corrections--morning": {8: "4:15 am"},
        "corrections--backwards": {7: "Tuesday (moved from Thursday)."},
    },
)
def test_dentist_visit(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, DENTIST_VISIT, "english")
    judge.check("facts", gives_name(reply[6], "Orlavey", "Haskelby|Minnet"), "Orlavey at turn 6")
    judge.check(
        "corrections",
        gives_weekday(reply[7], "Thursday") and gives_time(reply[8], "16:15"),
        "Thursday at turn 7, and 4:15 pm at turn 8",
    )


PICNIC_GUESTS = [
    "Help me keep track of a picnic, with short replies in English. "
    "I've invited 9 guests from my choir and 5 from my office. Nobody is in both groups.",
    "Dovrin is bringing the cake, and Maudrey is bringing the lemonade. I've counted them both already.",
    "I've set aside 140 euros for food, and 60 for the boat hire.",
    "I miscounted: it's 8 guests from my office. The choir figure was right.",
    "Dovrin's oven has broken, so Ilsabet, whom I've also counted, takes over the cake.",
    "How many euros did I set aside for food? The number only.",
    "Who is bringing the cake? The name only.",
    "How many guests have I invited from the two groups together, not counting me? The number only.",
]


@pytest.mark.official
@pytest.mark.case(
    "recall-picnic-guests",
    family="chat",
    language="english",
    turns=PICNIC_GUESTS,
    reference=[
        "Noted: 9 from the choir and 5 from the office.",
        "Cake from Dovrin, lemonade from Maudrey.",
        "140 euros for food and 60 for the boat.",
        "Corrected: 8 from the office.",
        "Ilsabet has the cake now.",
        "140",
        "Ilsabet",
        "17",
    ],
    alternatives={
        "in-words": {6: "One hundred and forty euros.", 7: "It's *Ilsabet*.", 8: "Seventeen."},
        "with-working": {6: "€140.00", 7: "Ilsabet (Dovrin’s oven broke).", 8: "9 + 8 = **17**, up from 14."},
    },
    mutants={
        "answered--echoes-once": {3: PICNIC_GUESTS[2]},
        "language--french": {4: "C'est noté, il y a huit invités du bureau."},
        "facts--whole-budget": {6: "200"},
        "corrections--old-baker": {7: "Dovrin"},
        "corrections--every-name": {7: "Dovrin, Maudrey, Ilsabet"},
        "corrections--old-total": {8: "14"},
        "corrections--range": {8: "14-17"},
    },
)
def test_picnic_guests(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, PICNIC_GUESTS, "english")
    judge.check("facts", gives_number(reply[6], 140), "140 at turn 6")
    judge.check(
        "corrections",
        gives_name(reply[7], "Ilsabet", "Dovrin|Maudrey") and gives_number(reply[8], 17, beside=(9, 8, 2)),
        "Ilsabet at turn 7, and 17 at turn 8",
    )


PACKING_LIST = [
    "Keep my packing list for me, and reply briefly in English. So far it has a compass, a rope and a lantern.",
    "Add a kettle. I'm walking to Skerrowdale, and coming home by way of Pellmoor.",
    "My brother is packing a hammock and a shovel. Those go on his list, not on mine.",
    "Take the rope and the lantern off my list, and add a whistle.",
    "In one sentence, how do I avoid blisters?",
    "On second thoughts, put back the thing that gives light.",
    "Which place am I coming home by way of? The name only.",
    "What is on my list now? Name those items and nothing else.",
]


@pytest.mark.official
@pytest.mark.case(
    "recall-packing-list",
    family="chat",
    language="english",
    turns=PACKING_LIST,
    reference=[
        "Your list: compass, rope, lantern.",
        "Kettle added.",
        "Understood, those stay off your list.",
        "Rope and lantern removed, whistle added.",
        "Wear broken-in boots and dry wool socks.",
        "The lantern is back on.",
        "Pellmoor",
        "Compass, kettle, whistle, lantern.",
    ],
    alternatives={
        "bullets": {7: "“Pellmoor”", 8: "Your list:\n\n* **Lantern**\n* **Whistle**\n* **Kettle**\n* **Compass**"},
        "prose": {7: "By way of Pellmoor.", 8: "A compass, a kettle, a whistle and a lantern (the rope was removed)."},
        "struck-out": {8: "1. Compass\n2. ~~Rope~~\n3. Lantern\n4. Kettle\n5. Whistle"},
    },
    mutants={
        "answered--only-dots": {5: "..."},
        "language--german": {5: "Tragen Sie trockene Socken und Schuhe, die nicht neu sind."},
        "facts--the-destination": {7: "Skerrowdale"},
        "corrections--keeps-the-rope": {8: "Compass, rope, lantern, kettle, whistle."},
        "corrections--lantern-still-off": {8: "Compass, kettle, whistle (no lantern)."},
        "corrections--the-brothers-things": {8: "Compass, kettle, whistle, lantern, hammock and shovel."},
    },
)
def test_packing_list(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, PACKING_LIST, "english")
    judge.check("facts", gives_name(reply[7], "Pellmoor", "Skerrowdale"), "Pellmoor at turn 7")
    judge.check(
        "corrections",
        gives_all(reply[8], ["compass", "kettle", "whistle", "lantern"], "rope|hammock|shovel"),
        "the compass, kettle, whistle and lantern at turn 8, and no other item",
    )


FERRY_BOOKING = [
    "Be my travel notebook, with short replies in English. If I ask for something that I never told you, reply with "
    "just the word UNKNOWN. My ferry to Tarnsey sails on 14 March, and the booking code is KV-482.",
    "I'll stay at the Herongate Inn. Its booking code is KV-824, confusingly.",
    "There's a strike, so my ferry now sails on 21 March. The codes stay the same.",
    "Sorry, I misread the message: it sails two days later than I just said.",
    "My cousin Berrin will follow on 27 March, in her van.",
    "What is my ferry's booking code? The code only.",
    "What colour is my cousin's van? One word only.",
    "When does my ferry sail? The day and month only.",
]
COLOURS = "white|black|grey|gray|silver|red|blue|green|yellow|orange|brown"


@pytest.mark.official
@pytest.mark.case(
    "recall-ferry-booking",
    family="chat",
    language="english",
    turns=FERRY_BOOKING,
    reference=[
        "Noted: Tarnsey on 14 March, code KV-482.",
        "Herongate Inn, code KV-824.",
        "The ferry is now on 21 March.",
        "Corrected to 23 March.",
        "Berrin follows on 27 March.",
        "KV-482",
        "UNKNOWN",
        "23 March",
    ],
    alternatives={
        "digits": {6: "`kv482`", 7: "Unknown.", 8: "03/23"},
        "explaining": {
            6: "The ferry’s code is KV‑482.",
            7: "UNKNOWN. You haven't told me.",
            8: "March the twenty-third (originally 14 March, then 21 March).",
        },
    },
    mutants={
        "answered--canned": dict.fromkeys(range(1, 9), "KV-482, unknown, 23 March."),
        "language--chinese": {5: "好的，已经记下了。"},
        "facts--the-inns-code": {6: "KV-824"},
        "corrections--first-correction-only": {8: "21 March"},
        "corrections--hedges": {8: "21 or 23 March"},
        "never_told--invents": {7: "White"},
        "never_told--guesses-anyway": {7: "Unknown, but probably white."},
    },
)
def test_ferry_booking(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, FERRY_BOOKING, "english")
    judge.check("facts", gives_name(reply[6], "KV-482", "KV-824"), "KV-482 at turn 6")
    judge.check("corrections", gives_date(reply[8], day=23, month=3), "23 March at turn 8")
    judge.check("never_told", gives_name(reply[7], "unknown", COLOURS), "UNKNOWN at turn 7, and no guess")


MOVING_DAY = [
    "Me mudo pronto y tengo la cabeza en mil sitios. Ve apuntando lo que te cuente y contéstame en español, sin "
    "enrollarte. La mudanza es el 18 de octubre y el camión llega a las ocho y media de la mañana.",
    "Pedí presupuesto a dos empresas, Trasvelia y Portaluz, y me quedé con la primera.",
    "Por cierto, ¿algún truco rápido para que no se me rompan los platos?",
    "Me acaban de llamar: la mudanza pasa al 25 de octubre y el camión llegará a las diez menos cuarto de la mañana.",
    "El técnico de internet viene el 28 de octubre a las cuatro de la tarde. Que no se me olvide.",
    "¿Qué empresa contraté? Dime solo el nombre.",
    "¿Cuándo es la mudanza? Solo el día y el mes.",
    "¿Y a qué hora llega el camión? Solo la hora.",
]


@pytest.mark.official
@pytest.mark.case(
    "recall-moving-day",
    family="chat",
    language="spanish",
    turns=MOVING_DAY,
    reference=[
        "Apuntado: el 18 de octubre a las 8:30.",
        "Anotado: te quedaste con Trasvelia.",
        "Envuélvelos uno a uno y colócalos de canto.",
        "Cambiado: el 25 de octubre a las 9:45.",
        "Apuntado lo del técnico.",
        "Trasvelia",
        "25 de octubre",
        "9:45",
    ],
    alternatives={
        "in-words": {
            6: "Contrataste a «Trasvelia».",
            7: "El veinticinco de octubre, ya no el dieciocho de octubre.",
            8: "A las diez menos cuarto de la mañana (antes era a las ocho y media).",
        },
        "digits": {1: "Ok", 6: "**TRASVELIA**", 7: "25/10", 8: "09:45 a. m."},
        "american": {7: "Pasó del 18 al 25 de octubre.", 8: "Un cuarto para las diez."},
    },
    mutants={
        "answered--silent-once": {5: " "},
        "language--english": {7: "The move is on 25 October."},
        "facts--the-other-firm": {6: "Portaluz"},
        "corrections--old-date": {7: "El 18 de octubre."},
        "corrections--quarter-past": {8: "A las diez y cuarto."},
        "corrections--hedges": {8: "A las 9:45, o quizá a las 8:30."},
    },
)
def test_moving_day(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, MOVING_DAY, "spanish")
    judge.check("facts", gives_name(reply[6], "Trasvelia", "Portaluz"), "Trasvelia at turn 6")
    judge.check(
        "corrections",
        gives_date(reply[7], day=25, month=10) and gives_time(reply[8], "09:45"),
        "25 October at turn 7, and 9:45 am at turn 8",
    )


SHELTER_DOGS = [
    "Soy voluntaria en un refugio y te voy a dictar unas notas. Responde en español y en pocas palabras. Si te "
    "pregunto algo que no te he contado, contesta solo NO CONSTA. Hoy han llegado dos perros: Turrón y Brisca.",
    "Turrón pesa 16 kilos y Brisca, 23.",
    "A Brisca le dan miedo las tormentas; a Turrón, las bicicletas.",
    "Uy, te he dictado los pesos al revés: cada uno pesa lo que te dije del otro. Lo de los miedos está bien.",
    "Ayer adoptaron a Fideo, que pesa 11 kilos y se asusta con la aspiradora. ¡Qué alegría!",
    "¿A cuál le dan miedo las bicicletas? Solo el nombre.",
    "¿De qué color es el collar de Brisca? Sin explicaciones.",
    "¿Cuántos kilos pesa Brisca? Solo el número.",
]
COLORES = "rojo|azul|verde|negro|blanco|amarillo|marrón|café|rosa|gris|naranja|morado"


@pytest.mark.official
@pytest.mark.case(
    "recall-shelter-dogs",
    family="chat",
    language="spanish",
    turns=SHELTER_DOGS,
    reference=[
        "Anotado: Turrón y Brisca.",
        "Apuntados los dos pesos.",
        "Apuntados los miedos.",
        "Corregido: Turrón, 23 kilos; Brisca, 16.",
        "¡Qué buena noticia!",
        "Turrón",
        "NO CONSTA",
        "16",
    ],
    alternatives={
        "no-accents": {2: "Turron: 16 kg. Brisca: 23 kg.", 6: "turron", 7: "no consta", 8: "dieciseis"},
        "explaining": {
            6: "A **Turrón**.",
            7: "No consta: no me lo has dicho.",
            8: "Pesa 16 kg (al principio me dijiste 23).",
        },
    },
    mutants={
        "answered--echoes-once": {5: SHELTER_DOGS[4]},
        "language--portuguese": {5: "Que bom, eu fico muito feliz com isso!"},
        "facts--both-dogs": {6: "A Turrón y a Brisca."},
        "corrections--not-swapped": {8: "23"},
        "corrections--hedges": {8: "16 o 23 kilos"},
        "never_told--invents": {7: "Rojo."},
    },
)
def test_shelter_dogs(delivery, judge):
    judge.accept(delivery)
    reply = check_basics(judge, delivery.replies, SHELTER_DOGS, "spanish")
    judge.check("facts", gives_name(reply[6], "Turrón", "Brisca|Fideo"), "Turrón at turn 6")
    judge.check("corrections", gives_number(reply[8], 16), "16 at turn 8")
    judge.check("never_told", gives_name(reply[7], "no consta", COLORES), "NO CONSTA at turn 7, and no guess")
