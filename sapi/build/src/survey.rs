//! What one script needs from the rest of the program, read off its op arrays.

use hashbrown::HashMap;
use phpr_engine::bytecode::{
    Attribute, CALL_HEADER_SLOTS, ClassDecl, FunctionDecl, FunctionFlags, IncludeKind, Initializer, Instr, Intrinsic,
    Op, Operand, Pc, Script, TmpId, TypeDecl, Update, VarId,
};
use phpr_engine::value::{BinaryOp, Cast, Str, Value, View};

use crate::expression::{Expr, Name, Operator};

#[derive(Clone, Copy)]
pub struct Site {
    pub line: u32,
    /// Nothing in its function can skip it.
    pub is_unconditional: bool,
}

pub struct Inclusion {
    pub path: Expr,
    pub is_required: bool,
    /// No variable has a part in the path. What is known of variables is only a good guess.
    pub is_certain: bool,
    pub site: Site,
}

#[derive(Default)]
pub struct Survey {
    pub inclusions: Vec<Inclusion>,
    /// Uses that load a class.
    pub class_uses: Vec<(Expr, Site)>,
    /// Types, attributes and strings that may name a class, which the program may or may not come to load.
    pub mentions: Vec<Str>,
    pub calls: Vec<(Name, Site)>,
    pub constants: Vec<(Str, Expr)>,
    /// Arguments of `set_include_path`.
    pub search_paths: Vec<Expr>,
    /// In lower case: names that the script tests for, or makes with `class_alias`.
    pub vouched_for: Vec<Str>,
    pub has_eval: bool,
    pub may_define_any_constant: bool,
}

fn is_name_byte(byte: &u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'\\' | 0x80..)
}

/// What is known of a function's variables and temporaries, in one pass from top to bottom. It only guides the search
/// for files: no code is changed on its word.
struct Tracker<'a> {
    function: &'a FunctionDecl,
    values: HashMap<Operand, Expr>,
    /// The functions of the calls that are being prepared, by base, each with its number of arguments.
    callees: HashMap<TmpId, (Name, u32)>,
}

impl Tracker<'_> {
    fn peek(&self, operand: Operand) -> Expr {
        match operand {
            Operand::Const(id) => Expr::Literal(self.function.code.literal(id).clone()),
            Operand::Peek(id) => self.peek(Operand::Tmp(id)),
            Operand::Var(_) if let Some(value) = self.values.get(&operand) => value.as_guess(),
            _ => self.values.get(&operand).cloned().unwrap_or_default(),
        }
    }

    fn take(&mut self, operand: Operand) -> Expr {
        let value = self.peek(operand);
        if let Operand::Tmp(_) = operand {
            self.values.remove(&operand);
        }
        value
    }

    /// A write that may be skipped adds to what the place can hold.
    fn write(&mut self, place: Operand, value: Expr, site: Site) {
        let value = match self.values.remove(&place) {
            Some(old) if !site.is_unconditional => Expr::compound(Operator::Either, [old, value]),
            _ => value,
        };
        if matches!(place, Operand::Var(_) | Operand::Tmp(_)) {
            self.values.insert(place, value);
        }
    }
}

fn name_of(first: &Expr, fallback: &Expr) -> Option<Name> {
    Some(Name { first: first.text()?.clone(), fallback: fallback.text().cloned() })
}

impl Survey {
    pub fn of(script: &Script) -> Survey {
        let mut survey = Survey::default();
        std::iter::once(&script.main).chain(&script.functions).for_each(|function| survey.function(function));
        survey
    }

    fn mention_in(&mut self, value: &Value) {
        match value.view() {
            View::Str(text) => {
                // A whole string may be a name or a callable. Inside a longer one, such as code for `eval`, only a
                // qualified name stands out.
                let words = text.split(|byte| !is_name_byte(byte));
                let is_whole = |word: &[u8]| {
                    text.strip_prefix(word).is_some_and(|rest| rest.is_empty() || rest.starts_with(b"::"))
                };
                let names = words.filter(|word| word.contains(&b'\\') || is_whole(word));
                let names = names.map(|word| word.strip_prefix(b"\\").unwrap_or(word));
                self.mentions.extend(names.filter(|name| name.last().is_some_and(|&last| last != b'\\')).map(Str::new));
            }
            View::Array(array) => {
                for (key, value) in array {
                    self.mention_in(&key.to_value());
                    self.mention_in(value);
                }
            }
            _ => {}
        }
    }

