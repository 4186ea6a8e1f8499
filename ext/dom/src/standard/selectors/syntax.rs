//! Reading a list of selectors.

use phpr_ext_libxml::syntax::Cursor;

use super::states::State;

/// Matching recurses once for each compound, at any depth of brackets.
const MOST_COMPOUNDS: usize = 10_000;
const DEEPEST: usize = 100;

#[derive(Clone, Copy, PartialEq)]
pub enum Combinator {
    Descendant,
    Child,
    Next,
    Later,
}

/// Each compound, with how it is related to the one before. In `:has`, the first is so related to the subject.
pub type Complex = Vec<(Combinator, Vec<Test>)>;

#[derive(Clone, Copy)]
pub enum Comparison {
    Equals,
    HasWord,
    HasLanguage,
    Starts,
    Ends,
    Contains,
}

/// The siblings among which an element is counted.
pub enum Peers {
    All,
    SameType,
    Matching(Vec<Complex>),
}

pub enum Test {
    Name(String),
    Id(String),
    Class(String),
    Attribute {
        name: String,
        value: Option<(Comparison, String)>,
        ignores_case: bool,
    },
    /// The position, from 1, is `step * n + offset` for some `n` from 0.
    Nth {
        step: i64,
        offset: i64,
        from_end: bool,
        peers: Peers,
    },
    Any(Vec<Complex>),
    Not(Vec<Complex>),
    Has(Vec<Complex>),
    State(State),
}

pub enum Fault {
    Unexpected(String),
    TooLong,
    Blank,
}

type Parsed<T> = Result<T, Fault>;

struct Parser<'a> {
    cursor: Cursor<'a>,
    compounds: usize,
    depth: usize,
}

fn is_in_name(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_' | '\u{80}'..)
}

/// `an+b`, without its spaces.
fn progression(text: &str) -> Option<(i64, i64)> {
    let number = |digits: &str| digits.parse::<i32>().ok().map(i64::from);
    Some(match (text, text.split_once('n')) {
        ("odd", _) => (2, 1),
        ("even", _) => (2, 0),
        (_, None) => (0, number(text)?),
        (_, Some((step, offset))) => (
            if matches!(step, "" | "+" | "-") { number(&format!("{step}1"))? } else { number(step)? },
            if offset.is_empty() { 0 } else { number(offset).filter(|_| offset.starts_with(['+', '-']))? },
        ),
    })
}

