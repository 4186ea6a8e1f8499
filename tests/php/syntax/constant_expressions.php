<?php
enum Suit: string { case Hearts = 'h'; }
class Plain { public $field = 1; public static function __callStatic($name, $arguments) {} }

const OBJECT = new Plain();
const FOLDED = [1, ...['a' => 2], 2 ** 16, 'abc'[1], true ? 'taken' : $never];
const KEYS = ['-9223372036854775808' => 'least', '9223372036854775808' => 'text'];
const FROM_ENUM = Suit::Hearts->value;
const LENGTH = ('str' . 'len')(...);
var_dump(FOLDED, KEYS, FROM_ENUM, (LENGTH)('abc'));

foreach (['OBJECT->field', 'OBJECT[0]', '[...OBJECT]', 'Plain::magic(...)', 'self::class'] as $expression) {
    try {
        eval("const REFUSED = $expression;");
    } catch (Error $error) {
        echo $error->getMessage(), "\n";
    }
}

$counter = static function () { static $count = 5; return ++$count; };
echo (new ReflectionFunction($counter))->getStaticVariables()['count'], $counter(), "\n";
