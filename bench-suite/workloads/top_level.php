<?php

// A script with no functions: every variable is a global.

$scale = (float) ($argv[1] ?? 1);
$samples = (int) (5000000 * $scale);
$seed = 2024;
$inside = 0;
$histogram = array_fill(0, 10, 0);
$sum = 0;

for ($i = 0; $i < $samples; $i++) {
    $seed = ($seed * 1103515245 + 12345) % 2147483648;
    $x = $seed / 2147483648;
    $seed = ($seed * 1103515245 + 12345) % 2147483648;
    $y = $seed / 2147483648;
    if ($x * $x + $y * $y <= 1) {
        $inside++;
    }
    $histogram[(int) ($x * 10)]++;
    $sum += $x - $y;
}

printf("pi is about %.5f, drift %.4f\n", 4 * $inside / $samples, $sum);
echo implode(' ', $histogram), "\n";
