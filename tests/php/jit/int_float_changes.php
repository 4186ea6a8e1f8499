<?php
// A variable, an element or a property changes between int and float after its loop is compiled.
class Total { public $loose = 1; public float $exact = 1; }
foreach ([[3, 3], [3, 0.5], [1.5, 2], [1 << 4, 1 << 60]] as [$early, $late]) {
    [$product, $list, $total] = [1, [1], new Total];
    for ($i = 0; $i < 14; $i++) {
        $factor = $i < 12 ? $early : $late;
        $product *= $factor;
        $list[0] *= $factor;
        $total->loose *= $factor;
        $total->exact = $factor;
    }
    var_dump($product, $list[0], $total->loose, $total->exact);
}
for ($i = 0, $up = PHP_INT_MAX - 10, $down = PHP_INT_MIN + 10; $i < 12; $i++) { $up++; $down--; }
var_dump($up, $down);
for ($i = 1; $i < 14; $i++) echo var_export(360 / $i, true), ' ';
foreach ([1, 1, 1, 1, 1, 0.5, 1.0, 1] as $step) foreach (range(0, 2, $step) as $value) echo get_debug_type($value)[0];
