//! The syntax tree as source text, in the form that PHP gives the default message of `assert()`.

mod declaration;
mod expression;
mod statement;

use alloc::vec::Vec;

use phpr_syntax::ast::{Argument, Expr, Name, NameKind};

pub(crate) fn argument_source(argument: &Argument) -> Vec<u8> {
    let mut printer = Printer::default();
    printer.argument(argument);
    printer.text
}

/// Spells an expression that is a class's or a constant's name.
type Resolver<'r> = &'r dyn Fn(&Expr) -> Option<Vec<u8>>;

pub(crate) fn expression_source(expr: &Expr, resolver: Resolver<'_>) -> Vec<u8> {
    let mut printer = Printer { resolver: Some(resolver), ..Printer::default() };
    printer.expression(expr);
    printer.text
}

#[derive(Default)]
struct Printer<'r> {
    resolver: Option<Resolver<'r>>,
    text: Vec<u8>,
    depth: usize,
}

impl Printer<'_> {
    fn put(&mut self, text: impl AsRef<[u8]>) -> &mut Self {
        self.text.extend_from_slice(text.as_ref());
        self
    }

    fn put_if(&mut self, condition: bool, text: &str) -> &mut Self {
        self.put(if condition { text } else { "" })
    }

    fn indent(&mut self) -> &mut Self {
        self.put("    ".repeat(self.depth))
    }

    fn joined<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        separator: &str,
        mut print: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (index, item) in items.into_iter().enumerate() {
            print(self.put_if(index > 0, separator), item);
        }
        self
    }

    /// Prints whole lines one level further in, between braces.
    fn braced(&mut self, print: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.depth += 1;
        print(self.put(" {\n")).depth -= 1;
        self.indent().put("}")
    }

    fn name(&mut self, name: &Name) -> &mut Self {
        let prefix = match name.kind {
            NameKind::Plain => "",
            NameKind::FullyQualified => "\\",
            NameKind::Relative => "namespace\\",
        };
        self.put(prefix).put(name.text)
    }
}
