//! From a seed to a program: a few functions, then hot loops that call them, in a function or at the top level.

use fastrand::Rng;

use crate::grammar::{self, BY_NAME, RETURN_TYPES, SIGNATURES, Templates, YIELDS};
use crate::program::{Kind, Node};

/// Declarations that the templates use. Each refers only to those before it.
const PRELUDE: &str = include_str!("prelude.php");
const PRELUDE_SEPARATOR: &str = "// Prelude\n";
/// The most statements that one call, with everything it calls, may be expected to run.
const CALL_BUDGET: u32 = 150;
/// How often an inner loop is expected to turn.
const INNER_TURNS: u32 = 3;
/// Enough for `--jit=eager` to rebuild a loop several times.
const TURNS_FOR_EAGER: u32 = 120;
/// Enough for the default thresholds, and for the compiling thread to finish.
const TURNS_FOR_TRACING: u32 = 3000;

/// The variables of one kind: their prefix, how many a scope can have, and what they start as.
struct Family {
    hole: &'static str,
    prefix: &'static str,
    size: u32,
    initial: &'static [&'static str],
}

const FAMILIES: [Family; 10] = [
    Family {
        hole: "$record",
        prefix: "$r",
        size: 2,
        initial: &["(object) ['x' => 1, 'y' => 2]", "(object) ['y' => 0.5]"],
    },
    Family { hole: "$table", prefix: "$t", size: 2, initial: &["[[1, 2, 3], [4, 5, 6], [7, 8, 9], [0.5]]", "[]"] },
    Family { hole: "$herd", prefix: "$h", size: 1, initial: &["[new Cell, new Doubled, new Cell, new Cell]"] },
    Family {
        hole: "$callable",
        prefix: "$c",
        size: 2,
        initial: &["fn ($x) => $x + 1", "abs(...)", "(new Cell)->adder()"],
    },
    Family { hole: "$int", prefix: "$i", size: 3, initial: &["0", "1", "5", "-3", "1000"] },
    Family { hole: "$float", prefix: "$f", size: 2, initial: &["0.0", "1.5", "-2.25", "0.5", "1e18", "NAN"] },
    Family { hole: "$str", prefix: "$s", size: 2, initial: &["'ab'", "'42'", "'seed'"] },
    Family {
        hole: "$array",
        prefix: "$a",
        size: 2,
        initial: &["[1, 2, 3, 4]", "[3 => 1, 1 => 2, 0 => 3, 2 => 4, 'x' => 5]"],
    },
    Family {
        hole: "$object",
        prefix: "$o",
        size: 2,
        initial: &["new Cell", "new Cell(2.5)", "new Cell('x')", "new Doubled", "new Doubled(null)", "new Noisy"],
    },
    Family { hole: "$any", prefix: "$m", size: 2, initial: &["null", "2", "'x'"] },
];

struct Function {
    name: String,
    arguments: &'static str,
    is_generator: bool,
    cost: u32,
}

/// What the code being generated can refer to.
#[derive(Default)]
struct Scope {
    variables: Vec<String>,
    counters: Vec<String>,
    /// Statements that leave the current block and are legal here.
    exits: Vec<&'static str>,
    yields: bool,
    turns: u32,
    cost: u32,
}

struct Generator {
    random: Rng,
    /// Each program does without a different part of the grammar, so that rare templates meet and some loops stay simple.
    omission_seed: u64,
    omitted_percent: u64,
    hot_turns: u32,
    functions: Vec<Function>,
    scope: Scope,
    names: u32,
}

pub fn generate(seed: u64) -> Node {
    let mut random = Rng::with_seed(seed);
    let (omission_seed, omitted_percent) = (random.u64(..), random.u64(0..85));
    let hot_turns = if random.u32(0..8) == 0 { TURNS_FOR_TRACING } else { TURNS_FOR_EAGER };
    let scope = Scope::default();
    let mut generator =
        Generator { random, omission_seed, omitted_percent, hot_turns, functions: Vec::new(), scope, names: 0 };

    let mut code = Node::text(Kind::Fixed, "");
    if generator.random.bool() {
        code.push(Node::text(Kind::Statement, "set_error_handler('on_error');\n"));
    }
    code.push(Node::text(Kind::Statement, "$i2 = 0;\n"));
    for _ in 0..generator.random.u32(1..5) {
        code.push(generator.function());
    }
    for _ in 0..3 {
        code.push(generator.hot_loop());
    }

    let mut program = Node::text(Kind::Fixed, "<?php\n");
    for declaration in declarations_used_by(code.to_string()) {
        program.push(Node::text(Kind::Statement, declaration));
    }
    program.pieces.extend(code.pieces);
    program
}

/// The rest stay out, because the JIT compiles differently for a program that has no destructor or hook at all.
fn declarations_used_by(mut code: String) -> Vec<&'static str> {
    let mut used = Vec::new();
    for declaration in PRELUDE.rsplit(PRELUDE_SEPARATOR) {
        if declaration.split([' ', '(']).nth(1).is_some_and(|name| code.contains(name)) {
            code.push_str(declaration);
            used.insert(0, declaration);
        }
    }
    used
}