impl Parser<'_> {
    fn unexpected(&self) -> Fault {
        let rest = self.cursor.rest();
        let length = rest.find(|it| !is_in_name(it)).unwrap_or(rest.len()).max(rest.ceil_char_boundary(1));
        Fault::Unexpected(if rest.is_empty() { "END-OF-FILE" } else { &rest[..length] }.into())
    }

    fn comments(&mut self) {
        while self.cursor.eat("/*") {
            if self.cursor.through("*/").is_none() {
                self.cursor.take_while(|_| true);
            }
        }
    }

    /// Tells whether there was any.
    fn spaces(&mut self) -> bool {
        let mut has_space = false;
        loop {
            self.comments();
            if self.cursor.take_while(|it| it.is_ascii_whitespace()).is_empty() {
                return has_space;
            }
            has_space = true;
        }
    }

    /// Characters that pass the test, and escapes.
    fn text(&mut self, test: impl Fn(char) -> bool) -> String {
        let mut text = String::new();
        loop {
            text += self.cursor.take_while(|it| it != '\\' && test(it));
            if !self.cursor.eat("\\") {
                return text;
            }
            let rest = self.cursor.rest();
            let digits = rest.bytes().take(6).take_while(u8::is_ascii_hexdigit).count();
            let (character, length) = match u32::from_str_radix(&rest[..digits], 16) {
                Ok(code) => {
                    let has_space = rest[digits..].starts_with(|it: char| it.is_ascii_whitespace());
                    (char::from_u32(code).filter(|_| code != 0), digits + usize::from(has_space))
                }
                Err(_) => (rest.chars().next(), rest.ceil_char_boundary(1)),
            };
            text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
            self.cursor.at += length;
        }
    }

    fn name(&mut self) -> Parsed<String> {
        let rest = self.cursor.rest();
        let start = rest.strip_prefix('-').unwrap_or(rest);
        let is_name = start.starts_with(|it: char| it == '\\' || is_in_name(it) && !it.is_ascii_digit());
        if is_name { Ok(self.text(is_in_name)) } else { Err(self.unexpected()) }
    }

    /// `None` is `*`. As in PHP, a namespace before a bar is passed over.
    fn qualified_name(&mut self) -> Parsed<Option<String>> {
        let is_any = self.cursor.eat("*") || self.cursor.rest().starts_with('|');
        let first = if is_any { None } else { Some(self.name()?) };
        if self.cursor.rest().starts_with("|=") || !self.cursor.eat("|") {
            return Ok(first);
        }
        if self.cursor.eat("*") { Ok(None) } else { self.name().map(Some) }
    }

    /// The end of the text closes every bracket.
    fn close(&mut self, bracket: &str) -> Parsed<()> {
        self.spaces();
        if self.cursor.eat(bracket) || self.cursor.rest().is_empty() { Ok(()) } else { Err(self.unexpected()) }
    }

    fn attribute(&mut self) -> Parsed<Test> {
        use Comparison::*;
        self.spaces();
        let name = self.qualified_name()?.ok_or_else(|| self.unexpected())?;
        self.spaces();
        let signs =
            [("=", Equals), ("~=", HasWord), ("|=", HasLanguage), ("^=", Starts), ("$=", Ends), ("*=", Contains)];
        let (mut value, mut ignores_case) = (None, false);
        if let Some((_, comparison)) = signs.into_iter().find(|(sign, _)| self.cursor.eat(sign)) {
            self.spaces();
            let text = match ["\"", "'"].into_iter().find(|quote| self.cursor.eat(quote)) {
                Some(quote) => (self.text(|it| !quote.contains(it)), self.cursor.eat(quote)).0,
                None => self.name()?,
            };
            self.spaces();
            ignores_case = ["i", "I", "s", "S"].iter().position(|flag| self.cursor.eat(flag)).is_some_and(|it| it < 2);
            value = Some((comparison, text));
        }
        self.close("]").map(|()| Test::Attribute { name, value, ignores_case })
    }

    fn nth(&mut self, name: &str) -> Parsed<Test> {
        let (mut formula, mut peers) =
            (String::new(), if name.ends_with("type") { Peers::SameType } else { Peers::All });
        loop {
            self.spaces();
            match self.cursor.take_while(|it| is_in_name(it) || it == '+').to_ascii_lowercase().as_str() {
                "" => break,
                "of" if name.ends_with("child") => peers = Peers::Matching(self.list(false)?),
                part => formula += part,
            }
        }
        let (step, offset) = progression(&formula).ok_or(Fault::Unexpected(formula))?;
        Ok(Test::Nth { step, offset, from_end: name.contains("last"), peers })
    }

    fn pseudo_class(&mut self, tests: &mut Vec<Test>) -> Parsed<()> {
        let name = self.name()?.to_ascii_lowercase();
        if self.cursor.eat("(") {
            tests.push(match name.as_str() {
                "is" | "where" => Test::Any(self.list(false)?),
                "not" => Test::Not(self.list(false)?),
                "has" => Test::Has(self.list(true)?),
                "nth-child" | "nth-last-child" | "nth-of-type" | "nth-last-of-type" => self.nth(&name)?,
                _ => return Err(Fault::Unexpected(name)),
            });
            return self.close(")");
        }
        match name.split_once('-') {
            Some((end @ ("first" | "last" | "only"), among @ ("child" | "of-type"))) => {
                for from_end in
                    [false, true].into_iter().filter(|&from_end| end == "only" || from_end == (end == "last"))
                {
                    let peers = if among == "child" { Peers::All } else { Peers::SameType };
                    tests.push(Test::Nth { step: 0, offset: 1, from_end, peers });
                }
            }
            _ if name == "blank" => return Err(Fault::Blank),
            _ => tests.push(Test::State(super::states::named(&name).ok_or(Fault::Unexpected(name))?)),
        }
        Ok(())
    }

    fn compound(&mut self) -> Parsed<Vec<Test>> {
        self.compounds += 1;
        if self.compounds > MOST_COMPOUNDS {
            return Err(Fault::TooLong);
        }
        let mut tests = Vec::new();
        if !self.cursor.rest().starts_with(['#', '.', '[', ':']) {
            tests.extend(self.qualified_name()?.map(Test::Name));
        }
        loop {
            self.comments();
            match ["#", ".", "[", ":"].into_iter().find(|sign| self.cursor.eat(sign)) {
                Some("#") => tests.push(Test::Id(
                    Some(self.text(is_in_name)).filter(|id| !id.is_empty()).ok_or_else(|| self.unexpected())?,
                )),
                Some(".") => tests.push(Test::Class(self.name()?)),
                Some("[") => tests.push(self.attribute()?),
                Some(_) => self.pseudo_class(&mut tests)?,
                None => return Ok(tests),
            }
        }
    }

    fn combinator(&mut self) -> Option<Combinator> {
        let signs = [(">", Combinator::Child), ("+", Combinator::Next), ("~", Combinator::Later)];
        let (_, combinator) = signs.into_iter().find(|(sign, _)| self.cursor.eat(sign))?;
        self.spaces();
        Some(combinator)
    }

    fn complex(&mut self, is_relative: bool) -> Parsed<Complex> {
        self.spaces();
        let first = is_relative.then(|| self.combinator()).flatten().unwrap_or(Combinator::Descendant);
        let mut complex = vec![(first, self.compound()?)];
        loop {
            let has_space = self.spaces();
            let is_end = self.cursor.rest().is_empty() || self.cursor.rest().starts_with([',', ')']);
            match self.combinator().or((has_space && !is_end).then_some(Combinator::Descendant)) {
                Some(combinator) => complex.push((combinator, self.compound()?)),
                None => return Ok(complex),
            }
        }
    }

    fn list(&mut self, is_relative: bool) -> Parsed<Vec<Complex>> {
        self.depth += 1;
        if self.depth > DEEPEST {
            return Err(Fault::TooLong);
        }
        let mut list = vec![self.complex(is_relative)?];
        while self.cursor.eat(",") {
            list.push(self.complex(is_relative)?);
        }
        self.depth -= 1;
        Ok(list)
    }
}

pub fn parse(text: &str) -> Parsed<Vec<Complex>> {
    let mut parser = Parser { cursor: Cursor { text, at: 0 }, compounds: 0, depth: 0 };
    let list = parser.list(false)?;
    if parser.cursor.rest().is_empty() { Ok(list) } else { Err(parser.unexpected()) }
}
