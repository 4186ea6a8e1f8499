//! Variables, elements and properties.
//!
//! As in PHP, all the keys and names of `$a[f()]->{g()}` are evaluated before any of it is fetched. So a place is
//! compiled in two steps, and an assigned value goes between them.

use phpr_bytecode::{Access, CallResult, FunctionFlags, Op, Operand, ReferenceUse, Scope, Superglobals, Test};
use phpr_syntax::ast::{Expr, ExprKind, FunctionKind, Modifiers, Text};
use phpr_value::{TagSet, Value};
use smallvec::SmallVec;

use super::Receiver;
use super::condition::Question;
use crate::body::{Dest, Mark, peek};
use crate::names::is_superglobal;
use crate::{Compiler, Result, fold};

/// One fetch. The first three need no container.
#[derive(Clone, Copy)]
pub(crate) enum Link {
    This,
    Named(Operand, Scope),
    Static {
        class: Operand,
        name: Operand,
    },
    /// The key is unused for `[]`.
    Element(Operand),
    Property(Operand),
}

impl Link {
    fn map(self, change: impl Fn(Operand) -> Operand) -> Link {
        match self {
            Link::This => Link::This,
            Link::Named(name, scope) => Link::Named(change(name), scope),
            Link::Static { class, name } => Link::Static { class: change(class), name: change(name) },
            Link::Element(key) => Link::Element(change(key)),
            Link::Property(name) => Link::Property(change(name)),
        }
    }

    fn instruction(self, container: Operand, access: Access) -> (Op, Operand, Operand) {
        match self {
            Link::This => (Op::FetchThis(access), Operand::Unused, Operand::Unused),
            Link::Named(name, scope) => (Op::FetchNamed(access, scope), name, Operand::Unused),
            Link::Static { class, name } => (Op::FetchStatic(access), class, name),
            Link::Element(key) => (Op::FetchDim(access), container, key),
            Link::Property(name) => (Op::FetchProp(access), container, name),
        }
    }
}

/// Each with its line.
type Links = SmallVec<[(Link, u32); 3]>;

/// A place whose operands are evaluated and whose fetches are still to come.
#[derive(Clone, Default)]
pub(crate) struct Place {
    pub root: Operand,
    links: Links,
}

impl Place {
    fn of(root: Operand) -> Place {
        Place { root, links: SmallVec::new() }
    }

    pub(crate) fn last_link(&self) -> Option<Link> {
        self.links.last().map(|&(link, _)| link)
    }

    /// The same place, to fetch without using up its operands.
    pub(super) fn peeked(&self) -> Place {
        Place { root: peek(self.root), links: self.links.iter().map(|&(link, line)| (link.map(peek), line)).collect() }
    }
}

/// The name of `expr` if it is a variable with a slot in the frame.
pub(crate) fn plain_variable<'a>(expr: &Expr<'a>) -> Option<Text<'a>> {
    match expr.kind {
        ExprKind::Variable(name) if name != "this" && !is_superglobal(name) => Some(name),
        _ => None,
    }
}

pub(crate) fn is_variable_named(expr: &Expr, expected: &str) -> bool {
    matches!(expr.kind, ExprKind::Variable(name) if name == expected)
}

pub(crate) fn is_variable(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Variable(_) | VariableVariable(_) | Index { .. } | Property { .. } | StaticProperty { .. })
}

pub(crate) fn is_call(expr: &Expr) -> bool {
    use ExprKind::*;
    matches!(expr.kind, Call { .. } | MethodCall { .. } | StaticCall { .. } | Pipe { .. })
}

/// Whether a `?->` can skip the end of `expr`.
pub(crate) fn is_short_circuited(mut expr: &Expr) -> bool {
    use ExprKind::*;
    loop {
        expr = match expr.kind {
            Property { nullsafe: true, .. } | MethodCall { nullsafe: true, .. } => return true,
            Property { object, .. } | MethodCall { object, .. } => object,
            Index { base, .. } | StaticProperty { class: base, .. } | StaticCall { class: base, .. } => base,
            _ => return false,
        };
    }
}

