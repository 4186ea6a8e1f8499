//! What the declaration macros derive from Rust signatures.

use phpr_engine::builtin::{BuiltinFunction, ConstantValue};
use phpr_engine::bytecode::{ClassKind, Modifiers};
use phpr_engine::class::ObjectHandlers;
use phpr_engine::prelude::*;

const LIMIT: i64 = 7;

#[php_function(pure)]
fn find(
    text: &[u8],
    from: Option<i64>,
    r#in: &Str,
    #[default(LIMIT | 8)] limit: i64,
    last: Option<f64>,
) -> OrFalse<Str> {
    (text.len() as i64 + from? < limit && last.is_none()).then(|| r#in.clone())
}

#[php_function(deprecated(since = "8.1"), returns = "true")]
fn visit(
    vm: &mut Vm,
    #[ty("array")] list: &Ref,
    callback: &Callable,
    _fallback: Option<Callable>,
    _count: Option<&Ref>,
    #[default(", ")] _glue: &Str,
    #[default([])] _skip: &Array,
    #[optional] _seed: Option<&Value>,
    #[ty("Countable")] _sized: Option<&Object>,
    #[ty("array|string")] _rest: &[Value],
) -> Result<Value> {
    vm.call(callback, &[list.get().clone()])
}

struct Counter;
static HANDLERS: ObjectHandlers = ObjectHandlers::DEFAULT;

#[php_class(abstract, implements("Countable"), handlers = HANDLERS)]
#[property(name = "step", ty = "int", protected, default = 1)]
impl Counter {
    const UNLIMITED: i64 = -1;

    fn __construct(_this: &Object, #[default(Counter::UNLIMITED)] _first_step: Number) {}

    #[php(final, returns = "static")]
    fn from_nothing(vm: &mut Vm, _frame: &Frame, _rest: &[Value]) -> Result<Object> {
        let class = vm.builtin_class(Self::CLASS);
        vm.instantiate(class)
    }

    fn count(this: &Object) -> i64;
}

struct Suit;

#[php_class(cases(Hearts, Spades))]
impl Suit {}

static EXTENSION: Extension = Extension {
    name: "example",
    functions: functions![find, self::{visit, find as locate}],
    classes: &[Counter::CLASS, Suit::CLASS],
    constants: constants![LIMIT, HALF = 0.5, WORD = "word", NOTHING = null, ONE = computed(|_| Value::int(1))],
    ..Extension::EMPTY
};

fn signature(function: &BuiltinFunction) -> String {
    let params = function.params.iter().map(|param| {
        let marks = [(param.by_reference, "&"), (param.variadic, "...")].map(|(on, mark)| if on { mark } else { "" });
        let default = param.default.map(|default| format!(" = {:?}", default.plain())).unwrap_or_default();
        format!("{} {}${}{default}", param.type_name, marks.concat(), param.name)
    });
    format!("{}({}): {}", function.name, params.collect::<Vec<_>>().join(", "), function.return_type)
}

#[test]
fn functions_get_their_php_signatures() {
    let [find, visit, locate] = [0, 1, 2].map(|index| signature(EXTENSION.functions[index]));
    assert_eq!(
        find,
        "find(string $text, int|null $from, string $in, int $limit = 15, float|null $last = null): string|false"
    );
    assert_eq!(
        visit,
        "visit(array &$list, callable $callback, callable|null $fallback = null,  &$count = null, string $glue = \", \", \
         array $skip = [], mixed $seed, Countable|null $sized = null, array|string ...$rest): true"
    );
    assert_eq!(locate, find.replace("find", "locate"));
    assert!(matches!(EXTENSION.constants[0], ("LIMIT", ConstantValue::Int(7))));
}

#[test]
fn methods_get_their_names_and_modifiers() {
    let methods = Counter::CLASS.methods.iter().map(|it| (signature(it), it.modifiers, it.tentative_return));
    let expected = [
        ("__construct(int|float $firstStep = -1): ".into(), Modifiers::empty(), true),
        ("fromNothing(mixed ...$rest): static".into(), Modifiers::STATIC | Modifiers::FINAL, false),
        ("count(): int".into(), Modifiers::ABSTRACT, true),
    ];
    assert_eq!(methods.collect::<Vec<_>>(), expected);
    assert_eq!((Suit::CLASS.kind, Suit::CLASS.constants[1].0), (ClassKind::Enum, "Spades"));
}
