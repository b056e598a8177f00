//! Finds, without stemming, the few approaches whose words a sentence may have.
//!
//! A word's key is a hash of its first letters, which its forms share. Each approach is filed under
//! its least used keys, so a sentence meets few approaches however many there are.

use super::approach::naming_words;
use super::lexicon::{self, LOOSE_WORDS, Role};
use crate::words::{self, Word};

const KEY_BITS: u32 = 12;
const KEYS: usize = 1 << KEY_BITS;
/// An approach is sifted by this many of its words at most.
const KEYS_KEPT: usize = 6;
/// Marks an unused key, and files the approaches that have none. Every sentence has it.
const ANY: u16 = 0;

/// By key, the role of the word that has it, for words that an approach need not repeat.
static LOOSE: [Option<Role>; KEYS] = {
    let (mut table, mut index) = ([None; KEYS], 0);
    while index < LOOSE_WORDS.len() {
        let (word, role) = LOOSE_WORDS[index];
        table[key(word.as_bytes()) as usize] = Some(role);
        index += 1;
    }
    table
};

/// The words of one direction share a key besides their own.
fn shared_key(role: Role) -> u16 {
    match role {
        Role::Up => 1,
        Role::Down => 2,
        Role::Off => 3,
        _ => ANY,
    }
}

/// Of three letters, and a fourth that no ending can have put there; or up to eight digits.
#[inline]
const fn key(word: &[u8]) -> u16 {
    let mut bits = 0_u32;
    if let [a @ b'A'..=u8::MAX, b, c, rest @ ..] = word {
        let (c, d) = (*c | 0x20, if let [d, ..] = rest { *d | 0x20 } else { 0 });
        let is_ending = d == c || matches!(d, b'a' | b'e' | b'i' | b'o' | b'u' | b'y' | b's');
        bits = u32::from_le_bytes([*a | 0x20, *b | 0x20, c, if is_ending { 0 } else { d }]);
    } else {
        let mut at = 0;
        while at < word.len() && at < 8 {
            bits = bits.wrapping_mul(131).wrapping_add((word[at] | 0x20) as u32);
            at += 1;
        }
    }
    (bits.wrapping_mul(0x9E37_79B1) >> (32 - KEY_BITS)) as u16
}

#[derive(Debug, Default)]
pub struct Sieve {
    /// By key. Empty until there is an approach.
    slots: Vec<Slot>,
    filed: Vec<Filed>,
    /// The keys of the sentence being read, and its number.
    present: Vec<u16>,
    sentence: u32,
}

#[derive(Debug, Default, Clone, Copy)]
struct Slot {
    /// One more than the index of the last approach filed here.
    last: u32,
    /// How many approaches have this key.
    uses: u32,
    /// The last sentence that had this key.
    seen_in: u32,
}

#[derive(Debug, Clone, Copy)]
struct Filed {
    keys: [u16; KEYS_KEPT],
    /// How many keys a sentence may lack.
    slack: u8,
    approach: u32,
    previous: u32,
}

impl Sieve {
    pub fn add(&mut self, approach: u32, label: &str) {
        if self.slots.is_empty() {
            (self.slots, self.sentence) = (vec![Slot::default(); KEYS], 1);
        }
        let (mut keys, count) = label_keys(label);
        let slack = u8::from(count >= 4);
        for &key in &keys[..count] {
            self.slots[usize::from(key)].uses += 1;
        }
        // A sentence that lacks one key still has one of any two.
        for filing in 0..=usize::from(slack) {
            let rarest = (filing..count).min_by_key(|&at| self.slots[usize::from(keys[at])].uses);
            keys.swap(filing, rarest.unwrap_or(filing));
            let slot = &mut self.slots[usize::from(keys[filing])];
            self.filed.push(Filed { keys, slack, approach, previous: slot.last });
            slot.last = self.filed.len() as u32;
        }
    }

    /// Takes the next word of the sentence.
    #[inline]
    pub fn read(&mut self, word: &Word<'_>) {
        if word.is_simple {
            self.read_part(word.text);
        } else {
            self.read_part(&words::fold(word.text));
            words::parts(word.text).for_each(|part| self.read_part(&words::fold(part)));
        }
    }

    #[inline]
    fn read_part(&mut self, part: &str) {
        let key = key(part.as_bytes());
        self.note(key);
        if let Some(role) = LOOSE[usize::from(key)] {
            self.note(shared_key(role));
        }
    }

    #[inline]
    fn note(&mut self, key: u16) {
        if let Some(slot) = self.slots.get_mut(usize::from(key))
            && std::mem::replace(&mut slot.seen_in, self.sentence) != self.sentence
            && slot.last != 0
        {
            self.present.push(key);
        }
    }

    /// Gives the approaches that the sentence read so far may name, and starts the next.
    pub fn end_sentence(&mut self, passed: &mut Vec<u32>) {
        self.note(ANY);
        passed.clear();
        for key in self.present.drain(..) {
            let mut next = self.slots[usize::from(key)].last;
            while let Some(filed) = self.filed.get((next as usize).wrapping_sub(1)) {
                let lacks =
                    |&key: &u16| u8::from(self.slots[usize::from(key)].seen_in != self.sentence);
                if filed.keys.iter().map(lacks).sum::<u8>() <= filed.slack {
                    passed.push(filed.approach);
                }
                next = filed.previous;
            }
        }
        passed.sort_unstable();
        passed.dedup();
        self.sentence = self.sentence.wrapping_add(1);
    }
}

/// The keys of the words that name an approach, and how many they are.
fn label_keys(label: &str) -> ([u16; KEYS_KEPT], usize) {
    let (mut keys, mut count) = ([ANY; KEYS_KEPT], 0);
    let mut add = |word: &str| {
        let own = key(word.as_bytes());
        let key = match LOOSE[usize::from(own)].map(|_| lexicon::role(word)) {
            Some(role @ (Role::Up | Role::Down | Role::Off | Role::On)) => shared_key(role),
            Some(Role::Not) => ANY,
            _ => own,
        };
        // Two letters have a key that `ids` or `going` would not share.
        let is_short = word.len() < 3 && word.ends_with(|c: char| c.is_ascii_lowercase());
        if !is_short
            && key != ANY
            && count < KEYS_KEPT
            && !words::is_stop_word(word)
            && !lexicon::is_slight(word)
        {
            keys[count] = key;
            count += 1;
        }
    };
    for word in naming_words(label) {
        if word.is_simple && word.text.starts_with(|c: char| c.is_ascii_lowercase()) {
            add(word.text);
        } else if word.text.bytes().any(|byte| byte.is_ascii_digit()) {
            words::parts(word.text).for_each(|part| add(&words::fold(part)));
        } else {
            add(&words::fold(word.text));
        }
    }
    (keys, count)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_roles_collide_in_a_key() {
        for &(word, role) in LOOSE_WORDS {
            assert_eq!(
                LOOSE[usize::from(key(word.as_bytes()))].map(shared_key),
                Some(shared_key(role)),
                "{word}"
            );
        }
    }
}
