//! Checking a value against a simple type and its facets.

use std::cmp::Ordering;

use phpr_engine::prelude::*;
use phpr_ext_pcre::pattern;

use super::{MAX_DEPTH, Schema, Type, atoms, part, parts};
use crate::errors::Code;
use crate::syntax::collapsed;
use crate::tree::Node;

pub type Problems = Vec<(Code, String)>;

/// A schema's regular expression as a PCRE pattern.
fn translate(source: &str) -> String {
    let (mut out, mut characters) = (String::new(), source.chars().peekable());
    // Where each open class starts in `out`.
    let mut classes = Vec::new();
    while let Some(character) = characters.next() {
        match character {
            '\\' => {
                let escaped = characters.next().unwrap_or('\\');
                let members = match escaped {
                    'i' => r"\p{L}_:",
                    'c' => r"\p{L}\p{M}\p{Nd}_:.\-\x{B7}",
                    'w' => r"\p{L}\p{M}\p{N}\p{S}",
                    'W' => r"\p{P}\p{Z}\p{C}",
                    'I' => r"\p{N}\p{Z}\p{S}\p{C}\p{M}!-/;?@\[\\\]{}",
                    'C' => r"\p{Z}\p{S}\p{C}!-,\/;?@\[\\\]{}",
                    's' => r" \t\r\n",
                    _ => "",
                };
                out += &match members {
                    "" => format!("\\{escaped}"),
                    _ if classes.is_empty() => format!("[{members}]"),
                    _ => members.into(),
                };
            }
            // `[a-[b]]` becomes `(?:[a](?<![b]))`.
            '-' if !classes.is_empty() && characters.peek() == Some(&'[') => {
                out += "](?<!";
                classes.last_mut().into_iter().for_each(|has_subtraction| *has_subtraction = true);
            }
            '[' => {
                out += "(?:[";
                classes.push(false);
            }
            ']' => out += if classes.pop() == Some(true) { "))" } else { "])" },
            '^' | '$' if classes.is_empty() => out.extend(['\\', character]),
            '.' if classes.is_empty() => out += r"[^\r\n]",
            _ => out.push(character),
        }
    }
    let out = out.replace("\\p{IsBasicLatin}", "\\p{IsAscii}").replace("\\p{Is", "\\p{");
    format!("\x01^(?:{out})$\x01Du")
}

fn matches(vm: &mut Vm, source: &str, value: &str) -> bool {
    let (regex, subject) = (pattern::compiled(vm, &translate(source).into()), Str::from(value));
    regex.is_some_and(|regex| pattern::search(vm, &regex, &subject, 0).advance().unwrap_or(false))
}

/// What a simple type is at the root of its derivation.
enum Variety {
    /// The nearest built-in type, and the primitive one.
    Atomic(Str, Str),
    List(Option<Type>),
    Union(Vec<Type>),
}

impl Schema {
    fn variety(&self, simple: &Type) -> Variety {
        let builtin = |ancestor| if let Type::Builtin(name) = ancestor { Some(name) } else { None };
        let builtins: Vec<_> = self.ancestry(simple).filter_map(builtin).collect();
        let root = match self.ancestry(simple).last() {
            Some(Type::Defined(root)) => part(&root, &["list", "union"]),
            _ => None,
        };
        match root {
            Some(list) if list.is_named("list") => Variety::List(self.type_at(&list, "itemType")),
            Some(union) => {
                let names = collapsed(&union.attribute_value("memberTypes").unwrap_or_default());
                let named = names.split(|&byte| byte == b' ').filter_map(|name| self.type_named(&union, name));
                Variety::Union(named.chain(parts(&union).map(Type::Defined)).collect())
            }
            None => Variety::Atomic(
                builtins.first().cloned().unwrap_or_else(|| "string".into()),
                builtins.last().cloned().unwrap_or_default(),
            ),
        }
    }

    /// The restrictions that lead to a type, nearest first.
    fn restrictions(&self, simple: &Type) -> Vec<Node> {
        let derivation =
            |ancestor| if let Type::Defined(definition) = ancestor { Self::derivation(&definition) } else { None };
        self.ancestry(simple).filter_map(derivation).collect()
    }