    fn initializer(&mut self, initializer: &Initializer) {
        match initializer {
            Initializer::Value(value) => self.mention_in(value),
            Initializer::Code(code) => self.function(&code.function),
        }
    }

    fn member(&mut self, type_decl: &Option<TypeDecl>, value: &Option<Initializer>, attributes: &[Attribute]) {
        self.mentions.extend(type_decl.iter().flat_map(|declared| &declared.classes).flatten().cloned());
        value.iter().for_each(|value| self.initializer(value));
        for attribute in attributes {
            self.mentions.push(attribute.name.clone());
            attribute.arguments.iter().for_each(|(_, argument)| self.initializer(argument));
        }
    }

    fn class(&mut self, class: &ClassDecl) {
        self.member(&None, &None, &class.attributes);
        class
            .constants
            .iter()
            .for_each(|constant| self.member(&constant.type_decl, &constant.value, &constant.attributes));
        for property in &class.properties {
            self.member(&property.type_decl, &property.default, &property.attributes);
            property.get_hook.iter().chain(&property.set_hook).for_each(|hook| self.function(hook));
        }
        class.methods.iter().for_each(|method| self.function(method));
    }

    fn function(&mut self, function: &FunctionDecl) {
        self.member(&function.return_type, &None, &function.attributes);
        function.params.iter().for_each(|param| self.member(&param.type_decl, &param.default, &param.attributes));
        function.tables.functions.iter().for_each(|inner| self.function(inner));
        function.tables.classes.iter().for_each(|class| self.class(class));
        let cases = function.code.jump_tables.iter().flat_map(|table| table.cases.keys());
        cases.for_each(|case| self.mention_in(&case.to_value()));
        function.tables.constant_attributes.iter().for_each(|attributes| self.member(&None, &None, attributes));
        self.body(function);
    }

    /// Returns what is known of the last value that the function returns.
    fn body(&mut self, function: &FunctionDecl) -> Expr {
        let parameters = (0..function.params.len() as u32).map(|id| Operand::Var(VarId(id)));
        let values = parameters.map(|parameter| (parameter, Expr::Unknown)).collect();
        let mut tracker = Tracker { function, values, callees: HashMap::new() };
        // An initializer runs only if it is needed.
        let mut skippable_until = if function.flags.contains(FunctionFlags::INITIALIZER) { usize::MAX } else { 0 };
        let mut returned = Expr::Unknown;
        for (pc, instr) in function.code.instrs.iter().enumerate() {
            let site = Site { line: instr.line, is_unconditional: pc >= skippable_until };
            if let Op::Return(_) = instr.op {
                returned = tracker.peek(instr.a);
            }
            self.instruction(&mut tracker, instr, site);
            let pc = Pc(pc as u32);
            function.code.jump_targets(pc, |target| skippable_until = skippable_until.max(target.index()));
            if matches!(instr.op, Op::Return(_) | Op::Throw) {
                skippable_until = usize::MAX;
            }
        }
        returned
    }

    fn use_bases_of(&mut self, class: &ClassDecl, site: Site) {
        let bases = class.parent.iter().chain(&class.interfaces).chain(&class.traits);
        self.class_uses.extend(bases.map(|base| (Expr::Literal(base.into()), Site { line: class.start_line, ..site })));
    }

