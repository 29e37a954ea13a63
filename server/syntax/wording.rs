//! Small pieces that messages are made of.

use super::inert;

/// Somebody else's text in backticks, on one line and of a readable length.
pub fn quoted(text: &str) -> String {
    format!("`{}`", inert::line(&clipped(text, 120)))
}

pub fn clipped(text: &str, characters: usize) -> String {
    match text.char_indices().nth(characters) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// "`a`, `b` and 3 more".
pub fn listed<S: AsRef<str>>(names: impl IntoIterator<Item = S>) -> String {
    let mut names = names.into_iter();
    let mut shown: Vec<_> = names.by_ref().take(8).map(|name| quoted(name.as_ref())).collect();
    match names.count() {
        0 => {}
        more => shown.push(format!("{more} more")),
    }
    match shown.split_last() {
        Some((last, rest)) if !rest.is_empty() => format!("{} and {last}", rest.join(", ")),
        _ => shown.pop().unwrap_or_else(|| "none".into()),
    }
}

/// 1234567 as "1,234,567".
pub fn grouped(number: u64) -> String {
    let mut digits = number.to_string();
    for at in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(at, ',');
    }
    digits
}

pub fn counted(count: usize, noun: &str) -> String {
    format!("{} {noun}{}", grouped(count as u64), if count == 1 { "" } else { "s" })
}

/// The candidate that `written` is most likely a slip for.
pub fn closest<S: AsRef<str>>(written: &str, candidates: impl IntoIterator<Item = S>) -> Option<S> {
    if written.is_empty() || written.len() > 200 {
        return None;
    }
    let letters =
        |text: &str| -> String { text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase).collect() };
    let last_word = |text: &str| letters(text.rsplit(['.', '/', ':']).next().unwrap_or(text));
    let (wanted, wanted_word) = (letters(written), last_word(written));
    let reach = (wanted_word.len() / 3).max(1);
    let distance = |candidate: &str| {
        let other = letters(candidate);
        let near = (other.len().abs_diff(wanted.len()) <= reach).then(|| strsim::osa_distance(&wanted, &other));
        // A name with a qualifier too few or too many is a slip too.
        let qualified = || {
            last_word(candidate) == wanted_word
                || written.strip_suffix(candidate).is_some_and(|rest| rest.ends_with('_'))
        };
        near.filter(|distance| *distance <= reach).or_else(|| qualified().then_some(reach + 1))
    };
    let others = candidates.into_iter().filter(|candidate| candidate.as_ref() != written);
    others
        .filter_map(|candidate| Some((distance(candidate.as_ref())?, candidate)))
        .min_by_key(|scored| scored.0)
        .map(|best| best.1)
}

/// `display_name` as `displayName`.
pub fn camel_case(snake: &str) -> String {
    let mut words = snake.split('_');
    let first = words.next().unwrap_or_default().to_owned();
    words.fold(first, |camel, word| camel + &capitalised(word))
}

/// `displayName` as `display_name`, letter by letter as protobuf does it.
pub fn snake_case(camel: &str) -> String {
    let mut snake = String::with_capacity(camel.len());
    for letter in camel.chars() {
        if letter.is_ascii_uppercase() {
            snake.push('_');
        }
        snake.push(letter.to_ascii_lowercase());
    }
    snake
}

pub fn capitalised(text: &str) -> String {
    let mut letters = text.chars();
    letters.next().map(|first| first.to_ascii_uppercase()).into_iter().chain(letters).collect()
}

/// `GetHTTPRoute` as "get HTTP route".
pub fn spelled_out(name: &str) -> String {
    let letters: Vec<char> = name.chars().collect();
    let mut words = String::new();
    for (at, &letter) in letters.iter().enumerate() {
        let opens_word = letters.get(at + 1).is_some_and(char::is_ascii_lowercase);
        if at > 0 && letter.is_ascii_uppercase() && (opens_word || letters[at - 1].is_ascii_lowercase()) {
            words.push(' ');
        }
        words.push(if opens_word { letter.to_ascii_lowercase() } else { letter });
    }
    words
}
