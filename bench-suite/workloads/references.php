<?php

// Meant to hurt: foreach by reference, out-parameters, and a cursor that walks a nested array.

function increment(array &$tree, array $path)
{
    $node = &$tree;
    foreach ($path as $key) {
        if (!isset($node[$key])) {
            $node[$key] = [];
        }
        $node = &$node[$key];
    }
    $node['count'] = ($node['count'] ?? 0) + 1;
}

function tally(array $tree, &$total)
{
    foreach ($tree as $child) {
        if (is_array($child)) {
            tally($child, $total);
        } else {
            $total += $child * $child;
        }
    }
}

function order(&$low, &$high)
{
    if ($low > $high) {
        $swap = $low;
        $low = $high;
        $high = $swap;
    }
}

$scale = (float) ($argv[1] ?? 1);
$values = range(1, 1000);
$tree = [];
for ($round = 0; $round < 3600 * $scale; $round++) {
    foreach ($values as &$value) {
        $value = ($value * 31 + $round) % 10007;
    }
    unset($value);
    for ($i = 1; $i < 1000; $i++) {
        order($values[$i - 1], $values[$i]);
    }
    for ($i = 0; $i < 1000; $i += 2) {
        increment($tree, [$values[$i] % 7, $values[$i] % 11, $values[$i + 1] % 13]);
    }
}
$total = 0;
tally($tree, $total);
echo $total, ' ', array_sum($values), "\n";
