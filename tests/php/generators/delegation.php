<?php
function inner() { $got = yield 1; yield $got; return 'done'; }
function outer($source) { echo 'returned ', var_export(yield from $source, true), "\n"; yield 'last'; }

foreach ([inner(), ['k' => 'v', 5], [], new ArrayIterator([7, 8])] as $source) {
    foreach (outer($source) as $key => $value) { echo json_encode([$key, $value]); }
    echo "\n";
}

$shared = inner();
[$left, $right] = [outer($shared), outer($shared)];
var_dump($left->current(), $right->current(), $left->send('sent'), $right->current());
$left->next();
var_dump($right->current());
$right->next();
var_dump($right->current());

function deep($depth) { return $depth ? 1 + (yield from deep($depth - 1)) : (yield 'bottom'); }
$deep = deep(5000);
echo $deep->current(), "\n";
$deep->send(0);
echo $deep->getReturn(), "\n";

function failing() { yield 1; throw new Exception('inside'); }
try {
    foreach (outer(outer(failing())) as $ignored);
} catch (Exception $e) {
    foreach ($e->getTrace() as $frame) { echo $frame['function'], ':', $frame['line'], "\n"; }
}
