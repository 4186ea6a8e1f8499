//! What the programs are made of: weighted templates for each kind of node.
//!
//! In a template, `` `int` `` and the like are holes for a node of that kind. `` `$int` `` is a variable, the same one
//! throughout the template, and `` `$int2` `` another draw. `` `n` `` is the counter of an enclosing loop and `` `k` `` a
//! fresh name. `` `block` `` holds statements, and `` `body` `` statements that run a few times with `` `k` `` as counter.
//!
//! Every program must end, and soon. So nothing assigns to a counter, a string or an array that grows is cut back in the
//! same template, and arrays hold no array variables, which could double their size on every turn.

use crate::program::Kind;

pub type Templates = &'static [(u32, &'static str)];

/// Templates without holes for expressions, and those with.
pub fn templates(kind: Kind) -> (Templates, Templates) {
    match kind {
        Kind::Int => (INT_LEAVES, INTS),
        Kind::Float => (FLOAT_LEAVES, FLOATS),
        Kind::Str => (STRING_LEAVES, STRINGS),
        Kind::Text => (STRING_LEAVES, TEXTS),
        Kind::Bool => (BOOL_LEAVES, BOOLS),
        Kind::Scalar => (SCALAR_LEAVES, SCALARS),
        Kind::Key => (KEY_LEAVES, KEYS),
        Kind::Array => (ARRAY_LEAVES, ARRAYS),
        Kind::Object => (OBJECT_LEAVES, OBJECTS),
        Kind::Any => (ANY_LEAVES, ANYS),
        Kind::Statement | Kind::Fixed => (STATEMENTS, COMPOUND_STATEMENTS),
    }
}

#[rustfmt::skip]
const INT_LEAVES: Templates = &[
    (60, "`$int`"), (30, "`n`"), (5, "0"), (8, "1"), (6, "2"), (4, "3"), (4, "(-1)"), (3, "7"), (2, "(-8)"), (2, "255"),
    (2, "1000003"), (1, "2147483647"), (1, "4294967296"), (1, "4611686018427387904"), (1, "PHP_INT_MAX"),
    (1, "PHP_INT_MIN"), (1, "(PHP_INT_MAX - 90)"), (1, "Cell::STEP"), (2, "Cell::$shared"), (5, "`$object`->count"),
    (3, "count(`$array`)"), (3, "strlen(`$str`)"), (2, "`$int`++"), (1, "(--`$int`)"), (1, "$GLOBALS['i2']"),
];

