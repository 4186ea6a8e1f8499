<?php

// Conway's game on a wrapped grid: nested integer arrays and neighbour counts.

function nextGeneration($grid, $width, $height)
{
    $next = [];
    for ($y = 0; $y < $height; $y++) {
        $row = [];
        for ($x = 0; $x < $width; $x++) {
            $neighbours = -$grid[$y][$x];
            for ($dy = -1; $dy <= 1; $dy++) {
                for ($dx = -1; $dx <= 1; $dx++) {
                    $neighbours += $grid[($y + $dy + $height) % $height][($x + $dx + $width) % $width];
                }
            }
            $row[] = ($neighbours == 3 || ($neighbours == 2 && $grid[$y][$x])) ? 1 : 0;
        }
        $next[] = $row;
    }
    return $next;
}

$scale = (float) ($argv[1] ?? 1);
$grid = [];
$seed = 42;
for ($y = 0; $y < 64; $y++) {
    for ($x = 0; $x < 96; $x++) {
        $seed = $seed * 48271 % 2147483647;
        $grid[$y][$x] = $seed % 3 == 0 ? 1 : 0;
    }
}
for ($generation = 0; $generation < 700 * $scale; $generation++) {
    $grid = nextGeneration($grid, 96, 64);
}
echo array_sum(array_map('array_sum', $grid)), " cells alive\n";
