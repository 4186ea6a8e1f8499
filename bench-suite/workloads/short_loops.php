<?php

// Meant to hurt: many loops that each run only a few times.

function greatestCommonDivisor(int $a, int $b): int
{
    while ($b !== 0) {
        [$a, $b] = [$b, $a % $b];
    }
    return $a;
}

function digitsOf(int $number): array
{
    $digits = [];
    do {
        $digits[] = $number % 10;
        $number = intdiv($number, 10);
    } while ($number > 0);
    return $digits;
}

function passesLuhn(array $digits): bool
{
    $sum = 0;
    foreach ($digits as $position => $digit) {
        $sum += $position % 2 ? intdiv($digit * 2, 10) + $digit * 2 % 10 : $digit;
    }
    return $sum % 10 === 0;
}

function isPalindrome(array $digits): bool
{
    for ($left = 0, $right = count($digits) - 1; $left < $right; $left++, $right--) {
        if ($digits[$left] !== $digits[$right]) {
            return false;
        }
    }
    return true;
}

$scale = (float) ($argv[1] ?? 1);
$valid = $palindromes = $divisors = $coins = 0;
for ($i = 1; $i <= 1200000 * $scale; $i++) {
    $digits = digitsOf($i * 7919 % 10 ** (1 + $i % 6));
    $valid += (int) passesLuhn($digits);
    $palindromes += (int) isPalindrome($digits);
    $divisors += greatestCommonDivisor($i, 360);
    $change = $i % 100;
    foreach ([50, 20, 5, 1] as $coin) {
        for (; $change >= $coin; $change -= $coin) {
            $coins++;
        }
    }
}
echo "$valid $palindromes $divisors $coins\n";
