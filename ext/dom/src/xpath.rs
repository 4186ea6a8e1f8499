//! `DOMXPath`.

use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;
use phpr_ext_libxml::namespace::Namespace;
use phpr_ext_libxml::syntax::is_local_name;
use phpr_ext_libxml::xpath::{Environment, Outcome};
use phpr_ext_libxml::{Handle, Node};

use crate::lists::{List, Members};
use crate::objects::{bound_node, node_of, object_of, optional_node};
use crate::{properties, standard};

const PHP_URI: &str = "http://php.net/xpath";

pub static HANDLERS: ObjectHandlers = ObjectHandlers { cloneable: false, serializable: false, ..properties::HANDLERS };

#[derive(Clone)]
pub struct Query {
    pub document: Handle,
    pub registers_node_namespaces: bool,
    /// Keeps the document's object, with its class and properties.
    owner: Value,
    namespaces: Vec<Namespace>,
    calls_any_function: bool,
    /// With the namespace and the name of each.
    callbacks: Vec<(Str, Str, Callable)>,
}

impl NativeData for Query {
    fn visit(&self, visitor: &mut dyn FnMut(&Value)) {
        visitor(&self.owner);
        self.callbacks.iter().for_each(|(_, _, callback)| callback.visit(visitor));
    }
}

fn with_query<T>(vm: &mut Vm, this: &Object, action: impl FnOnce(&mut Query) -> T) -> Result<T> {
    let outcome = this.native::<Query>().map(|mut query| action(&mut query));
    outcome.ok_or_else(|| vm.error("Invalid XPath Context"))
}

fn scalar(outcome: &Outcome) -> Value {
    match outcome {
        Outcome::Boolean(truth) => (*truth).into(),
        Outcome::Number(number) => (*number).into(),
        other => other.text().into(),
    }
}

impl Query {
    fn callback(&self, uri: &Str, name: &Str) -> Option<Callable> {
        self.callbacks.iter().rev().find(|known| (&known.0, &known.1) == (uri, name)).map(|known| known.2.clone())
    }

    /// What `php:function` names by its first argument.
    fn handler(&self, vm: &mut Vm, uri: &Str, first: Option<&Outcome>) -> Result<Callable> {
        let name = match first {
            None => return Err(vm.error("Function name must be passed as the first argument")),
            Some(Outcome::Text(name)) => name,
            Some(_) => return Err(vm.type_error("Handler name must be a string")),
        };
        match self.callback(uri, name) {
            Some(callback) => Ok(callback),
            None if self.calls_any_function => vm
                .resolve_callable(&name.into())?
                .map_err(|problem| vm.error(format_args!("Invalid callback {name}, {problem}"))),
            None if self.callbacks.is_empty() => Err(vm.error("No callbacks were registered")),
            None => Err(vm.error(format_args!("No callback handler \"{name}\" registered"))),
        }
    }

    fn call(&self, vm: &mut Vm, uri: &Str, name: &Str, arguments: &[Outcome]) -> Result<Option<Outcome>> {
        let (callback, arguments) = match self.callback(uri, name) {
            _ if *uri == PHP_URI && (*name == "function" || *name == "functionString") => {
                (self.handler(vm, uri, arguments.first())?, &arguments[1..])
            }
            Some(callback) if *uri != PHP_URI => (callback, arguments),
            _ => return Ok(None),
        };
        let to_value = |argument: &Outcome| match argument {
            Outcome::Nodes(nodes) if *name != "functionString" => {
                nodes.iter().map(|node| object_of(vm, node)).collect::<Result<Array>>().map(Value::from)
            }
            other => Ok(scalar(other)),
        };
        let arguments = arguments.iter().map(to_value).collect::<Result<Vec<_>>>()?;
        let result = vm.call(&callback, &arguments)?;
        Ok(Some(match (result.as_object().map(bound_node), result.as_bool()) {
            (Some(Some(node)), _) => Outcome::Nodes(vec![node]),
            (Some(None), _) => {
                return Err(vm.type_error(
                    "Only objects that are instances of DOM nodes can be converted to an XPath expression",
                ));
            }
            (_, Some(truth)) => Outcome::Boolean(truth),
            _ => Outcome::Text(vm.to_str(&result)?),
        }))
    }
}

/// The document, and what the expression gives in it.
fn run(
    vm: &mut Vm,
    frame: &Frame,
    this: &Object,
    expression: &Str,
    context: &Value,
    registers: bool,
) -> Result<Option<(Node, Outcome)>> {
    let query = with_query(vm, this, |query| query.clone())?;
    let document = query.document.node();
    let context = optional_node(vm, context)?.or_else(|| document.root_element()).unwrap_or_else(|| document.clone());
    if context.document().as_ref() != Some(&document) {
        return Err(vm.error("Node from wrong document"));
    }
    let registers = if frame.args().len() > 2 { registers } else { query.registers_node_namespaces };
    let mut namespaces = match registers {
        true if standard::has_node(&context) => standard::names::in_scope(&context),
        true => context.namespaces_in_scope(),
        false => Vec::new(),
    };
    namespaces.extend(query.namespaces.iter().cloned());
    let extensions =
        |vm: &mut Vm, uri: &Str, name: &Str, arguments: Vec<Outcome>| query.call(vm, uri, name, &arguments);
    let outcome = Environment { namespaces, extensions: Some(&extensions) }.evaluate(vm, expression, &context)?;
    Ok(outcome.map(|outcome| (document, outcome)))
}

