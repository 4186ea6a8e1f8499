<?php

// Integer arithmetic behind a data-dependent branch, untyped.

function chainLength($n)
{
    $length = 1;
    while ($n != 1) {
        if ($n % 2 == 0) {
            $n = $n / 2;
        } else {
            $n = 3 * $n + 1;
        }
        $length++;
    }
    return $length;
}

function longestChain($limit)
{
    $best = $bestStart = 0;
    for ($start = 1; $start <= $limit; $start++) {
        $length = chainLength($start);
        if ($length > $best) {
            $best = $length;
            $bestStart = $start;
        }
    }
    return "$bestStart starts a chain of $best";
}

$scale = (float) ($argv[1] ?? 1);
echo longestChain((int) (400000 * $scale)), "\n";
