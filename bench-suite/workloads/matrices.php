<?php

// Nested arrays of floats: repeated multiplication by a stochastic matrix.

function transitionMatrix(int $size): array
{
    $matrix = [];
    for ($i = 0; $i < $size; $i++) {
        $row = [];
        for ($j = 0; $j < $size; $j++) {
            $row[] = 1.0 / (1 + ($i * 7 + $j * $j) % 31);
        }
        $sum = array_sum($row);
        foreach ($row as $j => $weight) {
            $matrix[$i][$j] = $weight / $sum;
        }
    }
    return $matrix;
}

function multiply(array $a, array $b): array
{
    $size = count($a);
    $product = [];
    for ($i = 0; $i < $size; $i++) {
        for ($j = 0; $j < $size; $j++) {
            $sum = 0.0;
            for ($k = 0; $k < $size; $k++) {
                $sum += $a[$i][$k] * $b[$k][$j];
            }
            $product[$i][$j] = $sum;
        }
    }
    return $product;
}

$scale = (float) ($argv[1] ?? 1);
$state = $step = transitionMatrix(80);
for ($round = 0; $round < 160 * $scale; $round++) {
    $state = multiply($state, $step);
}
printf("%.12f %.12f\n", $state[0][0], $state[79][40]);
