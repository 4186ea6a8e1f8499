<?php
// Enough turns for each generator to be compiled, with values of every kind of ownership held across a yield.
function numbers(int $count) { for ($n = 0; $n < $count; $n++) { yield $n; } }
function labelled(iterable $numbers, string $prefix) {
    foreach ($numbers as $key => $n) {
        $row = [$n, $label = $prefix . $n];
        yield $label => $n % 3 ? $row : ($n % 2 ? $n / 2 : $label);
        yield $row[1] => $row[0];
    }
}
function summing() {
    for ($log = '', $total = 0.0; true; $log = substr($log, -20)) {
        $sent = yield;
        $log .= json_encode([$sent, max(yield $total, 1)]);
        $total += strlen($log);
    }
}
class Tree {
    public function __construct(private int $depth) {}
    public function walk() {
        if ($this->depth > 0) { yield from (new Tree($this->depth - 1))->walk(); }
        yield $this;
        if ($this->depth > 0) { yield from (fn () => yield $this->depth)(); }
    }
}
$sum = summing();
$hash = '';
foreach (labelled(numbers(3000), 'n') as $key => $value) {
    $sum->send($value);
    $hash = md5($hash . json_encode([$key, $value, $sum->send(strlen($key))]));
}
echo $hash, "\n";

$before = memory_get_usage();
for ($round = 0, $count = 0; $round < 300; $round++) {
    foreach ((new Tree(4))->walk() as $node) { $count++; }
    $abandoned = labelled(numbers(9), str_repeat('p', 4000));
    $abandoned->send(str_repeat('ignored', 600));
    $abandoned->next();
}
echo $count, memory_get_usage() - $before < 100000 ? '' : ' leaked', "\n";