#[rustfmt::skip]
const INTS: Templates = &[
    (20, "(`int` + `int`)"), (14, "(`int` - `int`)"), (8, "(`int` * `int`)"), (12, "(`int` & 1023)"), (4, "(`int` & `int`)"),
    (4, "(`int` | `int`)"), (5, "(`int` ^ `int`)"), (3, "(~`int`)"), (3, "(-`int`)"), (4, "(`int` % 7)"), (2, "(`int` % 8)"),
    (1, "(`int` % -3)"), (2, "(`int` % 1000003)"), (2, "(`int` % `int`)"), (2, "(`int` << 3)"), (2, "(`int` >> 2)"),
    (2, "(`int` << (`int` & 63))"), (1, "(`int` >> `int`)"), (2, "intdiv(`int`, 3)"), (1, "intdiv(`int`, 4)"),
    (1, "intdiv(`int`, `int`)"), (1, "(`int` ** 2)"), (2, "abs(`int`)"), (2, "min(`int`, `int`)"), (2, "max(`int`, `int`)"),
    (3, "((int) `scalar`)"), (3, "((int) `float`)"), (2, "(`scalar` <=> `scalar`)"), (6, "(`bool` ? `int` : `int`)"),
    (1, "(`int` ?: `int`)"), (3, "(`$int` = `int`)"), (2, "(`$int` += `int`)"), (2, "ord((`str` . 'x')[0])"),
    (4, "`$array`[`key`]"), (5, "(`$array`[`key`] ?? `int`)"), (2, "(`$object`->items[`key`] ?? 0)"),
    (1, "(`$array`['rows'][`key`] ?? 5)"), (1, "(`$object`->next?->count ?? `int`)"), (4, "`object`->weigh(`int`)"),
    (2, "`object`->advance(`int`)->count"), (1, "`object`->loose"), (2, "bump(`$int`, `int`)"), (2, "check(`int`)"),
    (1, "nested_check(`int`)"), (2, "to_int(`int`)"), (1, "to_int(`scalar`)"), (1, "descend(`n` & 3, `int`)"),
    (1, "spread(`int`, `scalar`)"), (1, "spread()"), (1, "spread(first: `int`)"), (1, "resume(`int`)"), (10, "`call`"),
    (1, "spl_object_id(`object`)"), (1, "magic()->virtual"), (1, "magic()->hooked"), (1, "magic()[`int`]"),
    (1, "(fn ($x) => $x + `$int`)(`int`)"), (1, "(function () use (&`$int`) { return ++`$int`; })()"),
    (1, "array_reduce([`int`, 2], fn ($sum, $x) => $sum + $x, 0)"), (1, "(`any` + `int`)"), (1, "(`scalar` * `scalar`)"),
    (4, "(`$table`[`key`][`key`] ?? 6)"), (2, "`$table`[`n` % 3][`n` & 1]"), (2, "`$herd`[`n` & 3]->weigh(`int`)"),
    (1, "`$herd`[`n` & 3]->count"), (4, "`$callable`(`int`)"), (2, "same(`int`)"), (2, "push(`$array`, `int`)"),
    (1, "bump(`$array`[`key`], `int`)"), (1, "bump(`$object`->count, 1)"), (2, "(new Pair(`int`))->with(`int`)->right"),
    (1, "(`bool` ? Suit::Hearts : Suit::Spades)->rank()"), (1, "(Cell::$table[`key`] ?? 0)"), (1, "count(`array`)"),
    (1, "strlen(`text`)"), (1, "(`$array`[`key`] = `int`)"), (1, "`$object`->count++"), (1, "(@`$array`[`key`])"), (1, "(@check(`int`))"),
    (1, "match (`str`) { 'a', 'b' => 1, '12' => `int`, 'hello' => 3, default => 4 }"), (1, "max(`int`, `int`, 5)"),
    (3, "(`$record`->x ?? 3)"), (2, "`$record`->y"), (1, "`$record`->{'p' . (`n` & 1)}"), (1, "drain(delegating(`int`))"),
    (1, "`object`->{`bool` ? 'weigh' : 'WEIGH'}(`int`)"), (1, "`object`->{['count', 'loose', 'ratio'][`n` % 3]}"), (1, "$GLOBALS['i1']"),
    (1, "(`int` << (`int` & 127))"), (1, "magic()(`int`)"), (1, "[`object`, 'weigh'](`int`)"), (1, "spread(...[`int`, `int`])"),
    (1, "spread(`int`, `any`, `$array`)"), (1, "spread(first: `$int`)"), (1, "`$callable`(`int`, `any`)"), (1, "strlen(get_class(`object`))"),
    (1, "magic()->missing(`int`, `any`)"), (1, "Magic::missing(`int`, ...`array`)"), (1, "spread(`int`, ...`array`)"),
    (1, "pow(`int` & 63, 2)"), (1, "(int) ((string) `int` * 2)"), (2, "(record()->n ?? 3)"), (1, "(int) empty(record()->other)"),
    (2, "bag()->n"), (1, "(bag()->other ?? `int`)"), (1, "(bag()[`int` & 7] ?? `int`)"), (1, "count(bag())"),
    (1, "(int) isset(bag()[`n` & 7])"), (1, "(int) isset(bag()->other)"), (1, "['bump', 'push', 'same'][`n` % 3](`$int`, 2)"),
    (1, "match (`str`) { '' => 0, 'a' => 1, 'ab' => 2, '12' => 3, default => 4 }"),
    (1, "to_int(...[`scalar`])"), (1, "(new Magic)->hooked"), (1, "(new Gauge(`object`))->level"), (1, "`$object`->weigh(...`$array`)"),
    (2, "match (`int` & 3) { 0 => `int`, 1, 2 => `int`, default => `int` }"),
];

#[rustfmt::skip]
const FLOAT_LEAVES: Templates = &[
    (50, "`$float`"), (6, "0.5"), (4, "2.0"), (3, "(-1.25)"), (2, "0.0"), (2, "(-0.0)"), (2, "0.1"), (1, "1e300"),
    (1, "9007199254740993.0"), (1, "INF"), (1, "sqrt(-1)"), (5, "`$object`->ratio"), (6, "(`n` * 0.25)"),
];

