<?php
enum Suit { case Hearts; }
class Thrower {
    static function start(...$rest) { (new self)->finish('a long string with a' . "\n", 1.0, null, [], Suit::Hearts, 'secret'); }
    function finish($text, $number, $nothing, $list, $case, #[SensitiveParameter] $password) {
        try { throw new LogicException('first', 3); } finally { throw new Error('second'); }
    }
}
function make($value) { return new Exception; }
[$one, $two, $three] = [make(1), make(1), make(2)];
$one->getTrace();
var_dump($one == $two, $two == $three, count((new ReflectionProperty(Exception::class, 'trace'))->getValue(make(3))));
print_r(make(4));
eval('array_map(fn () => debug_print_backtrace(), [1]);');
Thrower::start(1, named: true);
