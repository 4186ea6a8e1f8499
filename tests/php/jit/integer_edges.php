<?php // Range analysis and strength reduction agree with the plain operators at the edges.
function edges(int $n, int $m)
{
    $masked = ($n & 0xff) + ($m >> 60);
    return [$n + 1, $n - 1, $n * 3, $n % 7, $n % 8, intdiv($n, 10), intdiv($n, 4), $n / 4, abs($n), $masked, $n <=> $m, max($n, $m), -$n, $n << ($m & 63)];
}

foreach ([1, 2, 3, 4, 0, -1, -9, 1 << 62, PHP_INT_MAX, PHP_INT_MIN, PHP_INT_MIN + 1, 12] as $n) {
    echo json_encode(edges($n, ~$n)), "\n";
}
for ($i = PHP_INT_MAX - 6, $steps = 0; $steps < 9; $i++, $steps++) {
    var_dump($i);
}