#[rustfmt::skip]
const FLOATS: Templates = &[
    (10, "(`float` + `float`)"), (8, "(`float` - `float`)"), (8, "(`float` * `float`)"), (3, "(`float` / `float`)"),
    (5, "(`float` + `int`)"), (4, "(`int` * `float`)"), (3, "(`float` / 4)"), (3, "(`int` / 2)"), (2, "(`int` / `int`)"),
    (2, "(-`float`)"), (3, "((float) `int`)"), (1, "((float) `scalar`)"), (2, "sqrt(`float`)"), (2, "abs(`float`)"),
    (2, "floor(`float`)"), (1, "min(`float`, `int`)"), (1, "max(`float`, `float`)"), (1, "(`float` * 1)"), (1, "(`float` + 0)"),
    (2, "to_float(`int`)"), (1, "Cell::half(`int`)"), (3, "(`bool` ? `float` : `int`)"),
];

#[rustfmt::skip]
const STRING_LEAVES: Templates = &[
    (30, "`$str`"), (2, "''"), (3, "'a'"), (2, "'0'"), (3, "'12'"), (2, "'1.5'"), (1, "'1e3'"), (1, "' 7'"), (1, "'3 apples'"),
    (3, "'hello'"),
];

#[rustfmt::skip]
const STRINGS: Templates = &[
    (10, "substr(`text`, -12)"), (4, "((string) `int`)"), (2, "((string) `scalar`)"), (3, "chr(97 + (`int` & 15))"),
    (2, "`$str`[`int` & 1]"), (2, "(`$str`[`int`] ?? 'z')"), (1, "strtoupper(`str`)"), (2, "(`bool` ? `str` : `str`)"),
    (1, "to_string(`scalar`)"), (1, "gettype(`any`)"), (2, "`object`->label"), (2, "`$object`->rename(`str`)"),
    (2, "same(`str`)"), (1, "(`$str` = `str`)"), (1, "`$str`[-1]"), (1, "(`str` ^ `str`)"),
];

#[rustfmt::skip]
const TEXTS: Templates = &[
    (8, "(`str` . `str`)"), (6, "(`str` . `int`)"), (2, "(`text` . `float`)"), (3, "(`text` . `text`)"), (1, "(`scalar` . '')"),
    (3, "\"{`$str`}:{`$int`}\""), (1, "\"{`$any`}\""), (1, "(`$int` . magic() . `$int2`)"), (1, "wrapped(`n` & 3, `str`)"),
    (2, "(`scalar` . `$str` . '/' . `$int` . `$any` . `$float`)"), (1, "(`str` . bag())"), (1, "(bag() . `$int`)"),
];

#[rustfmt::skip]
const BOOL_LEAVES: Templates = &[
    (2, "true"), (2, "false"), (8, "(`n` % 2 === 0)"), (5, "(`n` % 5 === 3)"), (6, "(`n` > `late`)"), (3, "(`n` === `late`)"),
    (2, "isset(`$any`)"), (2, "empty(`$any`)"), (2, "is_int(`$int`)"), (2, "(`$any` === null)"), (1, "isset(`$int`)"),
];

#[rustfmt::skip]
const BOOLS: Templates = &[
    (8, "(`int` < `int`)"), (4, "(`int` >= `int`)"), (4, "(`int` === `int`)"), (3, "(`int` != `int`)"), (3, "(`float` < `float`)"),
    (2, "(`float` >= `int`)"), (2, "(`float` == `float`)"), (1, "(`float` !== `int`)"), (2, "(`str` == `str`)"),
    (2, "(`str` === `str`)"), (1, "(`str` <= `str`)"), (2, "(`scalar` == `scalar`)"), (2, "(`scalar` > `scalar`)"),
    (2, "(`any` == null)"), (1, "(null != `any`)"), (1, "(`any` > null)"), (1, "(`bool` == `any`)"), (1, "(`scalar` <= `bool`)"), (1, "(`any` != [])"),
    (2, "(`any` === `any`)"), (5, "(!`bool`)"), (4, "(`bool` && `bool`)"), (4, "(`bool` || `bool`)"), (1, "(`bool` xor `bool`)"),
    (3, "((bool) `any`)"), (2, "(!`int`)"), (3, "isset(`$array`[`key`])"), (1, "empty(`$array`[`key`])"), (1, "isset(`$str`[`int`])"),
    (1, "isset(`$object`->next)"), (1, "array_key_exists(`key`, `$array`)"), (2, "(`any` instanceof Doubled)"),
    (1, "(`any` instanceof Cell)"), (1, "isset(`$any`[`key`])"), (1, "(`object`::class === 'Cell')"), (1, "isset(`$array`[`bool`])"),
    // These rest on what range analysis says of a result's sign.
    (3, "((`int` & `int`) < 0)"), (2, "(((-`n`) & (`int` | -8)) < 0)"), (1, "((`int` | `int`) >= 0)"), (1, "((`int` ^ `int`) < 0)"),
    (1, "((`int` >> (`n` & 3)) < 0)"), (1, "((`int` % 5) < 0)"),
    (1, "is_float(`int`)"), (1, "is_string(`any`)"), (1, "is_array(`any`)"), (1, "in_array(`int`, [1, 2, 7], true)"),
];