impl Generator {
    fn function(&mut self) -> Node {
        let name = format!("f{}", self.functions.len());
        let (parameters, arguments) = self.choose(SIGNATURES);
        let is_generator = self.random.u32(0..4) == 0;
        let return_type = if is_generator { "" } else { self.choose(RETURN_TYPES) };
        self.scope = Scope { exits: vec!["return `int`;"], turns: 1, cost: 1, ..Scope::default() };
        self.scope.variables.push("$i0".into());
        self.scope.yields = is_generator;
        let mut body = Node::text(Kind::Fixed, "");
        for _ in 0..self.random.u32(0..5) {
            body.push(self.node(Kind::Statement, 2));
        }
        if self.random.u32(0..6) == 0 {
            body.push(Node::text(Kind::Statement, "show(func_get_args());\n"));
        }
        if is_generator {
            body.push_text("yield 1;\n");
        }
        body.push(self.expand(Kind::Statement, "return `int`;\n", 2));

        let mut function = Node::text(Kind::Statement, format!("function {name}({parameters}){return_type} {{\n"));
        function.push(self.initialisers(parameters, &["", "", "", "", "", "", "", "static "]));
        function.push(body);
        function.push_text("}\n");
        self.functions.push(Function { name, arguments, is_generator, cost: self.scope.cost });
        function
    }

    fn hot_loop(&mut self) -> Node {
        self.scope = Scope { counters: vec!["$n".into()], exits: vec!["continue;"], turns: 1, ..Scope::default() };
        let guarded = self.random.u32(0..5) > 0;
        let mut body = Node::text(Kind::Fixed, format!("for ($n = 0; $n < {}; $n++) {{", self.hot_turns));
        body.push_text(if guarded { " try {\n" } else { "\n" });
        for _ in 0..self.random.u32(2..9) {
            body.push(self.node(Kind::Statement, 2));
        }
        body.push_text(if guarded { "} catch (Throwable $error) { report($error); } }\n" } else { "}\n" });

        let mut whole = Node::text(Kind::Statement, "try {\n");
        let in_function = self.random.u32(0..3) > 0;
        whole.push_text(if in_function { "(function () {\n" } else { "" });
        whole.push(self.initialisers("", &[""]));
        whole.push(body);
        for variable in &self.scope.variables {
            whole.push(Node::text(Kind::Statement, format!("show({variable});\n")));
        }
        whole.push_text(if in_function { "})();\n" } else { "" });
        whole.push_text("} catch (Throwable $error) { report($error); }\necho \"\\n\";\n");
        whole
    }

    /// Gives a first value to each variable that the scope turned out to use and that is no parameter.
    fn initialisers(&mut self, parameters: &str, storage_classes: &[&str]) -> Node {
        let mut statements = Node::text(Kind::Fixed, "");
        for variable in self.scope.variables.clone() {
            let family = FAMILIES.iter().find(|family| variable.starts_with(family.prefix));
            let Some(family) = family.filter(|_| !parameters.contains(&variable)) else { continue };
            let text = if variable == "$i2" && self.random.u32(0..4) == 0 {
                "global $i2;\n".to_owned()
            } else {
                format!("{}{variable} = {};\n", self.choose(storage_classes), self.choose(family.initial))
            };
            statements.push(Node::text(Kind::Statement, text));
        }
        statements
    }

    fn node(&mut self, kind: Kind, depth: u32) -> Node {
        let (leaves, branches) = grammar::templates(kind);
        if kind != Kind::Statement {
            let is_leaf = depth == 0 || self.random.u32(0..4) == 0;
            let template = self.template(if is_leaf { leaves } else { branches });
            return self.expand(kind, template, depth.saturating_sub(1));
        }
        self.scope.cost += self.scope.turns;
        let is_compound = depth > 0 && self.random.u32(0..4) == 0;
        let template = match is_compound {
            true => self.template(branches),
            false if self.scope.yields && self.random.u32(0..3) == 0 => self.template(YIELDS),
            false => self.template(leaves),
        };
        let depth = if is_compound { depth } else { self.random.u32(0..4) };
        let mut statement = self.expand(kind, template, depth);
        statement.push_text("\n");
        statement
    }

