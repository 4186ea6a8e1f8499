<?php

// Everything that recurses on the native stack, taken as deep as it goes, from the top and from near the bottom.

require __DIR__ . '/expect.inc';

function nested(int $depth, callable $wrap): mixed
{
    for ($value = 1; $depth--; $value = $wrap($value));
    return $value;
}

/** Goes down until the stack is full, and runs the action at every `$step`th level on the way back. */
function descend(callable $action, int $step, int $level = 0): void
{
    thrown(fn() => array_map(fn() => descend($action, $step, $level + 1), [1]));
    if ($level % $step === 0) {
        thrown($action);
    }
}

class Endless
{
    public function __get($name) { return $this->{"$name."}; }
    public function __toString() { return "$this"; }
}

set_error_handler(fn() => true);
$array = nested(400, fn($inner) => [$inner]);
$object = nested(400, fn($inner) => (object) ['next' => $inner]);
$twin = nested(400, fn($inner) => (object) ['next' => $inner]);
$actions = [
    fn() => print_r($array, true),
    fn() => var_export($object, true),
    fn() => serialize($object),
    fn() => unserialize(str_repeat('a:1:{i:0;', 400) . 'i:1;' . str_repeat('}', 400)),
    fn() => json_encode($array),
    fn() => json_decode(str_repeat('[', 400) . str_repeat(']', 400)),
    fn() => $object == $twin,
    fn() => count($array, COUNT_RECURSIVE),
    fn() => array_merge_recursive(['a' => $array], ['a' => $array]),
    fn() => array_replace_recursive($array, $array),
    fn() => array_walk_recursive($array, fn() => 1),
    fn() => http_build_query($array),
    fn() => nested(400, fn($inner) => new ArrayObject([$inner])),
    fn() => iterator_to_array(new RecursiveIteratorIterator(new RecursiveArrayIterator($array))),
    fn() => (new Endless)->name,
    fn() => (string) new Endless,
    fn() => parse_ini_string('a = ' . str_repeat('(', 400) . 1 . str_repeat(')', 400)),
    fn() => hash('sha512', hash('sha3-256', hash('xxh128', sprintf('%.53f', 1e-300)))),
    fn() => (string) new ReflectionClass(SplFixedArray::class),
    fn() => gc_collect_cycles(),
];
$shapes = [
    ['abs(', ')'], ['[', ']'], ['(1 + ', ')'], ['function () { return ', '; }'], ['fn() => ', ''], ['$a[', ']'], ['$a ? 1 : (', ')'],
    ['new class { function f() { ', '; } }'], ['"{$a[', ']}"'], ['match (1) { 1 => ', ' }'], ['$a->f(', ')'], ['$a = ', ''], ['', '->b()'],
];
foreach ($shapes as [$open, $close]) {
    foreach ([3, 7, 12, 18, 25, 33, 45, 60, 400] as $depth) {
        $actions[] = fn() => eval('return fn() => ' . str_repeat($open, $depth) . '$a' . str_repeat($close, $depth) . ';');
    }
}
foreach ([['if ($a) { ', ' }'], ['try { ', ' } finally {}'], ['foreach ($a as $b) { ', ' }'], ['switch ($a) { case 1: ', ' }']] as [$open, $close]) {
    foreach ([5, 10, 20, 30, 45, 60, 400] as $depth) {
        $actions[] = fn() => eval('return function () { ' . str_repeat($open, $depth) . str_repeat($close, $depth) . ' };');
    }
}
foreach ($actions as $index => $action) {
    descend($action, $index < 20 ? 3 : 12);
}
expect(thrown(fn() => (string) new Endless), 'Maximum call stack size reached. Infinite recursion?');
echo "ok\n";

function forever(): void
{
    forever();
}
forever();
