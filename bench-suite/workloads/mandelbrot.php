<?php

// Float arithmetic in nested loops with an early exit.

function escapeTime(float $cr, float $ci, int $limit): int
{
    $zr = $zi = 0.0;
    for ($i = 0; $i < $limit; $i++) {
        $zr2 = $zr * $zr;
        $zi2 = $zi * $zi;
        if ($zr2 + $zi2 > 4.0) {
            return $i;
        }
        $zi = 2.0 * $zr * $zi + $ci;
        $zr = $zr2 - $zi2 + $cr;
    }
    return $limit;
}

function renderMandelbrot(int $width, int $height): array
{
    $inside = $iterations = 0;
    for ($y = 0; $y < $height; $y++) {
        for ($x = 0; $x < $width; $x++) {
            $time = escapeTime(3.0 * $x / $width - 2.1, 2.4 * $y / $height - 1.2, 250);
            $iterations += $time;
            if ($time === 250) {
                $inside++;
            }
        }
    }
    return [$inside, $iterations];
}

$scale = (float) ($argv[1] ?? 1);
[$inside, $iterations] = renderMandelbrot(1000, (int) ceil(1400 * $scale));
echo "$inside points inside, $iterations iterations\n";
