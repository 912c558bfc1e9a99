use sms_campaigns::{
    quote, Account, Batch, Campaign, Contact, Encoding, Error, Quote, Skip, Submission, Tariff,
};

const NUMBER: &str = "+447700900123";

fn tariff() -> Tariff {
    Tariff::default().with_rate("+44", 40).with_rate("+1202", 7).with_rate("+1", 9)
}

fn batch(template: &str, name: &str, smart: bool) -> Batch {
    let contact = Contact::new(NUMBER).unwrap().with("name", name);
    Campaign::new(template).unwrap().smart_encoding(smart).prepare(&[contact])
}

fn rendered(template: &str, name: &str) -> String {
    batch(template, name, false).messages.remove(0).text
}

fn smart(text: &str) -> (String, Encoding) {
    let message = batch(text, "", true).messages.remove(0);
    (message.text, message.encoding)
}

/// Sends one message, checks that it arrives whole and is paid for, and returns the units in each part.
fn sizes_of(batch: &Batch) -> Vec<usize> {
    let mut account = Account::new(tariff(), 1000);
    let parts = account.send(batch).unwrap();
    assert_eq!(parts.iter().map(Submission::shown).collect::<String>(), batch.messages[0].text);
    for (index, part) in parts.iter().enumerate() {
        assert_eq!(part.position, (index + 1, parts.len()));
    }
    let cost = 40 * parts.len() as u64;
    assert_eq!(quote(batch, &tariff()), Ok(Quote { parts: parts.len(), cost }));
    assert_eq!(account.balance(), 1000 - cost);
    parts.iter().map(|part| part.units.len()).collect()
}

fn sizes(text: &str) -> Vec<usize> {
    sizes_of(&batch(text, "", false))
}

fn around(before: usize, middle: &str, after: usize) -> String {
    format!("{}{middle}{}", "a".repeat(before), "b".repeat(after))
}

#[test]
fn max_counts_characters() {
    assert_eq!(rendered("{{name|max:6}}", "Наталья"), "Наталь");
    assert_eq!(rendered("{{name|max:2}}", "山田花子"), "山田");
    assert_eq!(rendered("{{name|max:20}}", "Åsa"), "Åsa");
    assert_eq!(rendered("<{{name|max:0}}>", "Åsa"), "<>");
}

#[test]
fn max_counts_neither_units_nor_graphemes() {
    assert_eq!(rendered("{{name|max:3}}", "🌷€🌷x"), "🌷€🌷");
    assert_eq!(rendered("{{name|max:3}}", "Re\u{301}my"), "Re\u{301}");
}

#[test]
fn filters_still_apply_from_left_to_right() {
    assert_eq!(rendered("{{name|upper|max:5}}", "Größe"), "GRÖSS");
    assert_eq!(rendered("{{name|max:5|upper}}", "Größer"), "GRÖSSE");
    assert_eq!(rendered("{{other|default:chère amie|max:5}}", ""), "chère");
}

#[test]
fn smart_encoding_works_beside_gsm_accents() {
    assert_eq!(smart("Today’s café offer"), ("Today's café offer".into(), Encoding::Gsm7));
    assert_eq!(smart("«Grüße» – £5"), ("\"Grüße\" - £5".into(), Encoding::Gsm7));
}

#[test]
fn smart_encoding_works_beside_the_extension_table() {
    assert_eq!(smart("Only 5\u{a0}€…"), ("Only 5 €...".into(), Encoding::Gsm7));
    assert_eq!(smart("[“new”]"), ("[\"new\"]".into(), Encoding::Gsm7));
}

#[test]
fn text_that_needs_ucs2_anyway_goes_out_as_written() {
    for text in ["It’s here 🌷", "«Привет» — мир", "Jérôme’s fête…"] {
        assert_eq!(smart(text), (text.into(), Encoding::Ucs2));
    }
}

#[test]
fn ascii_outside_the_gsm_alphabet_needs_ucs2_too() {
    for text in ["It’s code `A1`", "Mon–Fri\t9–5"] {
        assert_eq!(smart(text), (text.into(), Encoding::Ucs2));
    }
}

