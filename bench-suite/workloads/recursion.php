<?php

// Calls and little else: Fibonacci, Ackermann and Takeuchi.

function fibonacci(int $n): int
{
    return $n < 2 ? $n : fibonacci($n - 1) + fibonacci($n - 2);
}

function ackermann($m, $n)
{
    if ($m == 0) {
        return $n + 1;
    }
    if ($n == 0) {
        return ackermann($m - 1, 1);
    }
    return ackermann($m - 1, ackermann($m, $n - 1));
}

function takeuchi(int $x, int $y, int $z): int
{
    if ($y >= $x) {
        return $z;
    }
    return takeuchi(takeuchi($x - 1, $y, $z), takeuchi($y - 1, $z, $x), takeuchi($z - 1, $x, $y));
}

$scale = (float) ($argv[1] ?? 1);
$total = 0;
for ($round = 0; $round < 200 * $scale; $round++) {
    $total += fibonacci(23 + $round % 2) + ackermann(3, 5 + $round % 2) + takeuchi(18, 12, 6);
}
echo $total, "\n";