    fn template(&mut self, templates: Templates) -> &'static str {
        let weight = |index: usize| {
            let draw = Rng::with_seed(self.omission_seed ^ (templates.len() << 16 | index) as u64).u64(0..100);
            if index > 0 && draw < self.omitted_percent { 0 } else { templates[index].0 }
        };
        let mut remaining = self.random.u32(0..(0..templates.len()).map(weight).sum());
        let chosen = (0..templates.len()).find(|&index| match remaining.checked_sub(weight(index)) {
            Some(rest) => {
                remaining = rest;
                false
            }
            None => true,
        });
        templates[chosen.unwrap_or(0)].1
    }

    fn expand(&mut self, kind: Kind, template: &str, depth: u32) -> Node {
        let mut node = Node::text(kind, "");
        let mut drawn: Vec<(&str, String)> = Vec::new();
        self.names += 1;
        let fresh_name = format!("$k{}", self.names);
        for (index, part) in template.split('`').enumerate() {
            match part {
                _ if index % 2 == 0 => node.push_text(part),
                _ if part.starts_with('$') => {
                    let known = drawn.iter().find(|(hole, _)| *hole == part).map(|(_, name)| name.clone());
                    let name = known.unwrap_or_else(|| self.variable(part));
                    node.push_text(&name);
                    drawn.push((part, name));
                }
                "k" => node.push_text(&fresh_name),
                "n" => node.push_text(self.counter()),
                "late" => node.push_text((self.hot_turns * self.choose(&[1, 2, 30, 50, 51, 75, 95]) / 100).to_string()),
                "call" => node.push(self.call(depth)),
                "block" => node.push(self.block(depth)),
                "body" => node.push(self.loop_body(&fresh_name, depth)),
                "enclosed" => node.push(self.enclosed_block(depth)),
                "leave" => {
                    let exit = self.random.choice(&self.scope.exits).copied().unwrap_or("");
                    node.push(self.expand(Kind::Statement, exit, 1));
                }
                "by_name" => {
                    let template = self.template(BY_NAME);
                    node.push(self.expand(Kind::Statement, template, 1));
                }
                _ => node.push(self.node(expression_kind(part), depth)),
            }
        }
        node
    }

    fn variable(&mut self, hole: &str) -> String {
        let family = FAMILIES.iter().find(|family| hole.starts_with(family.hole)).expect("a hole names a family");
        let name = format!("{}{}", family.prefix, self.random.u32(0..family.size));
        if !self.scope.variables.contains(&name) {
            self.scope.variables.push(name.clone());
        }
        name
    }

    /// A function without a loop of its own has its first parameter, which usually varies, stand in.
    fn counter(&mut self) -> String {
        self.random.choice(&self.scope.counters).cloned().unwrap_or_else(|| "$i0".into())
    }

    fn call(&mut self, depth: u32) -> Node {
        let Scope { turns, cost, .. } = self.scope;
        let affordable: Vec<&Function> =
            self.functions.iter().filter(|function| cost + turns * function.cost <= CALL_BUDGET).collect();
        let Some(function) = self.random.choice(affordable) else { return self.node(Kind::Int, 0) };
        self.scope.cost += turns * function.cost;
        let call = format!("{}({})", function.name, function.arguments);
        let template = match function.is_generator {
            true => format!("{}({call})", self.choose(&["drain", "sum_yielded", "first_yielded"])),
            false => call,
        };
        self.expand(Kind::Int, &template, depth)
    }

    fn block(&mut self, depth: u32) -> Node {
        let mut block = Node::text(Kind::Statement, "");
        for _ in 0..self.random.u32(1..4) {
            block.push(self.node(Kind::Statement, depth - 1));
        }
        block
    }

    fn loop_body(&mut self, counter: &str, depth: u32) -> Node {
        let outer_exits = self.scope.exits.clone();
        self.scope.exits.extend(["break;", "continue;"]);
        self.scope.counters.push(counter.to_owned());
        self.scope.turns *= INNER_TURNS;
        let body = self.block(depth);
        self.scope.turns /= INNER_TURNS;
        self.scope.counters.pop();
        self.scope.exits = outer_exits;
        body
    }

    /// A block that only `return` leaves, and that does not yield: PHP forbids more in a `finally`, and warns of `continue` in a `switch`.
    fn enclosed_block(&mut self, depth: u32) -> Node {
        let (outer_exits, yields) = (self.scope.exits.clone(), std::mem::take(&mut self.scope.yields));
        self.scope.exits.retain(|exit| exit.starts_with("return"));
        let block = self.block(depth);
        (self.scope.exits, self.scope.yields) = (outer_exits, yields);
        block
    }

    fn choose<T: Copy>(&mut self, options: &[T]) -> T {
        options[self.random.usize(..options.len())]
    }
}

fn expression_kind(hole: &str) -> Kind {
    match hole {
        "int" => Kind::Int,
        "float" => Kind::Float,
        "str" => Kind::Str,
        "text" => Kind::Text,
        "bool" => Kind::Bool,
        "scalar" => Kind::Scalar,
        "key" => Kind::Key,
        "array" => Kind::Array,
        "object" => Kind::Object,
        "any" => Kind::Any,
        _ => unreachable!("the grammar has no hole named {hole}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_seed_always_gives_the_same_program_and_no_other_seed_does() {
        let programs: std::collections::HashSet<String> = (0..200).map(|seed| generate(seed).to_string()).collect();
        assert_eq!(programs.len(), 200);
        assert!(programs.contains(&generate(17).to_string()));
        assert!(programs.iter().all(|program| !program.contains('`')));
    }
}
