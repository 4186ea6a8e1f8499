<?php
require __DIR__ . '/../strings/report.inc';

$values = [
    null, true, false, 0, 3, -1, 64, PHP_INT_MAX, PHP_INT_MIN, 0.0, -1.5, 1e30, INF, NAN,
    '', '0', ' 3', '3 ', '1.5', '1e1000', '9223372036854775808', '3x', 'abc', [], [1], ['a' => [1]],
];
$binary = [
    '+' => fn($a, $b) => $a + $b, '-' => fn($a, $b) => $a - $b, '*' => fn($a, $b) => $a * $b, '/' => fn($a, $b) => $a / $b,
    '%' => fn($a, $b) => $a % $b, '**' => fn($a, $b) => $a ** $b, '<<' => fn($a, $b) => $a << $b, '>>' => fn($a, $b) => $a >> $b,
    '&' => fn($a, $b) => $a & $b, '|' => fn($a, $b) => $a | $b, '.' => fn($a, $b) => $a . $b, '<=>' => fn($a, $b) => $a <=> $b,
    '==' => fn($a, $b) => $a == $b, '===' => fn($a, $b) => $a === $b, '>=' => fn($a, $b) => $a >= $b,
];
foreach ($binary as $symbol => $operator) {
    ob_start();
    foreach ($values as $left) {
        foreach ($values as $right) {
            echo shown($left), " $symbol ", shown($right), ' ', outcome($operator, $left, $right), "\n";
        }
    }
    echo getenv('SAMPLES') ? ob_get_clean() : "$symbol " . md5(ob_get_clean()) . "\n";
}
$unary = [fn($a) => ++$a, fn($a) => --$a, fn($a) => ~$a, fn($a) => (int) $a, fn($a) => (float) $a, fn($a) => (string) $a];
foreach ($values as $value) {
    foreach ($unary as $operator) {
        echo outcome($operator, $value), ' | ';
    }
    echo "\n";
}
