<?php

// Strided writes to one large list, then a scan of it.

function primesUpTo(int $limit): array
{
    $isPrime = array_fill(0, $limit + 1, true);
    for ($i = 2; $i * $i <= $limit; $i++) {
        if ($isPrime[$i]) {
            for ($multiple = $i * $i; $multiple <= $limit; $multiple += $i) {
                $isPrime[$multiple] = false;
            }
        }
    }
    $primes = [];
    foreach ($isPrime as $number => $prime) {
        if ($prime && $number >= 2) {
            $primes[] = $number;
        }
    }
    return $primes;
}

$scale = (float) ($argv[1] ?? 1);
$found = $largest = 0;
for ($round = 0; $round < 200 * $scale; $round++) {
    $primes = primesUpTo(100000 + $round * 100);
    $found += count($primes);
    $largest = end($primes);
}
echo "$found primes, the largest $largest\n";
