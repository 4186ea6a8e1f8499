<?php
function numbers() { for ($i = 0; $i < 3; $i++) { yield Fiber::suspend("generator $i"); } }
$fiber = new Fiber(function ($first) {
    // It can stop inside a generator, and inside a callback of a built-in.
    foreach (numbers() as $value) { $first .= $value; }
    return $first . implode(array_map(fn ($n) => Fiber::suspend("callback $n"), [1, 2]));
});
for ($seen = $fiber->start(first: '>'), $turn = 0; !$fiber->isTerminated(); $seen = $fiber->resume($turn++)) {
    echo $seen, "\n";
}
echo $fiber->getReturn(), "\n";

$outer = new Fiber(function () {
    $inner = new Fiber(function () {
        try { Fiber::suspend(); } catch (Exception $e) { throw new LogicException('from inner', 0, $e); }
    });
    $inner->start();
    Fiber::suspend($inner);
    try { Fiber::suspend(); } finally { echo "unwound\n"; }
});
$inner = $outer->start();
try { $inner->throw(new Exception('sent')); } catch (LogicException $e) {
    echo $e->getMessage(), ' ', implode(' ', array_map(fn ($frame) => $frame['class'] ?? 'closure', $e->getTrace())), "\n";
}
$outer->resume();
unset($outer);

foreach ([Fiber::suspend(...), $fiber->resume(...), $fiber->start(...), $inner->getReturn(...)] as $misuse) {
    try { $misuse(); } catch (FiberError $e) { echo $e->getMessage(), "\n"; }
}