const SCALAR_LEAVES: Templates =
    &[(4, "`$int`"), (2, "`$float`"), (2, "`$str`"), (1, "null"), (1, "false"), (1, "'5'")];
const SCALARS: Templates =
    &[(6, "`int`"), (3, "`float`"), (3, "`str`"), (2, "`bool`"), (1, "(`bool` ? `scalar` : null)")];

const KEY_LEAVES: Templates =
    &[(4, "0"), (3, "1"), (2, "2"), (8, "(`n` % 3)"), (3, "(`n` & 7)"), (2, "'x'"), (1, "'1'")];
const KEYS: Templates =
    &[(10, "(`int` & 3)"), (2, "(`int` % 4)"), (2, "('k' . (`int` & 1))"), (1, "((string) (`int` & 3))")];

#[rustfmt::skip]
const ARRAY_LEAVES: Templates = &[
    (10, "`$array`"), (1, "[]"), (4, "[1, 2, 3, 4]"), (1, "[0.5, 2, '3']"), (2, "['x' => 1, 2 => 5, 0 => 7]"), (2, "`$object`->items"),
];

#[rustfmt::skip]
const ARRAYS: Templates = &[
    (6, "[`int`, `int`, `int`]"), (2, "[`scalar`, `float`]"), (2, "['x' => `int`, `key` => `scalar`]"), (1, "(`array` + [5, 6, 7])"),
    (1, "range(0, `n` & 3)"), (1, "array_slice(`array`, 1)"), (1, "array_map(fn ($x) => $x + `$int`, [`int`, 2])"),
    (1, "[...[`int`, 1], `int`]"), (1, "(`bool` ? `array` : `array`)"), (4, "(`$table`[`key`] ?? [])"), (2, "same(`array`)"),
    (3, "changed(`array`, `int`)"), (2, "`$object`->swap(`array`)"), (1, "(`$array` = `array`)"), (1, "Cell::$table"),
    (1, "[`str` . `int`, `str`]"), (1, "array_slice([`int`, ...`array`, ...`$array`], -5)"),
];

const OBJECT_LEAVES: Templates = &[(12, "`$object`"), (2, "(new Cell)"), (1, "(new Doubled)"), (1, "(new Noisy)")];

#[rustfmt::skip]
const OBJECTS: Templates = &[
    (8, "`$object`"), (3, "(new Cell(`scalar`))"), (2, "(new Noisy(`int`))"), (3, "(`bool` ? `object` : `object`)"), (1, "(clone `object`)"),
    (2, "`$herd`[`n` & 3]"), (2, "assorted(`n` & 15)"), (1, "same(`object`)"), (1, "Doubled::make()"), (1, "`$object`::make(`int`)"),
    (1, "(`object`->next ?? `object`)"), (1, "(`$object` = `object`)"),
];

const ANY_LEAVES: Templates = &[(6, "`$any`"), (1, "null"), (1, "`$int`"), (1, "`$array`"), (1, "`$object`")];
const ANYS: Templates =
    &[(6, "`scalar`"), (1, "`array`"), (1, "`object`"), (2, "(`$any` ?? `any`)"), (2, "(`bool` ? `any` : `any`)")];