#[test]
fn smart_encoding_covers_fields_and_only_when_on() {
    assert_eq!(batch("Hé {{name}}", "D’Arcy", true).messages[0].text, "Hé D'Arcy");
    assert_eq!(batch("Hé {{name}}", "D’Arcy", false).messages[0].text, "Hé D’Arcy");
}

#[test]
fn single_parts_are_measured_in_units() {
    assert_eq!(sizes(&"é".repeat(160)), [160]);
    assert_eq!(sizes(&"€".repeat(80)), [160]);
    assert_eq!(sizes(&"ж".repeat(70)), [70]);
    assert_eq!(sizes(&"🌷".repeat(35)), [70]);
    assert_eq!(sizes(&around(159, "€", 0)), [153, 8]);
    assert_eq!(sizes(&around(69, "🌷", 0)), [67, 4]);
}

#[test]
fn a_surrogate_pair_moves_whole_to_the_next_part() {
    assert_eq!(sizes(&around(66, "🌷", 10)), [66, 12]);
}

#[test]
fn every_extension_character_moves_whole_to_the_next_part() {
    for c in "€[]{}|~^\\\u{c}".chars() {
        assert_eq!(sizes(&around(152, &c.to_string(), 10)), [152, 12], "{c:?}");
    }
}

#[test]
fn a_pair_that_just_fits_stays() {
    assert_eq!(sizes(&around(65, "🌷", 10)), [67, 10]);
    assert_eq!(sizes(&around(151, "€", 10)), [153, 10]);
}

#[test]
fn gsm_rules_do_not_apply_to_ucs2() {
    for middle in ["€", "\u{1b}"] {
        assert_eq!(sizes(&format!("ж{}", around(65, middle, 10))), [67, 10]);
    }
}

#[test]
fn every_boundary_is_respected() {
    assert_eq!(sizes(&"🌷".repeat(110)), [66, 66, 66, 22]);
    assert_eq!(sizes(&"€".repeat(240)), [152, 152, 152, 24]);
}

#[test]
fn a_moved_character_can_add_a_part_to_the_bill() {
    assert_eq!(sizes(&around(66, "🌷", 66)), [66, 67, 1]);
    assert_eq!(sizes(&around(152, "€", 152)), [152, 153, 1]);
}

#[test]
fn exactly_full_parts_add_nothing_to_the_bill() {
    assert_eq!(sizes(&"ж".repeat(134)), [67, 67]);
    assert_eq!(sizes(&around(0, "€", 304)), [153, 153]);
}

#[test]
fn the_part_limit_counts_real_parts() {
    assert_eq!(sizes(&"🌷".repeat(330)), [66; 10]);
    let mut account = Account::new(tariff(), 1000);
    let refusal = account.send(&batch(&"🌷".repeat(331), "", false));
    assert_eq!(refusal, Err(Error::TooLong { to: NUMBER.into(), parts: 11 }));
    assert_eq!(account.balance(), 1000);
}

#[test]
fn funds_must_cover_the_real_parts() {
    let mut account = Account::new(tariff(), 100);
    let refusal = account.send(&batch(&"€".repeat(153), "", false));
    assert_eq!(refusal, Err(Error::InsufficientFunds { needed: 120, balance: 100 }));
    assert_eq!(account.balance(), 100);
}

#[test]
fn a_shortened_smart_message_is_split_and_billed_as_sent() {
    let template = format!("{{{{name|max:4}}}}’s{}", around(146, "€", 152));
    assert_eq!(sizes_of(&batch(&template, "Renée", true)), [152, 153, 1]);
}

#[test]
fn a_mixed_batch_is_priced_by_longest_prefix() {
    let contact = |number, name: &str| Contact::new(number).unwrap().with("name", name);
    let batch = Campaign::new("{{name}}").unwrap().prepare(&[
        contact("+12025550142", &"🌷".repeat(67)),
        contact("+13125550142", "Hello"),
        contact(NUMBER, "Hello").opt_out(),
    ]);
    assert_eq!(batch.skipped, [(NUMBER.to_string(), Skip::OptedOut)]);
    assert_eq!(quote(&batch, &tariff()), Ok(Quote { parts: 4, cost: 30 }));
    assert_eq!(quote(&batch, &Tariff::default()), Err(Error::NoRoute("+12025550142".into())));
}

