<?php // A side exit, a throw and a backtrace, each from 100,000 calls deep in a function that is already hot.
function descend(int $depth, $leaf)
{
    return $depth === 0 ? $leaf() : 1 + descend($depth - 1, $leaf);
}

for ($i = 0; $i < 300; $i++) {
    descend(100, fn () => 1);
}
var_dump(descend(100000, fn () => 1));
var_dump(descend(100000, fn () => 0.5));
try {
    descend(100000, fn () => throw new LogicException('bottom'));
} catch (LogicException $e) {
    echo $e->getMessage(), ' ', count($e->getTrace()), "\n";
}
unset($e);
var_dump(descend(100000, function () {
    $trace = debug_backtrace();
    echo $trace[1]['function'], ' ', $trace[1]['args'][0], ' ', $trace[100001]['args'][0], ' ', $trace[500]['line'], "\n";
    return count($trace);
}));