/// Whether the fetches of `expr` include a `[]`.
pub(super) fn appends(mut expr: &Expr) -> bool {
    loop {
        expr = match expr.kind {
            ExprKind::Index { index: None, .. } => return true,
            ExprKind::Index { base, .. } | ExprKind::Property { object: base, .. } => base,
            _ => return false,
        };
    }
}

fn only_reads(access: Access) -> bool {
    matches!(access, Access::Read | Access::Quiet)
}

/// How the containers of something fetched for `access` are fetched.
fn container_access(access: Access) -> Access {
    match access {
        Access::Reference => Access::Write,
        Access::Argument => Access::ArgumentBase,
        _ => access,
    }
}

impl<'a> Compiler<'a> {
    /// Compiles a whole chain of fetches and calls, which is as far as a `?->` in it skips.
    pub(super) fn chain(&mut self, dest: Dest, compile: impl FnOnce(&mut Self) -> Result<Operand>) -> Result<Operand> {
        let mark = self.mark();
        let outer_exit = self.body.null_exit.take();
        let result = compile(self)?;
        Ok(match core::mem::replace(&mut self.body.null_exit, outer_exit) {
            Some(exit) => self.join_with_literal(mark, dest, result, exit, Value::NULL),
            None => result,
        })
    }

    /// Reads any expression; `access` matters if it is a variable.
    pub(super) fn read(&mut self, expr: &Expr<'a>, access: Access, dest: Dest) -> Result<Operand> {
        self.chain(dest, |compiler| compiler.read_in_chain(expr, access, dest))
    }

    /// As `read`, for the start of a longer chain.
    pub(super) fn read_in_chain(&mut self, expr: &Expr<'a>, access: Access, dest: Dest) -> Result<Operand> {
        let mark = self.mark();
        let mut place = Place::default();
        place.root = self.trace_place(expr, access, &mut place.links)?;
        Ok(self.fetch(mark, dest, &place, access, Operand::Unused))
    }

    /// Leaves the chain if `object` is null.
    pub(super) fn skip_chain_if_null(&mut self, object: Operand, access: Access) {
        let exit = self.body.null_exit.unwrap_or_else(|| self.label());
        self.body.null_exit = Some(exit);
        match access {
            _ if object == Operand::This => {}
            Access::Quiet => self.jump_on(Question::new(Test::Isset, peek(object), Operand::Unused), false, exit),
            _ => self.jump_on(Question::has_type(peek(object), TagSet::NULL), true, exit),
        }
    }

    /// Notes a use of `$this`, and tells whether the frame is sure to have it.
    fn this_is_bound(&mut self) -> bool {
        self.body.decl.flags |= FunctionFlags::USES_THIS;
        self.body.function.is_some_and(|function| {
            matches!(function.kind, FunctionKind::Method | FunctionKind::Hook)
                && !function.modifiers.contains(Modifiers::STATIC)
        })
    }

    /// A name for a variable or a member. A literal one is a string from here on.
    fn name_operand(&mut self, name: &Expr<'a>) -> Result<Operand> {
        let name = self.value(name)?;
        Ok(self.stringified(name))
    }

    /// Evaluates the operands of `expr`. Anything but a variable is evaluated whole, and is the root.
    #[cfg_attr(not(target_os = "none"), inline(always))]
    pub(crate) fn place(&mut self, expr: &Expr<'a>, access: Access) -> Result<Place> {
        let mut place = Place::default();
        place.root = self.trace_place(expr, access, &mut place.links)?;
        Ok(place)
    }

