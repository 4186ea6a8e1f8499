//! `Dom\XPath`, which differs from `DOMXPath` in its types, and in that it throws.

use phpr_engine::prelude::*;

use crate::xpath::{DomXPath, HANDLERS, evaluate};

pub struct XPath;

#[php_class(name = "Dom\\XPath", final, handlers = HANDLERS)]
#[property(name = "document", ty = "Dom\\Document", virtual)]
#[property(name = "registerNodeNamespaces", ty = "bool", virtual)]
impl XPath {
    fn __construct(
        vm: &mut Vm,
        this: &Object,
        #[ty("Dom\\Document")] document: &Object,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result {
        DomXPath::__construct(vm, this, document, register_node_ns)
    }

    #[php(returns = "Dom\\NodeList|string|float|bool|null")]
    fn evaluate(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        expression: &Str,
        #[ty("?Dom\\Node")]
        #[default(null)]
        context_node: &Value,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result<Value> {
        evaluate(vm, frame, this, expression, context_node, register_node_ns)?.ok_or_else(|| refuse(vm))
    }

    #[php(returns = "Dom\\NodeList")]
    fn query(
        vm: &mut Vm,
        frame: &Frame,
        this: &Object,
        expression: &Str,
        #[ty("?Dom\\Node")]
        #[default(null)]
        context_node: &Value,
        #[name("registerNodeNS")]
        #[default(true)]
        register_node_ns: bool,
    ) -> Result<Value> {
        let list = DomXPath::query(vm, frame, this, expression, context_node, register_node_ns)?;
        if list.tag() == Tag::Object { Ok(list) } else { Err(refuse(vm)) }
    }

    fn register_namespace(vm: &mut Vm, this: &Object, prefix: &Str, namespace: &Str) -> Result<bool> {
        DomXPath::register_namespace(vm, this, prefix, namespace)
    }

    fn register_php_functions(
        vm: &mut Vm,
        this: &Object,
        #[ty("array|string|null")]
        #[default(null)]
        restrict: &Value,
    ) -> Result {
        DomXPath::register_php_functions(vm, this, restrict)
    }

    #[php(name = "registerPhpFunctionNS")]
    fn register_php_function_ns(
        vm: &mut Vm,
        this: &Object,
        #[name("namespaceURI")] uri: &Str,
        name: &Str,
        callable: Callable,
    ) -> Result {
        DomXPath::register_php_function_ns(vm, this, uri, name, callable)
    }

    fn quote(str: &Str) -> Str {
        DomXPath::quote(str)
    }
}

fn refuse(vm: &mut Vm) -> Throw {
    vm.error("Could not evaluate XPath expression")
}