    fn normalized(&self, simple: &Type, variety: &Variety, text: &[u8]) -> String {
        let facet = self.restrictions(simple).iter().find_map(|it| part(it, &["whiteSpace"])?.attribute_value("value"));
        let mode: &[u8] = match (&facet, variety) {
            (Some(mode), _) => mode,
            (_, Variety::Union(_)) => b"preserve",
            (_, Variety::Atomic(name, _)) if *name == "string" || name.starts_with(b"any") && *name != "anyURI" => {
                b"preserve"
            }
            (_, Variety::Atomic(name, _)) if *name == "normalizedString" => b"replace",
            _ => b"collapse",
        };
        match mode {
            b"collapse" => String::from_utf8_lossy(&collapsed(text)).into_owned(),
            b"replace" => String::from_utf8_lossy(text).replace(['\t', '\r', '\n'], " "),
            _ => String::from_utf8_lossy(text).into_owned(),
        }
    }

    /// A form in which equal values of a type are the same text.
    pub(super) fn canonical(&self, simple: &Type, text: &[u8]) -> String {
        let variety = self.variety(simple);
        let value = self.normalized(simple, &variety, text);
        match variety {
            Variety::Atomic(_, primitive) if primitive == "boolean" => (value == "true" || value == "1").to_string(),
            Variety::Atomic(_, primitive) => match value.parse::<i128>().ok().filter(|_| primitive == "decimal") {
                Some(integer) => integer.to_string(),
                None => atoms::magnitude(&primitive, &value).map_or(value, |number| number.to_string()),
            },
            _ => value,
        }
    }

    pub(super) fn invalid_value(&self, simple: &Type, value: &str, variety: &str) -> String {
        let adds_only_attributes = |it: &Type| matches!(it, Type::Defined(node) if Self::derivation(node).is_some_and(|how| how.is_named("extension")));
        let described =
            match &self.ancestry(simple).find(|it| !adds_only_attributes(it)).unwrap_or_else(|| simple.clone()) {
                Type::Builtin(name) => format!("{variety} type 'xs:{name}'"),
                Type::Defined(node) if node.attribute_value("name").is_some() => {
                    format!("{variety} type '{}'", self.declared_name(node))
                }
                Type::Defined(_) => format!("local {variety} type"),
            };
        format!("'{value}' is not a valid value of the {described}.")
    }