    /// Adds the fetches of `expr` to `links`, and gives their root.
    fn trace_place(&mut self, expr: &Expr<'a>, access: Access, links: &mut Links) -> Result<Operand> {
        self.check_stack()?;
        self.line = expr.line;
        let (root, link) = match expr.kind {
            ExprKind::Variable(name) if name == "this" => match self.this_is_bound() {
                true => return Ok(Operand::This),
                false => (Operand::Unused, Link::This),
            },
            ExprKind::Variable(name) if name == "GLOBALS" => {
                return Ok(self.produce(self.mark(), Dest::Operand, Op::FetchGlobals, []));
            }
            ExprKind::Variable(name) if is_superglobal(name) => {
                self.superglobals |= Superglobals::named(name);
                (Operand::Unused, Link::Named(self.string(name), Scope::Global))
            }
            ExprKind::Variable(name) => {
                return Ok(Operand::Var(match access {
                    Access::Read => self.read_variable(name),
                    Access::Quiet => self.peeked_variable(name),
                    _ => self.variable(name),
                }));
            }
            ExprKind::VariableVariable(name) => {
                self.body.decl.flags |= FunctionFlags::DYNAMIC_VARIABLES;
                let name = self.name_operand(name)?;
                let written = self.constant_of(name).and_then(Value::as_str).cloned().unwrap_or_default();
                let is_global = is_superglobal(&written);
                self.superglobals |= Superglobals::named(&written);
                (Operand::Unused, Link::Named(name, if is_global { Scope::Global } else { Scope::Local }))
            }
            ExprKind::Index { index: None, .. } if only_reads(access) => fail!(self, "Cannot use [] for reading"),
            ExprKind::Index { base, index } if is_variable_named(base, "GLOBALS") => {
                let Some(name) = index else { fail!(self, "Cannot append to $GLOBALS") };
                (Operand::Unused, Link::Named(self.name_operand(name)?, Scope::Global))
            }
            ExprKind::Index { base, index } => {
                let root = self.trace_place(base, container_access(access), links)?;
                if index.is_none() && access == Access::Unset {
                    fail!(self, "Cannot use [] for unsetting");
                }
                (root, Link::Element(self.optional_value(index)?))
            }
            ExprKind::Property { object, name, nullsafe } => {
                self.note_property_use(object, name);
                let root = if nullsafe {
                    let access = if access == Access::Quiet { access } else { Access::Read };
                    let object = self.read_in_chain(object, access, Dest::Operand)?;
                    self.skip_chain_if_null(object, access);
                    object
                } else {
                    self.trace_place(object, container_access(access), links)?
                };
                (root, Link::Property(self.name_operand(name)?))
            }
            ExprKind::StaticProperty { class, name } => {
                let class = self.class_operand_in_chain(class)?;
                (Operand::Unused, Link::Static { class, name: self.name_operand(name)? })
            }
            _ if is_call(expr) => {
                let result = if only_reads(access) { CallResult::Value } else { CallResult::Place };
                if !only_reads(access) && access != Access::ArgumentBase && self.is_inlined_call(expr) {
                    fail!(self, "Cannot use result of built-in function in write context");
                }
                return self.call(expr, Receiver::new(result, Dest::Operand));
            }
            _ if only_reads(access) || access == Access::ArgumentBase => return self.value(expr),
            ExprKind::Clone(_) => fail!(self, "Cannot use result of built-in function in write context"),
            _ => fail!(self, "Cannot use temporary expression in write context"),
        };
        links.push((link, self.line));
        Ok(root)
    }

    fn fetch_links(&mut self, root: Operand, links: &[(Link, u32)], access: Access, argument: Operand) -> Operand {
        let (mark, line) = (self.mark(), self.line);
        let mut container = root;
        for &(link, link_line) in links {
            self.line = link_line;
            container = self.fetch_link(mark, Dest::Operand, container, link, access, argument);
        }
        self.line = line;
        container
    }

    fn fetch_link(
        &mut self,
        mark: Mark,
        dest: Dest,
        container: Operand,
        link: Link,
        access: Access,
        argument: Operand,
    ) -> Operand {
        if let Link::Element(key) = link
            && only_reads(access)
            && let Some(element) = self.constants_of(container, key).and_then(|(array, key)| fold::element(array, key))
        {
            return self.literal(element);
        }
        let access = match link {
            // An object is a handle, so its members are writable through a copy.
            Link::This if access != Access::Reference => Access::Read,
            _ => access,
        };
        let (op, a, b) = link.instruction(container, access);
        self.produce(mark, dest, op, [a, b, if only_reads(access) { Operand::Unused } else { argument }])
    }

    /// Emits every fetch but the last, whose work the caller's instruction does.
    pub(crate) fn fetch_container(&mut self, place: &Place, access: Access) -> Operand {
        let containers = &place.links[..place.links.len().saturating_sub(1)];
        self.fetch_links(place.root, containers, container_access(access), Operand::Unused)
    }

