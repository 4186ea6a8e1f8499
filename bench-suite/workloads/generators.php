<?php

// Lazy sequences: chained generators, yield from and send().

function naturals(int $limit): Generator
{
    for ($n = 1; $n <= $limit; $n++) {
        yield $n;
    }
}

function mapped(iterable $items, callable $function): Generator
{
    foreach ($items as $key => $item) {
        yield $key => $function($item);
    }
}

function withoutMultiples(iterable $items, int $divisor): Generator
{
    foreach ($items as $item) {
        if ($item % $divisor !== 0) {
            yield $item;
        }
    }
}

function inOrder(int $low, int $high): Generator
{
    if ($low <= $high) {
        $middle = ($low + $high) >> 1;
        yield from inOrder($low, $middle - 1);
        yield $middle;
        yield from inOrder($middle + 1, $high);
    }
}

function runningTotal(): Generator
{
    $total = 0;
    while (true) {
        $total += yield $total;
    }
}

$scale = (float) ($argv[1] ?? 1);
$accumulator = runningTotal();
foreach (withoutMultiples(mapped(naturals((int) (2000000 * $scale)), fn ($n) => $n * $n % 1009), 3) as $value) {
    $accumulator->send($value);
}
foreach (inOrder(1, (int) (300000 * $scale)) as $value) {
    $accumulator->send($value & 7);
}
echo $accumulator->current(), "\n";