fn list(vm: &mut Vm, document: &Node, nodes: &[Node]) -> Result<Value> {
    List::object(vm, document, Members::Fixed(nodes.iter().map(Handle::new).collect())).map(Value::from)
}

/// `None` has been reported.
pub fn evaluate(
    vm: &mut Vm,
    frame: &Frame,
    this: &Object,
    expression: &Str,
    context: &Value,
    registers: bool,
) -> Result<Option<Value>> {
    match run(vm, frame, this, expression, context, registers)? {
        Some((document, Outcome::Nodes(nodes))) => list(vm, &document, &nodes).map(Some),
        outcome => Ok(outcome.map(|(_, outcome)| scalar(&outcome))),
    }
}

pub struct DomXPath;

#[php_class(name = "DOMXPath", handlers = HANDLERS)]
#[property(name = "document", ty = "DOMDocument", virtual)]
#[property(name = "registerNodeNamespaces", ty = "bool", virtual)]
impl DomXPath {
    pub fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("DOMDocument")] document: &Object,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result {
        this.set_native(Box::new(Query {
            document: Handle::new(&node_of(vm, document)?),
            registers_node_namespaces: register_node_ns,
            owner: document.into(),
            namespaces: Vec::new(),
            calls_any_function: false,
            callbacks: Vec::new(),
        }));
        Ok(())
    }

    fn evaluate(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        expression: &Str,
        #[ty("?DOMNode")]
        #[default(null)]
        context_node: &Value,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result<Value> {
        Ok(evaluate(vm, frame, this, expression, context_node, register_node_ns)?.unwrap_or(Value::FALSE))
    }

    pub fn query(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        expression: &Str,
        #[ty("?DOMNode")]
        #[default(null)]
        context_node: &Value,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result<Value> {
        match run(vm, frame, this, expression, context_node, register_node_ns)? {
            Some((document, Outcome::Nodes(nodes))) => list(vm, &document, &nodes),
            Some((document, _)) => list(vm, &document, &[]),
            None => Ok(Value::FALSE),
        }
    }

    pub fn register_namespace(vm: &mut Vm, this: &Object, prefix: &Str, namespace: &Str) -> Result<bool> {
        with_query(vm, this, |query| {
            query.namespaces.retain(|known| known.prefix != *prefix);
            query.namespaces.push(Namespace { prefix: prefix.clone(), uri: namespace.clone() });
            !prefix.is_empty()
        })
    }

    pub fn register_php_functions(
        vm: &mut Vm,
        this: &Object,
        #[ty("array|string|null")]
        #[default(null)]
        restrict: &Value,
    ) -> Result {
        let listed = restrict.as_array().cloned().unwrap_or_else(|| restrict.as_str().into_iter().collect());
        for (key, value) in &listed {
            let expected =
                if restrict.as_array().is_some() { "an array with valid callbacks as values" } else { "a callable" };
            let callback = vm
                .resolve_callable(value.target())?
                .map_err(|problem| vm.argument_type_error(1, format_args!("must be {expected}, {problem}")))?;
            let name = if let KeyRef::Str(name) = key { name.clone() } else { vm.to_str(value)? };
            with_query(vm, this, |query| query.callbacks.push((PHP_URI.into(), name, callback)))?;
        }
        with_query(vm, this, |query| query.calls_any_function = restrict.is_null())
    }

    #[php(name = "registerPhpFunctionNS", firm_return)]
    pub fn register_php_function_ns(
        vm: &mut Vm,
        this: &Object,
        #[name("namespaceURI")] uri: &Str,
        name: &Str,
        callable: Callable,
    ) -> Result {
        if *uri == PHP_URI {
            return Err(vm.argument_error(1, format_args!("must not be \"{PHP_URI}\" because it is reserved by PHP")));
        } else if !is_local_name(name) {
            return Err(vm.argument_error(2, "must be a valid callback name"));
        }
        with_query(vm, this, |query| query.callbacks.push((uri.clone(), name.clone(), callable)))
    }

    #[php(firm_return)]
    pub fn quote(str: &Str) -> Str {
        let (mut rest, mut parts) = (str.as_bytes(), Vec::new());
        loop {
            let until = |quote| rest.iter().position(|&byte| byte == quote).unwrap_or(rest.len());
            let is_single = until(b'\'') > until(b'"') || parts.is_empty() && until(b'\'') == rest.len();
            let quote = if is_single { b'\'' } else { b'"' };
            let (part, after) = rest.split_at(until(quote));
            parts.push([&[quote], part, &[quote]].concat());
            rest = after;
            if rest.is_empty() {
                break;
            }
        }
        if let [only] = &parts[..] { Str::new(only) } else { Str::concat(&[b"concat(", &parts.join(&b','), b")"]) }
    }
}
