<?php
// `pow` and a product differ in the last place for nine of these floats, and `** 2` is `pow`.
function square(float $base) { return $base ** 2; }
function power(float $base, float $exponent) { return $base ** $exponent; }
mt_srand(7);
for ($count = 0, $differences = 0; $count < 20000; $count++) {
    $base = (mt_rand() + 1) / 7 * [1, -1e-9, 1e70, 1e-160, 1e150][$count % 5];
    $differences += square($base) !== power($base, 2.0);
}
echo $differences, "\n";
foreach ([0.0, -0.0, 1.5, -INF, NAN, 5e-324] as $base) { var_dump(square($base)); }
