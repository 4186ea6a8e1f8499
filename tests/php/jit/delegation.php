<?php
// Making generators, and `yield from` with each kind of source, in native code.
function leaf(int|float $n, $unit = 'u') { yield "$n$unit"; return $n * 2; }
function aborted() { throw new Exception('no'); yield; }
function relay($source, string $label) { $held = [$label]; $result = yield from $source; yield $label => [$held, $result]; }
function itself() { $own = yield; yield from $own; }
function spreading(...$rest) { yield from $rest; yield func_num_args(); }
function guarded($source) { try { yield from $source; } finally { echo '.'; } }
function typed(float $n, &$count): Generator { $count++; yield $n; }

$count = 0;
for ($round = 0; $round < 12; $round++) {
    $finished = leaf($round);
    iterator_to_array($finished);
    $started = relay(leaf(1.5), 'started');
    $started->current();
    $broken = aborted();
    try { $broken->current(); } catch (Exception) {}
    $closure = function ($n) use ($round) { yield from leaf($n + $round); };
    $sources = [
        leaf($round), leaf($round, 'x', 'surplus'), ['a' => "v$round", 5 => 1], [], $closure(1), $started, spreading(1, k: 2),
        guarded([1]), typed($round, $count),
    ];
    if ($round > 5) {
        array_push($sources, $finished, $broken, new ArrayIterator([$round]), 7);
    }
    foreach ($sources as $source) {
        try {
            foreach (relay($source, "r$round") as $key => $value) { echo $key, '=', json_encode($value), ' '; }
        } catch (Error $error) {
            echo $error->getMessage(), ' ';
        }
    }
    $loop = itself();
    try { $loop->send($round % 4 == 3 ? relay($loop, 'back') : ($round % 4 == 2 ? $loop : [1])); } catch (Error $error) { echo $error->getMessage(); }
    try { leaf($round < 9 ? 1 : 'text'); } catch (TypeError) { echo ' refused'; }
    echo "\n";
}
echo $count, "\n";
