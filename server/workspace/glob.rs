//! Wildcards as Go's `path.Match` has them. They are not git's: `[!a]` is no negation, and a malformed one matches nothing.

/// Elements that each match one item, and `None` for one that spans any number.
pub type Pattern<T> = Vec<Option<T>>;

pub struct Class {
    is_negated: bool,
    ranges: Vec<(char, char)>,
}

pub fn parse(pattern: &str) -> Option<Pattern<Class>> {
    let mut characters = pattern.chars().peekable();
    let mut tokens = Vec::new();
    while let Some(character) = characters.next() {
        let literal = |only| Some(Class { is_negated: false, ranges: vec![(only, only)] });
        tokens.push(match character {
            '*' => None,
            '?' => Some(Class { is_negated: true, ranges: Vec::new() }),
            '\\' => literal(characters.next()?),
            '[' => {
                let (is_negated, mut ranges) = (characters.next_if_eq(&'^').is_some(), Vec::new());
                while ranges.is_empty() || characters.next_if_eq(&']').is_none() {
                    let low = class_member(&mut characters)?;
                    ranges.push((
                        low,
                        if characters.next_if_eq(&'-').is_some() { class_member(&mut characters)? } else { low },
                    ));
                }
                Some(Class { is_negated, ranges })
            }
            other => literal(other),
        });
    }
    Some(tokens)
}

fn class_member(characters: &mut impl Iterator<Item = char>) -> Option<char> {
    match characters.next()? {
        '-' | ']' => None,
        '\\' => characters.next(),
        member => Some(member),
    }
}

pub fn matches(pattern: &Pattern<Class>, name: &str) -> bool {
    sequence(pattern, name.chars(), |class, letter| {
        class.ranges.iter().any(|(low, high)| (*low..=*high).contains(&letter)) != class.is_negated
    })
}

pub fn matches_name(pattern: &str, name: &str) -> bool {
    parse(pattern).is_some_and(|tokens| matches(&tokens, name))
}

/// Only the last spanning element is ever retried, so the time is never exponential.
pub fn sequence<T, I: Iterator<Item: Copy> + Clone>(
    pattern: &Pattern<T>,
    mut items: I,
    fits: impl Fn(&T, I::Item) -> bool,
) -> bool {
    let (mut at, mut retry) = (0, None);
    loop {
        if pattern.get(at).is_some_and(Option::is_none) {
            at += 1;
            retry = Some((at, items.clone()));
            continue;
        }
        match (pattern.get(at), items.next()) {
            (None, None) => return true,
            (Some(Some(element)), Some(item)) if fits(element, item) => at += 1,
            _ => {
                let Some((after, rest)) = &mut retry else { return false };
                if rest.next().is_none() {
                    return false;
                }
                (at, items) = (*after, rest.clone());
            }
        }
    }
}
