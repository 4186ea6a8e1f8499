<?php

// Quicksort through a by-reference array, and a merge sort that copies.

function quickSort(array &$items, int $low, int $high): void
{
    if ($low >= $high) {
        return;
    }
    $pivot = $items[($low + $high) >> 1];
    $i = $low;
    $j = $high;
    while ($i <= $j) {
        while ($items[$i] < $pivot) {
            $i++;
        }
        while ($items[$j] > $pivot) {
            $j--;
        }
        if ($i <= $j) {
            [$items[$i], $items[$j]] = [$items[$j], $items[$i]];
            $i++;
            $j--;
        }
    }
    quickSort($items, $low, $j);
    quickSort($items, $i, $high);
}

function mergeSort(array $items): array
{
    if (count($items) < 2) {
        return $items;
    }
    $middle = intdiv(count($items), 2);
    $left = mergeSort(array_slice($items, 0, $middle));
    $right = mergeSort(array_slice($items, $middle));
    $merged = [];
    $i = $j = 0;
    while ($i < count($left) && $j < count($right)) {
        $merged[] = $left[$i] <= $right[$j] ? $left[$i++] : $right[$j++];
    }
    return array_merge($merged, array_slice($left, $i), array_slice($right, $j));
}

$scale = (float) ($argv[1] ?? 1);
$seed = 1;
$medians = 0;
for ($round = 0; $round < 100 * $scale; $round++) {
    $numbers = [];
    for ($i = 0; $i < 5000; $i++) {
        $seed = $seed * 48271 % 2147483647;
        $numbers[] = $seed % 100000;
    }
    $merged = mergeSort($numbers);
    quickSort($numbers, 0, count($numbers) - 1);
    $medians += $merged === $numbers ? $numbers[2500] : -1;
}
echo "sum of medians $medians\n";
