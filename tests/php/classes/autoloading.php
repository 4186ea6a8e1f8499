<?php
// Each override's check needs a class that can only be declared after the one being checked.
function load(string $class): void
{
    echo "load $class\n";
    $code = [
        'Node' => 'class Node { function next(): Branch {} }',
        'Branch' => 'class Branch extends Node { function next(): Leaf {} }',
        'Leaf' => 'class Leaf extends Branch {}',
        'Broken' => 'class Broken extends Node { function next(int $step = 1, $name = "a rather long name"): Node {} }',
    ];
    eval($code[$class] ?? '');
}

$once = function (string $class) use (&$once) {
    echo "once $class\n";
    spl_autoload_unregister($once);
};
spl_autoload_register('load');
spl_autoload_register('LOAD');
spl_autoload_register($once, prepend: true);
echo count(spl_autoload_functions()), "\n";

var_dump(class_exists('Leaf'), new Leaf instanceof Node, spl_autoload_functions());
var_dump(class_exists('not a name'), class_exists('\Absent'), class_exists('Absent', false), new Leaf instanceof Absent);
var_dump(class_exists('Early', false), class_exists('Late', false));

class Early {}
class Late implements Stringable { function __toString(): string { return ''; } }

new Broken;
