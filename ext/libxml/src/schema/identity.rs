//! `unique`, `key` and `keyref`.

use std::collections::HashSet;

use phpr_engine::prelude::*;

use super::instance::Validation;
use super::{Name, expand, part, parts};
use crate::errors::Code;
use crate::tree::Node;
use crate::xpath::{Environment, Outcome};

/// A selected node, with the values of its fields if it has them all.
type Row = (Node, Option<Vec<String>>);

impl Validation<'_> {
    fn select(&mut self, path: &Node, start: &Node) -> Result<Vec<Node>> {
        let environment = Environment { namespaces: path.namespaces_in_scope(), extensions: None };
        let outcome = environment.evaluate(self.vm, &path.attribute_value("xpath").unwrap_or_default(), start)?;
        Ok(if let Some(Outcome::Nodes(nodes)) = outcome { nodes } else { Vec::new() })
    }

    fn rows(&mut self, constraint: &Node, element: &Node) -> Result<Vec<Row>> {
        let Some(selector) = part(constraint, &["selector"]) else { return Ok(Vec::new()) };
        let mut rows = Vec::new();
        for target in self.select(&selector, element)? {
            let mut values = Vec::new();
            for field in parts(constraint).filter(|field| field.is_named("field")) {
                values.push(self.select(&field, &target)?.first().map(|node| match self.types.get(&node.address()) {
                    Some(simple) => self.schema.canonical(simple, &node.text()),
                    None => node.text().to_string(),
                }));
            }
            rows.push((target, values.into_iter().collect()));
        }
        Ok(rows)
    }

    pub(super) fn check_identities(&mut self, element: &Node, declaration: &Node) -> Result {
        for constraint in parts(declaration).filter(|child| part(child, &["selector"]).is_some()) {
            let name = Name {
                uri: self.schema.target_of(&constraint),
                local: constraint.attribute_value("name").unwrap_or_default(),
            };
            let (kind, mut known) = (constraint.name.get(), HashSet::new());
            if let Some(key) = constraint.attribute_value("refer").map(|key| expand(&constraint, &key).local) {
                let is_key = |node: &Node| {
                    node.attribute_value("name").as_ref() == Some(&key) && part(node, &["selector"]).is_some()
                };
                let Some(key) = self.schema.documents.iter().flat_map(|(document, _)| document.subtree()).find(is_key)
                else {
                    continue;
                };
                let holder = key.parent().and_then(|holder| holder.attribute_value("name")).unwrap_or_default();
                for scope in element.subtree().filter(|scope| scope.is_element() && scope.is_named(&holder)) {
                    known.extend(self.rows(&key, &scope)?.into_iter().filter_map(|(_, values)| values));
                }
            }
            for (target, values) in self.rows(&constraint, element)? {
                let shown = values.iter().flatten().map(|value| format!("'{value}'")).collect::<Vec<_>>().join(", ");
                let problem = match values {
                    None => (kind == "key")
                        .then(|| format!("Not all fields of key identity-constraint '{name}' evaluate to a node.")),
                    Some(values) if kind == "keyref" => (!known.contains(&values))
                        .then(|| format!("No match found for key-sequence [{shown}] of keyref '{name}'.")),
                    Some(values) => (!known.insert(values))
                        .then(|| format!("Duplicate key-sequence [{shown}] in {kind} identity-constraint '{name}'.")),
                };
                problem.into_iter().for_each(|problem| self.complain(&target, Code::Identity, problem));
            }
        }
        Ok(())
    }
}
