<?php

// Dynamic programming over two strings, with min() in the inner loop.

function editDistance(string $from, string $to): int
{
    $columns = strlen($to);
    $previous = range(0, $columns);
    for ($i = 1; $i <= strlen($from); $i++) {
        $current = [$i];
        for ($j = 1; $j <= $columns; $j++) {
            $cost = $from[$i - 1] === $to[$j - 1] ? 0 : 1;
            $current[$j] = min($previous[$j] + 1, $current[$j - 1] + 1, $previous[$j - 1] + $cost);
        }
        $previous = $current;
    }
    return $previous[$columns];
}

function strand(int $seed, int $length): string
{
    $bases = '';
    while (strlen($bases) < $length) {
        $seed = ($seed * 1103515245 + 12345) & 0x7FFFFFFF;
        $bases .= 'ACGT'[($seed >> 16) & 3];
    }
    return $bases;
}

$scale = (float) ($argv[1] ?? 1);
$total = 0;
for ($pair = 0; $pair < 500 * $scale; $pair++) {
    $total += editDistance(strand($pair, 150), strand($pair + 9999, 160));
}
echo "total distance $total\n";