    /// Emits the fetches of a place whose operands began at `mark`. `argument` is for [`Access::Argument`].
    pub(crate) fn fetch(
        &mut self,
        mark: Mark,
        dest: Dest,
        place: &Place,
        access: Access,
        argument: Operand,
    ) -> Operand {
        let Some((&(last, line), containers)) = place.links.split_last() else { return place.root };
        let container = self.fetch_links(place.root, containers, container_access(access), argument);
        self.line = line;
        if let (Link::This, Access::Quiet) = (last, access) {
            return self.produce(mark, dest, Op::FetchThis(access), []);
        }
        self.fetch_link(mark, dest, container, last, access, argument)
    }

    /// Frees the operands of a place that will not be fetched.
    pub(super) fn abandon(&mut self, place: &Place) {
        self.free_temporary(place.root);
        for &(link, _) in &place.links {
            let (_, a, b) = link.instruction(Operand::Unused, Access::Read);
            self.free_temporary(a);
            self.free_temporary(b);
        }
    }

    /// Compiles a reference to `expr` into the next free temporary. For a mere value, `purpose` picks the notice.
    pub(crate) fn reference(&mut self, expr: &Expr<'a>, purpose: ReferenceUse) -> Result<Operand> {
        if is_short_circuited(expr) {
            fail!(self, "Cannot take reference of a nullsafe chain");
        }
        let mark = self.mark();
        let place = match expr.kind {
            _ if self.is_inlined_call(expr) && purpose != ReferenceUse::Assign => Place::of(self.push(expr)?),
            _ if !is_variable(expr) && !is_call(expr) => Place::of(self.push(expr)?),
            _ => self.place(expr, Access::Reference)?,
        };
        Ok(match place.last_link() {
            None | Some(Link::This) => {
                let is_this = is_variable_named(expr, "this");
                let root = self.fetch(mark, Dest::Operand, &place, Access::Read, Operand::Unused);
                let root = if is_this { self.deliver(mark, Dest::Operand, root) } else { root };
                let purpose = if is_variable(expr) { ReferenceUse::Other } else { purpose };
                self.produce(mark, Dest::Operand, Op::MakeReference(purpose), [root])
            }
            Some(_) => self.fetch(mark, Dest::Operand, &place, Access::Reference, Operand::Unused),
        })
    }

    pub(crate) fn check_writable(&self, target: &Expr) -> Result<()> {
        match target.kind {
            ExprKind::Call { .. } | ExprKind::Pipe { .. } => {
                fail!(self, "Can't use function return value in write context")
            }
            _ if is_call(target) => fail!(self, "Can't use method return value in write context"),
            _ if is_short_circuited(target) => fail!(self, "Can't use nullsafe operator in write context"),
            _ if is_variable_named(target, "GLOBALS") => {
                fail!(self, "$GLOBALS can only be modified using the $GLOBALS[$name] = $value syntax")
            }
            _ => Ok(()),
        }
    }

    pub(crate) fn unset(&mut self, target: &Expr<'a>) -> Result<()> {
        self.line = target.line;
        self.check_writable(target)?;
        match target.kind {
            ExprKind::Variable(name) if name == "this" => fail!(self, "Cannot unset $this"),
            ExprKind::Index { index: None, .. } => fail!(self, "Cannot use [] for unsetting"),
            _ => {}
        }
        let mark = self.mark();
        let place = self.place(target, Access::Unset)?;
        let container = self.fetch_container(&place, Access::Unset);
        match place.last_link() {
            None | Some(Link::This) => self.perform(Op::Unset, [container]),
            Some(Link::Named(name, scope)) => self.perform(Op::UnsetNamed(scope), [name]),
            Some(Link::Static { class, name }) => self.perform(Op::UnsetStatic, [class, name]),
            Some(Link::Element(key)) => self.perform(Op::UnsetDim, [container, key]),
            Some(Link::Property(name)) => self.perform(Op::UnsetProp, [container, name]),
        }
        self.release(mark);
        Ok(())
    }
}
