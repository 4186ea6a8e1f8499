//! The pseudo-classes that take no argument and do not count siblings.

use phpr_ext_libxml::{Kind, Node};

use crate::standard::names::is_html;

pub type State = fn(&Node) -> bool;

fn is_any(element: &Node, names: &str) -> bool {
    names.split(' ').any(|name| is_html(element, name))
}

fn has(element: &Node, name: &str) -> bool {
    element.attribute("", name).is_some()
}

fn is_checked(element: &Node) -> bool {
    let kind = element.attribute_value("type").unwrap_or_default().to_lowercase();
    is_html(element, "input") && (kind == "checkbox" || kind == "radio") && has(element, "checked")
        || is_html(element, "option") && has(element, "selected")
}

fn is_disabled(element: &Node) -> bool {
    // What is in a fieldset's first legend stays enabled.
    let disables = |(child, parent): (Node, Node)| {
        is_html(&parent, "fieldset")
            && has(&parent, "disabled")
            && parent.elements().find(|it| is_html(it, "legend")) != Some(child)
    };
    is_any(element, "button input select textarea optgroup fieldset") && has(element, "disabled")
        || is_html(element, "fieldset") && element.lineage().zip(element.lineage().skip(1)).any(disables)
}

fn is_editable(element: &Node) -> bool {
    match is_any(element, "input textarea") {
        true => !has(element, "readonly") && !is_disabled(element),
        false => element.attribute_value("contenteditable").is_some_and(|value| value.to_lowercase() != "false"),
    }
}

pub fn named(name: &str) -> Option<State> {
    Some(match name {
        "root" => |it| it.parent().is_some_and(|parent| matches!(parent.kind, Kind::Document | Kind::Fragment)),
        "empty" => {
            |it| !it.children().any(|child| child.is_element() || child.gives_text() && !child.text().is_empty())
        }
        "link" | "any-link" => |it| is_any(it, "a area") && has(it, "href"),
        "checked" => is_checked,
        "disabled" => is_disabled,
        "enabled" => |it| !is_disabled(it),
        "required" => |it| is_any(it, "input select textarea") && has(it, "required"),
        "optional" => |it| is_any(it, "input select textarea") && !has(it, "required"),
        "placeholder-shown" => |it| is_any(it, "input textarea") && has(it, "placeholder"),
        "read-write" => is_editable,
        "read-only" => |it| !is_editable(it),
        // Nobody is looking at the page.
        "hover" | "focus" | "active" => |_| false,
        _ => return None,
    })
}
