<?php
require __DIR__ . '/../access/attempt.inc';

enum Suit { case Hearts; }
class Sleeper
{
    public $kept = 1;
    private $secret = 2;
    public int $typed = 0;
    function __sleep() { return ['kept', 'secret', 'absent']; }
    function __wakeup() { echo "  awake\n"; }
}
class Packed
{
    function __construct(public $data) {}
    function __serialize() { return [$this->data]; }
    function __unserialize($data) { [$this->data] = $data; }
}

attempt(
    '$o = new stdClass; $o->self = $o; $n = 1; $v = [$o, &$n, $o, &$n, Suit::Hearts, Suit::Hearts, new Packed($o), 0.1];'
        . ' show($v, $copy = unserialize(serialize($v))); $copy[1]++; show($copy[3])',
    'unserialize(serialize(new Sleeper))',
    'serialize(fn() => 1)',
    '$o = unserialize(\'O:7:"Unknown":1:{s:1:"a";i:1;}\'); show($o); $o->a = 2',
    'show(unserialize(\'O:6:"Packed":0:{}\', ["allowed_classes" => false]))',
    'unserialize("a:1:{i:0;a:1:{i:0;N;}}", ["max_depth" => 1])',
);
foreach (['', 'i:1', 'i:1;x', 's:9:"a";', 's:+1:"a";', 'a:1:{}', 'a:9999:{}', 'a:1:{i:0;R:5;}', 'd:1e;', 'E:6:"Suit:X";',
    'O:7:"Sleeper":1:{s:5:"typed";s:1:"1";}', 'i:99999999999999999999;'] as $text) {
    attempt("show(unserialize('$text'))");
}