    pub(super) fn check_value(&self, vm: &mut Vm, simple: &Type, text: &[u8], depth: usize) -> Problems {
        let variety = self.variety(simple);
        let value = self.normalized(simple, &variety, text);
        let invalid = |code, variety| (code, self.invalid_value(simple, &value, variety));
        let mut check = |inner: &Type, text: &str| match depth < MAX_DEPTH {
            true => self.check_value(vm, inner, text.as_bytes(), depth + MAX_DEPTH / 8),
            false => vec![(Code::UnsupportedSchema, "The type is defined in terms of itself.".into())],
        };
        let (length, primitive) = match variety {
            Variety::Atomic(name, _) if !atoms::accepts(&name, &value) => {
                return vec![invalid(Code::BadAtom, "atomic")];
            }
            Variety::Atomic(_, primitive) => match primitive.as_bytes() {
                b"hexBinary" => (value.len() / 2, primitive),
                b"base64Binary" => (value.replace([' ', '='], "").len() * 3 / 4, primitive),
                b"NMTOKENS" | b"IDREFS" | b"ENTITIES" => (value.split(' ').count(), primitive),
                _ => (value.chars().count(), primitive),
            },
            Variety::List(item) => {
                let mut outcomes = value.split_ascii_whitespace().filter_map(|word| Some(check(item.as_ref()?, word)));
                if let Some(mut problems) = outcomes.find(|problems| !problems.is_empty()) {
                    problems.push(invalid(Code::BadList, "list"));
                    return problems;
                }
                (value.split_ascii_whitespace().count(), Str::empty())
            }
            Variety::Union(members) if members.iter().any(|member| check(member, &value).is_empty()) => {
                (0, Str::empty())
            }
            Variety::Union(_) => return vec![invalid(Code::BadUnion, "union")],
        };
        let (mut problems, mut seen) = (Problems::new(), Vec::new());
        for restriction in self.restrictions(simple) {
            let facets: Vec<_> = parts(&restriction)
                .filter_map(|facet| Some((facet.name.get(), facet.attribute_value("value")?.to_string())))
                .collect();
            let values = |wanted| facets.iter().filter(move |(name, _)| *name == wanted).map(|(_, value)| value);
            for (name, limit) in &facets {
                // A nearer facet replaces one of its kind, but patterns add up.
                let key = (name.clone(), (*name == "pattern").then(|| restriction.address()));
                if seen.contains(&key) {
                    continue;
                }
                seen.push(key);
                let problem = match name.as_bytes() {
                    b"enumeration" => {
                        let own = self.canonical(simple, text);
                        let set = || values("enumeration").map(|it| format!("'{it}'")).collect::<Vec<_>>().join(", ");
                        let is_member =
                            values("enumeration").any(|member| self.canonical(simple, member.as_bytes()) == own);
                        (!is_member).then(|| {
                            (
                                Code::Enumeration,
                                format!("The value '{value}' is not an element of the set {{{}}}.", set()),
                            )
                        })
                    }
                    b"pattern" if values("pattern").any(|source| matches(vm, source, &value)) => None,
                    b"pattern" => Some((
                        Code::Pattern,
                        format!(
                            "The value '{value}' is not accepted by the pattern '{}'.",
                            values("pattern").next_back().unwrap_or(limit)
                        ),
                    )),
                    _ => bound_problem(name, limit.trim(), &value, length, &primitive),
                };
                problems.extend(problem.map(|(code, message)| (code, format!("[facet '{name}'] {message}"))));
            }
        }
        problems
    }
}

/// How a value breaks a facet that limits its size or its range.
fn bound_problem(facet: &[u8], limit: &str, value: &str, length: usize, primitive: &[u8]) -> Option<(Code, String)> {
    let count = limit.parse::<usize>().unwrap_or(0);
    let order = match (value.parse::<i128>(), limit.parse::<i128>()) {
        (Ok(value), Ok(limit)) => Some(value.cmp(&limit)),
        _ => atoms::magnitude(primitive, value).partial_cmp(&atoms::magnitude(primitive, limit)),
    };
    let (whole, fraction) = atoms::decimal_parts(value).unwrap_or_default();
    let (whole, fraction) = (whole.trim_start_matches('0').len(), fraction.trim_end_matches('0').len());
    let sized = |words: &str| format!("has a length of '{length}'; this {words} length of '{limit}'");
    let (code, words) = match facet {
        b"length" if length != count => (Code::Length, sized("differs from the allowed")),
        b"minLength" if length < count => (Code::MinLength, sized("underruns the allowed minimum")),
        b"maxLength" if length > count => (Code::MaxLength, sized("exceeds the allowed maximum")),
        b"minInclusive" if order.is_none_or(Ordering::is_lt) => {
            (Code::MinInclusive, format!("is less than the minimum value allowed ('{limit}')"))
        }
        b"maxInclusive" if order.is_none_or(Ordering::is_gt) => {
            (Code::MaxInclusive, format!("is greater than the maximum value allowed ('{limit}')"))
        }
        b"minExclusive" if order.is_none_or(Ordering::is_le) => {
            (Code::MinExclusive, format!("must be greater than '{limit}'"))
        }
        b"maxExclusive" if order.is_none_or(Ordering::is_ge) => {
            (Code::MaxExclusive, format!("must be less than '{limit}'"))
        }
        b"totalDigits" if whole + fraction > count => {
            (Code::TotalDigits, format!("has more digits than are allowed ('{limit}')"))
        }
        b"fractionDigits" if fraction > count => {
            (Code::FractionDigits, format!("has more fractional digits than are allowed ('{limit}')"))
        }
        _ => return None,
    };
    Some((code, format!("The value '{value}' {words}.")))
}