    fn instruction(&mut self, tracker: &mut Tracker<'_>, instr: &Instr, site: Site) {
        let tables = &tracker.function.tables;
        let callee =
            if let Operand::Tmp(base) = instr.a { tracker.callees.remove(&base).zip(Some(base)) } else { None };
        let [a, b, c] = [instr.a, instr.b, instr.c].map(|operand| tracker.take(operand));
        let operands: &[Operand] = match instr.op {
            // The rest name functions, constants or members.
            Op::InitFunction | Op::FetchConstant => &[],
            Op::InitMethod | Op::InitStatic | Op::FetchProp(_) | Op::AssignProp(_) | Op::FetchClassConstant => {
                &[instr.c]
            }
            _ => &[instr.a, instr.b, instr.c],
        };
        for operand in operands {
            if let Operand::Const(id) = *operand {
                self.mention_in(tracker.function.code.literal(id));
            }
        }
        let mut result = Expr::Unknown;
        match instr.op {
            Op::Copy | Op::SendVariable | Op::Cast(Cast::String) | Op::IterInit(_) => result = a,
            Op::IterNext(_) => {
                result = Expr::compound(Operator::Element, [a]);
                tracker.write(instr.b, Expr::Unknown, site);
            }
            Op::Binary(BinaryOp::Concat) => result = Expr::compound(Operator::Concat, [a, b]),
            Op::Assign(Update::Set) => {
                result = c.clone();
                if let Operand::Var(_) = instr.a {
                    tracker.write(instr.a, c, site);
                }
            }
            Op::Assign(_) if matches!(instr.a, Operand::Var(_)) => tracker.write(instr.a, Expr::Unknown, site),
            Op::FetchConstant => result = name_of(&a, &b).map(Expr::Constant).unwrap_or_default(),
            Op::Include(IncludeKind::Eval) => self.has_eval = true,
            Op::Include(kind) => {
                let is_required = matches!(kind, IncludeKind::Require | IncludeKind::RequireOnce);
                self.inclusions.push(Inclusion { is_certain: !a.is_guess(), path: a, is_required, site });
            }
            Op::DeclareClass | Op::New if matches!(instr.a, Operand::Number(_)) => {
                self.use_bases_of(&tables.classes[instr.a.number() as usize], site);
            }
            Op::New | Op::InitStatic | Op::FetchClassConstant | Op::FetchStatic(_) | Op::AssignStatic(_) => {
                // Before `::`, an unknown value is most often an object, whose class is loaded already.
                let is_named = instr.op == Op::New || !matches!(a, Expr::Unknown);
                if is_named && !matches!(instr.a, Operand::Class(_) | Operand::This) {
                    self.class_uses.push((a, site));
                }
            }
            Op::DeclareConstant => {
                let value = match instr.b {
                    Operand::Number(number) => Survey::default().body(&tables.functions[number as usize]),
                    _ => b,
                };
                self.constants.extend(a.text().map(|name| (name.clone(), value)));
            }
            Op::Intrinsic(Intrinsic::ClassExists) => self.vouched_for.extend(a.text().map(lowercase)),
            Op::InitFunction => {
                if let (Some(name), Operand::Tmp(base)) = (name_of(&a, &b), instr.dst) {
                    tracker.callees.insert(base, (name.clone(), instr.c.number()));
                    self.calls.push((name, site));
                }
            }
            _ => {}
        }
        if let Some(((name, count), base)) = callee {
            let argument = |index| tracker.take(Operand::Tmp(TmpId(base.0 + CALL_HEADER_SLOTS + index)));
            let arguments: Vec<_> = (0..count).map(argument).collect();
            result =
                self.call(&name, if matches!(instr.op, Op::Call(_)) { &arguments } else { &[Expr::Unknown] }, site);
        }
        if !instr.starts_call() {
            tracker.write(instr.dst, result, site);
        }
    }

    fn call(&mut self, name: &Name, arguments: &[Expr], site: Site) -> Expr {
        match (&name.last().to_lowercase()[..], arguments) {
            (b"dirname", _) => return Expr::compound(Operator::Dirname, arguments),
            (b"realpath", _) => return Expr::compound(Operator::Realpath, arguments),
            (b"get_include_path", _) => return Expr::compound(Operator::IncludePath, []),
            // PHP's own autoloader makes its paths from the names of classes.
            (b"spl_autoload", _) | (b"spl_autoload_register", []) => {
                self.inclusions.push(Inclusion { path: Expr::Unknown, is_required: false, is_certain: false, site });
            }
            (b"set_include_path", [path]) => self.search_paths.push(path.clone()),
            (b"ini_set", [setting, path]) if setting.text().is_some_and(|name| *name == "include_path") => {
                self.search_paths.push(path.clone());
            }
            (b"define", [name, value, ..]) if let Some(name) = name.text() => {
                self.constants.push((name.clone(), value.clone()));
            }
            (b"define", _) => self.may_define_any_constant = true,
            (b"class_alias", [_, name, ..])
            | (
                b"function_exists" | b"is_callable" | b"class_exists" | b"interface_exists" | b"trait_exists"
                | b"enum_exists",
                [name, ..],
            ) => self.vouched_for.extend(name.text().map(lowercase)),
            _ => {}
        }
        Expr::Unknown
    }
}

fn lowercase(name: &Str) -> Str {
    Str::new(name.strip_prefix(b"\\").unwrap_or(name)).to_lowercase()
}