#[rustfmt::skip]
const STATEMENTS: Templates = &[
    (30, "`$int` = `int`;"), (14, "`$int` = `int` & 0xFFFF;"), (10, "`$int` += `int`;"), (3, "`$int` -= `int`;"), (2, "`$int` *= 3;"),
    (3, "`$int` ^= `int`;"), (2, "`$int` %= 1009;"), (1, "`$int` /= 2;"), (4, "`$int`++;"), (2, "--`$int`;"), (4, "`$int` = `$int2`;"),
    (10, "`$float` = `float`;"), (5, "`$float` += `float`;"), (2, "`$float` *= 0.5;"), (1, "`$float`++;"),
    (6, "`$str` = `str`;"), (6, "`$str` .= `text`; if (strlen(`$str`) > 30) { `$str` = substr(`$str`, -4); }"),
    (2, "`$str`[`n` & 3] = 'q';"), (8, "`$any` = `any`;"), (2, "`$any` ??= `scalar`;"), (1, "unset(`$any`);"),
    (5, "`$array` = `array`;"), (10, "`$array`[`key`] = `int`;"), (2, "`$array`[`key`] = `scalar`;"), (4, "`$array`[`key`] += `int`;"),
    (2, "`$array`[`key`]++;"), (1, "`$array`[`key`] ??= `int`;"), (2, "unset(`$array`[`key`]);"), (1, "array_pop(`$array`);"),
    (4, "`$array`[] = `int`; if (count(`$array`) > 9) { `$array` = [1, 2, 3]; }"), (2, "`$array`['rows'][`key`] = `int`;"),
    (4, "`$object` = `object`;"), (4, "`$object`->count = `int`;"), (3, "`$object`->count += `int`;"), (2, "`$object`->count++;"),
    (3, "`$object`->ratio = `float`;"), (1, "`$object`->ratio = `int`;"), (2, "`$object`->loose = `scalar`;"),
    (2, "`$object`->items[`key`] = `int`;"), (1, "`$object`->next = new Noisy;"), (1, "`$object`->next = null;"),
    (2, "Cell::$shared = `int`;"), (1, "magic()->virtual = `int`;"), (1, "magic()->hooked += `int`;"), (1, "magic()[1] = `int`;"),
    (2, "[`$int`, `$int2`] = [`$int2`, `int`];"), (1, "[`$int`, , `$any`] = `array`;"), (1, "$GLOBALS['i0'] = `int`;"),
    (8, "echo `int`, ' ';"), (3, "echo `text`, ' ';"), (6, "show(`any`);"), (2, "show(`float`);"), (2, "`int`;"), (1, "`object`;"),
    (4, "`$table`[`key`] = `array`;"), (4, "`$table`[`key`][`key`] = `int`;"), (2, "`$table`[`n` % 3][`n` & 1] += `int`;"),
    (2, "`$table`[`n` & 7][`key`] = `int`;"), (1, "unset(`$table`[`key`][`key`]);"), (1, "unset(`$object`->items[`key`]);"),
    (1, "$GLOBALS['a0'][`key`] = `int`;"), (1, "`$any` = function () use (&`$any`) {};"),
    (2, "`$table` = `$table2`;"), (1, "`$table` = [`$array`, `array`, `$array`];"), (2, "`$herd`[`n` & 3] = `object`;"),
    (1, "`$herd`[`n` & 3]->count = `int`;"), (1, "`$herd`[`n` & 3]->items[`key`] = `int`;"), (2, "`$object`->items = `array`;"),
    (2, "`$object`->label = `str`;"), (1, "`$object`->label .= `str`; `$object`->label = substr(`$object`->label, -9);"),
    (2, "`$array`[`key`] = `str` . `int`;"), (1, "`$array`['x'] = 'x' . `n`; `$array`['x'] .= `str`;"), (1, "Cell::$table[`key`] = `int`;"),
    (2, "[`$array`[0], `$array`[1]] = [`$array`[1], `$array`[0]];"), (1, "['x' => `$int`] = `array`;"), (1, "sort(`$array`);"),
    (1, "`$callable` = fn ($x) => $x * `$int`;"), (1, "`$callable` = function ($x) use (&`$int`) { return `$int` += $x; };"),
    (1, "`$callable` = `bool` ? `object`->adder() : `object`->weigh(...);"),
    (1, "`$callable` = function ($x) use (`$array`) { static $calls = 0; `$array`[] = $x; return count(`$array`) + $calls++; };"),
    (1, "if (`n` === `late`) { unset(`$object`->loose); }"), (1, "if (`n` === `late`) { `$callable` = 'intval'; }"),
    (3, "`$record`->x = `scalar`;"), (2, "`$record`->y += `int`;"), (1, "unset(`$record`->x);"), (1, "`$record` = `$record2`;"),
    (1, "`$record`->{'p' . (`n` & 1)} = `int`;"), (1, "`$record`->list[`key`] = `int`;"), (1, "`$record` = clone `$record2`;"),
    (1, "`$array` = (array) `$record`; unset(`$array`['list']);"), (1, "`$record` = (object) ['y' => `int`];"),
    (1, "$weak = WeakReference::create(`$object`); `$object` = `object`; show($weak->get());"),
    (1, "usort(`$herd`, fn ($a, $b) => $b->count <=> $a->count);"), (1, "global $i1;"), (1, "`$int` = &`$table`[`key`][`key`];"),
    (1, "[&`$int`] = `$array`;"), (1, "`$array` = [&`$int`, `int`];"), (1, "`$str` = &`$object`->label;"), (1, "`$int` = &Cell::$shared;"),
    (1, "`$object`->items = &`$array`;"), (1, "`$str` = &`$str2`;"), (1, "`$object` = &`$object2`;"), (1, "`$any` = &`$any2`;"),
    (1, "bag()->n = `int`;"), (1, "bag()->other = `scalar`;"), (1, "bag()->n += `int`;"), (1, "bag()->n++;"), (1, "`$any` = bag()->other;"),
    (1, "record()->n = `int`;"), (1, "record()->n += `scalar`;"), (1, "record()->other = `any`;"), (1, "unset(record()->n);"),
    (1, "`$any` = (array) record();"), (1, "$kept = record(); $kept->list[`n` & 3] = `int`;"), (2, "if (`$int` & 1) { `$int` = 3 * `$int` + 1; } else { `$int` >>= 1; }"),
    (1, "$slot = &shelf(`n`); $slot = `int`; unset($slot);"), (1, "`$int` = shelf(`int`);"), (1, "`$any` = fresh(`any`);"),
    (1, "bag()[`int` & 7] ^= `int`;"), (1, "bag()[`n` & 3] = `scalar`;"),
    (2, "`$str` .= `str` . `$str2` . `$int`; `$str` = substr(`$str`, -20);"),
    (1, "magic()->hooked = `scalar`;"), (1, "$gauge = new Gauge(`object`); $gauge->level = `int`; unset($gauge);"), (1, "`$object`->{['count', 'loose', 'ratio'][`n` % 3]} = `scalar`;"),
    // References, made on every turn or only once the loop is hot.
    (1, "`$int` = &`$int2`;"), (1, "`$array` = &`$array2`;"), (1, "`$int` = &`$array`[1];"), (1, "`$int` = &`$object`->count;"),
    (2, "if (`n` === `late`) { `$int` = &`$int2`; }"), (1, "if (`n` === `late`) { `$array`[0] = &`$int`; }"),
    (1, "if (`n` === `late`) { `$object`->loose = &`$float`; }"), (1, "unset(`$int`); `$int` = `int`;"),
    // A type that changes under code compiled for the old one.
    (4, "if (`n` === `late`) { `$int` = `scalar`; }"), (2, "if (`n` === `late`) { `$int` = PHP_INT_MAX - 3; }"),
    (2, "if (`n` === `late`) { `$float` = `int`; }"), (1, "if (`n` === `late`) { unset(`$int`); }"),
    (2, "if (`n` === `late`) { `$array` = `array`; }"), (2, "if (`n` === `late`) { `$object` = `object`; }"),
    (2, "if (`bool`) { `leave` }"), (1, "if (`n` % 17 === 9) { throw new LogicException('thrown'); }"),
    (1, "if (`n` === `late`) { set_error_handler('on_error'); }"), (1, "`by_name`"),
];

