<?php

// Meant to hurt: values that are by turns integers, floats, numeric strings, null and arrays.

function toNumber($value)
{
    if (is_array($value)) {
        return count($value);
    }
    if (is_string($value)) {
        return is_numeric($value) ? $value + 0 : strlen($value);
    }
    return $value ?? 0;
}

function summarise($cells)
{
    $sum = 0;
    $largest = null;
    $blanks = 0;
    foreach ($cells as $index => $cell) {
        if (!$cell) {
            $blanks++;
        }
        $number = toNumber($cell);
        $sum += $number / 2;
        if ($largest === null || $number > $largest) {
            $largest = $number;
        }
        if ($index % 16 == 0) {
            $sum = (int) $sum;
        }
    }
    return $sum + $largest + $blanks;
}

$scale = (float) ($argv[1] ?? 1);
$cells = [];
$seed = 9;
for ($i = 0; $i < 2000; $i++) {
    $seed = $seed * 48271 % 2147483647;
    $n = ($seed >> 8) % 500;
    $cells[] = [$n, $n / 8, "$n", "$n.5", null, $n > 250, 'n/a', [$n, $i]][$seed % 8];
}
$total = 0;
for ($round = 0; $round < 4000 * $scale; $round++) {
    $total += summarise($cells);
}
echo $total, "\n";
