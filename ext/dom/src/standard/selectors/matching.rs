//! Whether an element matches, worked out from the last compound to the first.

use std::iter::successors;

use phpr_ext_libxml::Node;

use super::syntax::{Combinator, Comparison, Complex, Peers, Test};
use crate::standard::names::{folds_case, words};

/// In HTML, the values of these are compared without regard to case.
const CASELESS_VALUES: &str = "accept accept-charset align alink axis bgcolor charset checked clear codetype color compact \
    declare defer dir direction disabled enctype face frame hreflang http-equiv lang language link media method multiple \
    nohref noresize noshade nowrap readonly rel rev rules scope scrolling selected shape target text type valign \
    valuetype vlink";

/// A failure also says which other candidates are hopeless, or long selectors would take exponential time.
#[derive(Clone, Copy, PartialEq)]
enum Outcome {
    Matches,
    FailsHere,
    FailsAmongSiblings,
    FailsAbove,
}

fn elements(start: &Node, step: fn(&Node) -> Option<Node>) -> impl Iterator<Item = Node> + use<> {
    successors(step(start), step).filter(Node::is_element)
}

fn is_same(left: &[u8], right: &str, ignores_case: bool) -> bool {
    if ignores_case { left.eq_ignore_ascii_case(right.as_bytes()) } else { left == right.as_bytes() }
}

fn compares(comparison: Comparison, value: &[u8], wanted: &str, ignores_case: bool) -> bool {
    let is_wanted = |part: &[u8]| is_same(part, wanted, ignores_case);
    let starts = value.get(..wanted.len()).is_some_and(is_wanted);
    match comparison {
        Comparison::Equals => is_wanted(value),
        Comparison::HasLanguage => starts && value.get(wanted.len()).is_none_or(|&next| next == b'-'),
        _ if wanted.is_empty() => false,
        Comparison::HasWord => words(value).any(is_wanted),
        Comparison::Starts => starts,
        Comparison::Ends => is_wanted(&value[value.len().saturating_sub(wanted.len())..]),
        Comparison::Contains => value.windows(wanted.len()).any(is_wanted),
    }
}

/// Whether something that the selector leads to from `subject` matches it.
fn has(complex: &Complex, subject: &Node) -> bool {
    let is_match = |node: Node| node.is_element() && outcome(complex, &node, Some(subject)) == Outcome::Matches;
    match complex[0].0 {
        Combinator::Descendant | Combinator::Child => subject.subtree().skip(1).any(is_match),
        Combinator::Next | Combinator::Later => {
            elements(subject, Node::next_sibling).flat_map(|it| it.subtree()).any(is_match)
        }
    }
}

fn passes(test: &Test, element: &Node) -> bool {
    let has_value = |name, comparison, wanted| {
        let has_quirks = || element.info(|info| info.has_quirks);
        element.attribute_value(name).is_some_and(|value| compares(comparison, &value, wanted, has_quirks()))
    };
    match test {
        Test::Name(name) => {
            is_same(&element.name.borrow(), name, true) && (element.is_named(name) || folds_case(element))
        }
        Test::Id(id) => has_value("id", Comparison::Equals, id),
        Test::Class(class) => has_value("class", Comparison::HasWord, class),
        Test::Attribute { name, value, ignores_case } => {
            let folds = folds_case(element);
            let Some(found) = element.find_attribute(|it| is_same(&it.name.borrow(), name, folds)) else {
                return false;
            };
            value.as_ref().is_none_or(|(comparison, wanted)| {
                let is_caseless = || folds && CASELESS_VALUES.split(' ').any(|known| found.is_named(known));
                compares(*comparison, &found.text(), wanted, *ignores_case || is_caseless())
            })
        }
        Test::Nth { step, offset, from_end, peers } => {
            let is_peer = |other: &Node| match peers {
                Peers::All => true,
                Peers::SameType => other.is_named(element.name.get()) && other.uri() == element.uri(),
                Peers::Matching(list) => matches(list, other),
            };
            let others = elements(element, if *from_end { Node::next_sibling } else { Node::previous_sibling });
            let enough = if *step > 0 { usize::MAX } else { usize::try_from(*offset).unwrap_or(0) };
            let distance = others.filter(is_peer).take(enough).count() as i64 + 1 - offset;
            is_peer(element) && (distance == 0 || distance.signum() == step.signum() && distance % step == 0)
        }
        Test::Any(list) => matches(list, element),
        Test::Not(list) => !matches(list, element),
        Test::Has(list) => list.iter().any(|complex| has(complex, element)),
        Test::State(holds) => holds(element),
    }
}

/// `anchor` is where a relative selector starts.
fn outcome(complex: &[(Combinator, Vec<Test>)], element: &Node, anchor: Option<&Node>) -> Outcome {
    let Some(((combinator, tests), earlier)) = complex.split_last() else {
        return if anchor == Some(element) { Outcome::Matches } else { Outcome::FailsHere };
    };
    if !tests.iter().all(|test| passes(test, element)) {
        return Outcome::FailsHere;
    } else if earlier.is_empty() && anchor.is_none() {
        return Outcome::Matches;
    }
    let goes_up = matches!(combinator, Combinator::Descendant | Combinator::Child);
    for candidate in elements(element, if goes_up { Node::parent } else { Node::previous_sibling }) {
        match (outcome(earlier, &candidate, anchor), combinator) {
            (found @ (Outcome::Matches | Outcome::FailsAbove), _) | (found, Combinator::Next) => return found,
            (_, Combinator::Child) | (Outcome::FailsAmongSiblings, Combinator::Later) => {
                return Outcome::FailsAmongSiblings;
            }
            _ => {}
        }
    }
    if goes_up { Outcome::FailsAbove } else { Outcome::FailsAmongSiblings }
}

pub fn matches(list: &[Complex], node: &Node) -> bool {
    node.is_element() && list.iter().any(|complex| outcome(complex, node, None) == Outcome::Matches)
}