#[rustfmt::skip]
pub const YIELDS: Templates = &[
    (4, "yield `int`;"), (2, "yield `int` => `scalar`;"), (2, "`$int` += (yield `int`) ?? 2;"), (1, "`$any` = yield;"),
    (1, "yield from [`int`, 3];"), (2, "`$any` = yield from counting(`int` & 3);"),
    (1, "echo `str` . (yield `int`) . `$str`;"), (1, "`$int` = spread(`int`, new Cell, yield 5);"),
];

/// Ways to reach a variable without naming it in the code; rare, because one of them ends most optimization of its function.
#[rustfmt::skip]
pub const BY_NAME: Templates = &[
    (1, "show(compact('i0'));"), (1, "extract(['i0' => `int`]);"), (1, "$name = 'i0'; $$name = `int`;"),
    (1, "show(get_defined_vars()['i0'] ?? null);"), (1, "eval('$i0 = 9;');"),
];

#[rustfmt::skip]
const COMPOUND_STATEMENTS: Templates = &[
    (10, "if (`bool`) {\n`block`}"), (8, "if (`bool`) {\n`block`} else {\n`block`}"), (2, "if (`any`) {\n`block`}"),
    (4, "for (`k` = 0; `k` < 3; `k`++) {\n`body`}"), (2, "for (`k` = `n` & 3; `k` > 0; `k`--) {\n`body`}"),
    (1, "`k` = 0; do { `k`++;\n`body`} while (`k` < 3 && `bool`);"), (1, "`k` = 0; while (++`k` < 4) {\n`body`}"),
    (4, "`k` = 0; foreach (`array` as `$any`) { if (++`k` > 4) { break; }\n`body`}"),
    (2, "foreach ([`int`, `int`, 3] as `k` => `$int`) {\n`body`}"),
    (1, "`k` = 0; foreach (`$array` as &`k`v) { if (++`k` > 4) { break; } `k`v = `int`;\n`body`} unset(`k`v);"),
    (1, "`k` = 0; foreach (`$array` as `$any` => &`$int`) { if (++`k` > 4) { break; }\n`body`}"),
    (1, "`k` = 0; foreach (`$table` as `$array`) { if (++`k` > 4) { break; }\n`body`}"),
    (1, "`k` = 0; foreach (`$herd` as `$object`) { if (++`k` > 4) { break; }\n`body`}"),
    (2, "`k` = 0; foreach (`$array` as `$any` => `$any2`) { if (++`k` > 4) { break; }\n`body`}"),
    (2, "foreach (new Steps(`int`, `any`) as `k` => `$any`) {\n`body`}"),
    (2, "foreach (counting(`int`) as `k` => `$int`) {\n`body`}"),
    (1, "`k` = 0; foreach (`$record` as `$any` => `$any2`) { if (++`k` > 3) { break; }\n`body`}"),
    (2, "switch (`int` & 3) { case 0:\n`enclosed`case 1:\n`enclosed`break; default:\n`enclosed`}"),
    (1, "switch (`scalar`) { case 'a':\n`enclosed`break; case '12':\n`enclosed`}"),
    (3, "try {\n`block`} catch (Throwable $error) { report($error);\n`block`}"),
    (2, "try {\n`block`} finally {\n`enclosed`}"),
];

