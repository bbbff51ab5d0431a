//! Holds `grammar/scangen.ebnf` against the parser.

use std::collections::{BTreeSet, HashMap};

use fastrand::Rng;
use scangen::Options;

use crate::support::read;

/// Errors of these kinds come from the lexer or the parser.
const SYNTAX_ERRORS: [&str; 3] = ["error: unexpected", "error: unknown word", "error: the program"];

/// Each rule's tokens.
struct Grammar(HashMap<String, Vec<String>>);

impl Grammar {
    fn load() -> Self {
        let text = read("grammar/scangen.ebnf");
        let text: String = text.split("(*").map(|part| part.split_once("*)").map_or(part, |(_, rest)| rest)).collect();
        let tokens: Vec<_> = text.split_whitespace().filter(|token| *token != ",").map(String::from).collect();
        let rules = tokens.split(|token| token == ";").filter(|rule| !rule.is_empty());
        Self(rules.map(|rule| (rule[0].clone(), rule[2..].to_vec())).collect())
    }

    /// Appends a random sentence of this expression.
    fn generate(&self, expression: &[String], random: &mut Rng, out: &mut Vec<String>) {
        let nesting =
            |token: &str| i32::from(["(", "[", "{"].contains(&token)) - i32::from([")", "]", "}"].contains(&token));
        let mut depth = 0;
        let alternatives = expression.split(|token| {
            depth += nesting(token);
            depth == 0 && token == "|"
        });
        let mut rest = random.choice(alternatives.collect::<Vec<_>>()).unwrap();
        while let Some(token) = rest.first() {
            let mut depth = 0;
            let end = rest.iter().position(|token| {
                depth += nesting(token);
                depth == 0
            });
            let (item, after) = rest.split_at(end.unwrap() + 1);
            match token.as_str() {
                "(" | "[" | "{" => {
                    let times = match token.as_str() {
                        "(" => 1,
                        "[" => random.u32(..2),
                        _ => random.u32(..3),
                    };
                    (0..times).for_each(|_| self.generate(&item[1..item.len() - 1], random, out));
                }
                "DECLARATION" => out.push(format!("const c{} = 1;", out.len())),
                "NUMBER" => out.push(random.choice(["1", "2.5", ".5e-3f", "0X1.8p-3h", "0x.f"]).unwrap().into()),
                "NAME" => out.push(format!("name{}", out.len())),
                "INTEGER" => out.push(random.choice(["1", "27u", "0x40"]).unwrap().into()),
                quoted if quoted.starts_with('"') => out.push(quoted.trim_matches('"').into()),
                rule => self.generate(&self.0[rule], random, out),
            }
            rest = after;
        }
    }
}

/// Selecting a kernel that isn't there stops the compiler once it has checked the program.
fn errors(program: &str) -> String {
    scangen::compile(program, &Options::new().kernel("none")).unwrap_err().to_string()
}

#[test]
fn the_parser_accepts_the_grammars_sentences() {
    let (grammar, mut random) = (Grammar::load(), Rng::with_seed(1));
    for _ in 0..1000 {
        let mut sentence = Vec::new();
        grammar.generate(&grammar.0["program"], &mut random, &mut sentence);
        let errors = errors(&sentence.join(" "));
        assert!(!SYNTAX_ERRORS.iter().any(|kind| errors.contains(kind)), "{errors}");
    }
}

/// The compiler lists the words that it would accept in place of a wrong one.
#[test]
fn the_grammar_has_every_word_that_the_compiler_offers() {
    let grammar = read("grammar/scangen.ebnf");
    for program in [
        "?",
        "scan ?",
        "reduce zzzzz over u32",
        "reduce sum over u32 ?",
        "reduce sum over u32 strategy zzzzz",
        "scan inclusive sum over u32 algorithm zzzzz",
    ] {
        let errors = errors(program);
        let offer = errors.split_once("^ expected ").unwrap().1.lines().next().unwrap();
        let words: Vec<_> =
            offer.split('`').skip(1).step_by(2).filter(|word| !["NAME =", "u32", "f32"].contains(word)).collect();
        assert!(words.len() >= 2, "{errors}");
        for word in words {
            assert!(grammar.contains(&format!("\"{word}\"")), "the grammar lacks `{word}`");
        }
    }
}

#[test]
fn the_editor_grammar_has_the_same_words() {
    let editor: serde_json::Value = serde_json::from_str(&read("grammar/scangen.tmLanguage.json")).unwrap();
    let lists = editor["patterns"].as_array().unwrap().iter().filter(|pattern| pattern["name"].is_string());
    let lists = lists.filter_map(|pattern| pattern["match"].as_str()?.strip_prefix(r"\b(")?.strip_suffix(r")\b"));
    let highlighted: BTreeSet<_> = lists.flat_map(|list| list.split('|')).collect();
    let grammar = Grammar::load();
    let quoted = grammar.0.values().flatten().filter_map(|token| token.strip_prefix('"')?.strip_suffix('"'));
    assert_eq!(highlighted, quoted.filter(|word| word.starts_with(char::is_alphabetic)).collect());
}