#[test]
fn bad_templates_are_still_refused() {
    for template in ["{{name", "{{}}", "{{name|max:x}}", "{{name|lower}}"] {
        assert!(matches!(Campaign::new(template), Err(Error::BadTemplate(_))), "{template}");
    }
}

/// A seeded source of numbers, so that every run tries the same inputs.
struct Dice(u64);

impl Dice {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
        (self.0 >> 33) as usize % limit
    }

    fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())]
    }
}

/// The GSM-7 units of each character that the random texts use.
fn gsm_units(c: char) -> Option<Vec<u16>> {
    match c {
        'a' | ' ' | '\'' | '"' | '-' | '.' => Some(vec![c as u16]),
        '@' => Some(vec![0x00]),
        'é' => Some(vec![0x05]),
        '€' => Some(vec![0x1b, 0x65]),
        '[' => Some(vec![0x1b, 0x3c]),
        _ => None,
    }
}

fn expected_parts(text: &str) -> Vec<Vec<u16>> {
    let gsm: Option<Vec<Vec<u16>>> = text.chars().map(gsm_units).collect();
    let (single, each) = if gsm.is_some() { (160, 153) } else { (70, 67) };
    let utf16 = || text.chars().map(|c| c.encode_utf16(&mut [0; 2]).to_vec()).collect();
    let characters = gsm.unwrap_or_else(utf16);
    let room = if characters.concat().len() <= single { single } else { each };
    let mut parts: Vec<Vec<u16>> = Vec::new();
    for units in characters {
        match parts.last_mut() {
            Some(part) if part.len() + units.len() <= room => part.extend(units),
            _ => parts.push(units),
        }
    }
    parts
}

#[test]
fn random_texts_are_sent_and_billed_as_the_readme_says() {
    let mut dice = Dice(4);
    let alphabets = ["aé@", "a€[", "aé€‘’“”«»–—…\u{a0}\u{202f}", "aж€🌷’", "aaaa`…"];
    for _ in 0..150 {
        let alphabet: Vec<char> = dice.pick(&alphabets).chars().collect();
        let mut name = vec!['a'];
        name.extend((0..300).map(|_| dice.pick(&alphabet)));
        let kept = dice.pick(&[1, 45, 65, 100, 155, 280]) + dice.below(12);
        let is_smart = dice.below(2) == 0;
        let mut text: String = name[..kept].iter().collect();
        let plain = text
            .replace(['‘', '’'], "'")
            .replace(['“', '”', '«', '»'], "\"")
            .replace(['–', '—'], "-")
            .replace('…', "...")
            .replace(['\u{a0}', '\u{202f}'], " ");
        if is_smart && plain.chars().all(|c| gsm_units(c).is_some()) {
            text = plain;
        }
        let template = format!("{{{{name|max:{kept}}}}}");
        let batch = batch(&template, &(String::from_iter(name) + "a"), is_smart);
        assert_eq!(batch.messages[0].text, text);
        sizes_of(&batch);
        let sent = Account::new(tariff(), 1000).send(&batch).unwrap();
        let sent: Vec<Vec<u16>> = sent.into_iter().map(|part| part.units).collect();
        assert_eq!(sent, expected_parts(&text), "{text}");
    }
}

#[test]
fn a_batch_of_several_messages_is_charged_their_sum() {
    let contact = |number, name: &str| Contact::new(number).unwrap().with("name", name);
    let batch = Campaign::new("{{name|default:friend}}")
        .unwrap()
        .prepare(&[contact(NUMBER, ""), contact("+12025550142", &"€".repeat(153))]);
    assert_eq!(batch.messages[0].text, "friend");
    let mut account = Account::new(tariff(), 61);
    assert_eq!(account.send(&batch).unwrap().len(), 4);
    assert_eq!(account.balance(), 0);
}