/// Parameter lists, with a call's arguments for each. Every function has `$i0`.
#[rustfmt::skip]
pub const SIGNATURES: &[(&str, &str)] = &[
    ("$i0", "`int`"), ("int $i0", "`int`"), ("$i0, $f0", "`int`, `float`"), ("int $i0, float $f0", "`int`, `int`"),
    ("$i0, string $s0", "`int`, `scalar`"), ("int $i0, array $a0", "`int`, `array`"), ("$i0, Cell $o0", "`int`, `object`"),
    ("&$i0, $m0", "`$int`, `any`"), ("$i0, $t0", "`int`, `$table`"), ("$i0, callable $c0", "`int`, `$callable`"), ("$i0, &$a0", "`int`, `$array`"), ("$i0, $i1 = 3", "`int`"), ("int|float $i0, ?int $i1 = null", "`int`, `int`"),
    ("$i0, $i1 = 3, $s0 = 'x'", "s0: `str`, i0: `int`"), ("int $i0, $a0 = [1], $m0 = null", "`int`, m0: `any`"), ("&$i0, $m0", "m0: `any`, i0: `$int`"),
    ("$i0, ...$a0", "`int`, `any`, `int`"), ("$i0, int ...$a0", "`int`, `int`, `scalar`"), ("$i0", "`int`, `any`"),
];

pub const RETURN_TYPES: &[&str] = &["", "", "", ": int", ": int", ": int|float", ": float", ": ?int", ": mixed"];
