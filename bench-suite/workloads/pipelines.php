<?php

// Closures through array_map, array_filter and array_reduce, and composed by hand.

function compose(callable ...$steps): Closure
{
    return function ($value) use ($steps) {
        foreach ($steps as $step) {
            $value = $step($value);
        }
        return $value;
    };
}

function discountedTotal(array $prices, int $percent): int
{
    $discounted = array_map(fn (int $price): int => $price - intdiv($price * $percent, 100), $prices);
    $affordable = array_filter($discounted, fn ($price) => $price % 3 !== 0 && $price < 900);
    return array_reduce($affordable, fn ($sum, $price) => $sum + $price, 0);
}

$scale = (float) ($argv[1] ?? 1);
$prices = range(1, 1000);
$total = $calls = 0;
for ($round = 0; $round < 1500 * $scale; $round++) {
    $total += discountedTotal($prices, $round % 40);
    $adjust = compose(
        fn ($n) => $n - $round,
        abs(...),
        function ($n) use (&$calls) {
            $calls++;
            return $n * 2 + 1;
        },
    );
    $total += array_sum(array_map($adjust, $prices));
}
echo "$total after $calls adjustments\n";
